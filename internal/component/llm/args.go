package llm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// ownedFlags are flags that the renderer sets, in every spelling, and the key that decides them.
type ownedFlags struct {
	key   string
	names string
	// refusal, if set, follows the flag's name in place of the advice to use key.
	refusal string
}

func (l *LLM) engineFlags(p Pool) []ownedFlags {
	flags := []ownedFlags{{key: "port", names: "--port --host"}}
	switch l.Engine {
	case EngineVLLM:
		flags = append(flags,
			ownedFlags{key: "model", names: "--model"},
			ownedFlags{key: "servedName", names: "--served-model-name"},
			ownedFlags{key: "parallelism.tensor", names: "--tensor-parallel-size -tp"},
			ownedFlags{key: "parallelism.pipeline", names: "--pipeline-parallel-size -pp"},
			ownedFlags{key: "parallelism.data", names: "--data-parallel-size -dp"},
			ownedFlags{key: "shutdownTimeout", names: "--shutdown-timeout"},
			ownedFlags{key: "pods", names: "--nnodes -n --node-rank -r --master-addr --master-port --headless"})
		if l.Disaggregated() {
			flags = append(flags, ownedFlags{key: "kvTransferConfig", names: "--kv-transfer-config"})
		}
	case EngineSGLang:
		flags = append(flags,
			ownedFlags{key: "model", names: "--model-path"},
			ownedFlags{key: "servedName", names: "--served-model-name"},
			ownedFlags{key: "parallelism.tensor", names: "--tensor-parallel-size --tp-size"},
			ownedFlags{key: "parallelism.pipeline", names: "--pipeline-parallel-size --pp-size"},
			ownedFlags{key: "pods", names: "--nnodes --node-rank --dist-init-addr --nccl-init-addr"},
			ownedFlags{key: "prefill and decode", names: "--disaggregation-mode --disaggregation-bootstrap-port"})
		flags = append(flags, sglangDataFlags(p))
	case EngineLlamaCPP:
		flags = append(flags,
			ownedFlags{key: "model", names: "--model -m --hf-repo -hf -hfr"},
			ownedFlags{key: "servedName", names: "--alias -a"})
	}
	return flags
}

// vllmGroupFlags would set up another kind of group than the one that several pods are started as.
func vllmGroupFlags() ownedFlags {
	return ownedFlags{key: "pods", names: "--distributed-executor-backend --data-parallel-backend -dpb --data-parallel-address -dpa " +
		"--data-parallel-rank -dpn --data-parallel-start-rank -dpr --data-parallel-size-local -dpl --api-server-count -asc"}
}

// vllmBalancingFlags make every pod serve requests.
func vllmBalancingFlags() ownedFlags {
	return ownedFlags{
		names: "--data-parallel-hybrid-lb -dph --data-parallel-external-lb -dpe --data-parallel-multi-port-external-lb -dpm",
		refusal: "needs a server in every pod, but of an instance's pods only the first has one; " +
			"remove it, or use more instances of one pod",
	}
}

// sglangDataFlags are the user's under data-parallel attention, where they divide the tensor ranks and add none.
func sglangDataFlags(p Pool) ownedFlags {
	flags := ownedFlags{key: "parallelism.data", names: "--data-parallel-size --dp-size"}
	switch {
	case p.Split.Data > 1:
	case HasFlag(p.Args, "--enable-dp-attention"):
		return ownedFlags{}
	case *p.Pods > 1:
		flags.refusal = "works across pods only for attention; add --enable-dp-attention, write --attn-dp-size instead, or add instances"
	}
	return flags
}

func routerFlags() []ownedFlags {
	return []ownedFlags{
		{key: "port", names: "--port --host"},
		{key: "prefill and decode", names: "--pd-disaggregation --vllm-pd-disaggregation"},
		{key: "router.discovery", names: "--service-discovery --service-discovery-namespace --service-discovery-port " +
			"--selector --prefill-selector --decode-selector --prefill --decode --worker-urls"},
	}
}

// refuseOwnedFlags refuses extra arguments that would fight the rendered ones. It never quotes a value, which may be a key.
func refuseOwnedFlags(v *component.Validator, at string, args []string, owned []ownedFlags) {
	for i, arg := range args {
		name := flagName(arg)
		switch flag, _, spaced := strings.Cut(name, " "); {
		case name == "" && i == 0:
			v.Errorf(document.Item(at, i), "must be a flag: args are added to the command line that mlplat writes")
		case spaced && strings.HasPrefix(name, "--"):
			v.Errorf(document.Item(at, i), "is passed as one word; write %s and its value as two items, or join them with \"=\"", flag)
		}
	}
	refuseFlags(v, at, args, owned)
}

func refuseFlags(v *component.Validator, at string, args []string, owned []ownedFlags) {
	for i, arg := range args {
		name := flagName(arg)
		if j := slices.IndexFunc(owned, func(flags ownedFlags) bool { return flags.include(name) }); j >= 0 {
			v.Errorf(document.Item(at, i), "%s %s", name, cmp.Or(owned[j].refusal, "is set by mlplat; remove it and use "+owned[j].key))
		}
	}
}

// include also knows abbreviations, which Python's argparse accepts.
func (f ownedFlags) include(name string) bool {
	mayAbbreviate := strings.HasPrefix(name, "--") && len(name) >= len("--tp")
	return slices.ContainsFunc(strings.Fields(f.names), func(owned string) bool {
		return owned == name || mayAbbreviate && strings.HasPrefix(owned, name)
	})
}

// HasFlag reports whether args hold a flag.
func HasFlag(args []string, name string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return flagName(arg) == name })
}

// flagValue returns what args give for a flag, or "".
func flagValue(args []string, name string) string {
	if i := slices.IndexFunc(args, func(arg string) bool { return flagName(arg) == name }); i >= 0 {
		return valueAfter(args[i:])
	}
	return ""
}

// valueAfter returns the value of the flag that words start with.
func valueAfter(words []string) string {
	if _, value, joined := strings.Cut(words[0], "="); joined || len(words) == 1 {
		return value
	}
	return words[1]
}

// flagName reads --a_b=c and --a-b.key as --a-b, as vLLM does. It returns "" for a value.
func flagName(arg string) string {
	if !strings.HasPrefix(arg, "-") {
		return ""
	}
	if end := strings.IndexAny(arg, "=."); end >= 0 {
		arg = arg[:end]
	}
	return strings.ReplaceAll(arg, "_", "-")
}
