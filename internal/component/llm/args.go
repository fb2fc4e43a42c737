package llm

import (
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// ownedFlags are flags that the renderer sets, in every spelling, and the key that decides them.
type ownedFlags struct {
	key   string
	names string
}

func (l *LLM) engineFlags() []ownedFlags {
	flags := []ownedFlags{{"port", "--port --host"}}
	switch l.Engine {
	case EngineVLLM:
		flags = append(flags,
			ownedFlags{"model", "--model"},
			ownedFlags{"servedName", "--served-model-name"},
			ownedFlags{"parallelism.tensor", "--tensor-parallel-size -tp"},
			ownedFlags{"parallelism.pipeline", "--pipeline-parallel-size -pp"},
			ownedFlags{"parallelism.data", "--data-parallel-size -dp"},
			ownedFlags{"shutdownTimeout", "--shutdown-timeout"},
			ownedFlags{"pods", "--nnodes -n --node-rank -r --master-addr --master-port --headless"})
		if l.Disaggregated() {
			flags = append(flags, ownedFlags{"kvTransferConfig", "--kv-transfer-config"})
		}
	case EngineSGLang:
		flags = append(flags,
			ownedFlags{"model", "--model-path"},
			ownedFlags{"servedName", "--served-model-name"},
			ownedFlags{"parallelism.tensor", "--tensor-parallel-size --tp-size"},
			ownedFlags{"parallelism.pipeline", "--pipeline-parallel-size --pp-size"},
			ownedFlags{"parallelism.data", "--data-parallel-size --dp-size"},
			ownedFlags{"pods", "--nnodes --node-rank --dist-init-addr --nccl-init-addr"},
			ownedFlags{"prefill and decode", "--disaggregation-mode --disaggregation-bootstrap-port"})
	case EngineLlamaCPP:
		flags = append(flags,
			ownedFlags{"model", "--model -m --hf-repo -hf -hfr"},
			ownedFlags{"servedName", "--alias -a"})
	}
	return flags
}

// vllmGroupFlags would set up another kind of group than the one that several pods are started as.
func vllmGroupFlags() ownedFlags {
	return ownedFlags{"pods", "--distributed-executor-backend --data-parallel-backend -dpb --data-parallel-address -dpa " +
		"--data-parallel-rank -dpn --data-parallel-start-rank -dpr --data-parallel-size-local -dpl --api-server-count -asc"}
}

func routerFlags() []ownedFlags {
	return []ownedFlags{
		{"port", "--port --host"},
		{"prefill and decode", "--pd-disaggregation --vllm-pd-disaggregation"},
		{"router.discovery", "--service-discovery --service-discovery-namespace --service-discovery-port " +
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
		case name != "":
			if j := slices.IndexFunc(owned, func(flags ownedFlags) bool { return flags.include(name) }); j >= 0 {
				v.Errorf(document.Item(at, i), "%s is set by mlplat; remove it and use %s", name, owned[j].key)
			}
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
