package config

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

const (
	maxInstances = 1000
	maxPods      = 128
	maxRanks     = maxPods * maxAccelerators
	// maxStatefulSetName leaves room for the hash in the pods' controller-revision-hash label.
	maxStatefulSetName = 52
)

func (l *LLM) validate(v *validator, name, at string) {
	engines := []string{EngineVLLM, EngineSGLang, EngineLlamaCPP, EngineCustom}
	v.oneOf(at+".engine", l.Engine, engines...)
	v.nodePort(at+".nodePort", l.NodePort)
	l.validateEmptyKeys(v, at)
	l.validateServing(v, at)
	l.validateQueues(v, at)
	l.validateOwn(v, at)
	for role, own := range l.roles() {
		if role != RoleEngine {
			own.validateOwn(v, document.Child(at, role))
			v.noNeeds(document.Child(at, role), own.PodSettings)
		}
	}
	// Every further rule depends on the engine.
	if !slices.Contains(engines, l.Engine) || v.faulty[at+".engine"] {
		return
	}
	l.validateWeights(v, at)
	l.validateShape(v, name, at)
	for _, pool := range l.Pools() {
		l.validatePool(v, name, at, pool)
	}
	if l.Disaggregated() && l.Engine == EngineVLLM {
		l.validateAscendTransfer(v, at)
	}
}

// validateEmptyKeys refuses a switch with nothing after its colon, which would read as if it were not there.
func (l *LLM) validateEmptyKeys(v *validator, at string) {
	for key, absent := range map[string]bool{
		RolePrefill: l.Prefill == nil, RoleDecode: l.Decode == nil, RoleRouter: l.Router == nil,
		"volcano": l.Volcano == nil, "kueue": l.Kueue == nil, "rdma": l.RDMA == nil,
	} {
		if _, typed := v.cfg.places[document.Child(at, key)]; typed && absent {
			v.errorf(document.Child(at, key), "is empty; give its settings, write {} for the defaults, or remove the key")
		}
	}
}

func (l *LLM) validateServing(v *validator, at string) {
	v.port(at+".port", *l.Port)
	if slices.Contains([]int32{NIXLPort, BootstrapPort, RouterMetricsPort, SupervisorPort, RendezvousPort}, *l.Port) {
		v.errorf(at+".port", "%d is kept for traffic between the LLM's own pods; choose another", *l.Port)
	}
	if l.HealthPath != "" && (l.HealthPath[0] != '/' || strings.ContainsFunc(l.HealthPath, func(r rune) bool { return r <= ' ' || r > '~' })) {
		v.errorf(at+".healthPath", "must be a URL's path, such as /health")
	}
	const day = 24 * time.Hour
	if d := l.StartupTimeout.Duration; d < 10*time.Second || d > day {
		v.errorf(at+".startupTimeout", "must be from 10s to 24h, not %s", d)
	}
	if d := l.ShutdownTimeout.Duration; d < 0 || d > day {
		v.errorf(at+".shutdownTimeout", "must be from 0s to 24h, not %s", d)
	}
}

func (l *LLM) validateQueues(v *validator, at string) {
	if l.Volcano != nil {
		v.objectName(at+".volcano.queue", l.Volcano.Queue)
	}
	switch {
	case l.Kueue == nil:
	case l.Kueue.Queue == "":
		v.errorf(at+".kueue.queue", "is required; it names a LocalQueue in the namespace")
	default:
		v.labelValue(at+".kueue.queue", l.Kueue.Queue)
	}
}

// validateOwn checks what was typed at one level, so that an inherited fault is reported once.
func (i *Instances) validateOwn(v *validator, at string) {
	v.pod(at, &i.PodSettings)
	if i.Count != nil {
		v.count(at+".instances", *i.Count, 0, maxInstances)
	}
	if i.Pods != nil {
		v.count(at+".pods", *i.Pods, 1, maxPods)
	}
	if i.SharedMemory != nil && i.SharedMemory.CmpInt64(1<<20) < 0 {
		v.errorf(at+".sharedMemory", "%s is less than a megabyte; write the unit, as in 16Gi", i.SharedMemory)
	}
	if rdma := i.RDMA; rdma != nil {
		if !IsDevice(corev1.ResourceName(rdma.Resource)) || len(validation.IsQualifiedName(rdma.Resource)) > 0 {
			v.errorf(at+".rdma.resource", "must be the resource that your nodes offer, such as rdma/hca")
		}
		if rdma.Count != nil {
			v.count(at+".rdma.count", *rdma.Count, 1, maxAccelerators)
		}
	}
	if i.KVTransferConfig != "" && json.Unmarshal([]byte(i.KVTransferConfig), new(map[string]any)) != nil {
		v.errorf(at+".kvTransferConfig", `must be a JSON object in quotes, such as '{"kv_connector": "NixlConnector", "kv_role": "kv_both"}'`)
	}
}

func (v *validator) noNeeds(at string, settings PodSettings) {
	if len(settings.Needs) > 0 {
		v.errorf(at+".needs", "belongs on the component, one level up")
	}
}

func (l *LLM) validateWeights(v *validator, at string) {
	w := l.Weights
	if l.Model == "" && l.Engine != EngineCustom {
		v.errorf(at+".model", "is required: a Hugging Face id such as Qwen/Qwen3-8B, or the name of the model under weights")
	}
	for key, name := range map[string]string{"model": l.Model, "servedName": l.ServedName} {
		if strings.HasPrefix(name, "-") || strings.ContainsFunc(name, unicode.IsControl) {
			v.errorf(document.Child(at, key), "cannot start with \"-\" or hold control characters")
		}
	}
	at += ".weights"
	v.volume(at, w.Claim, w.HostPath)
	switch {
	case w.Path != "" && !w.OnVolume():
		v.errorf(at+".path", "needs a claim or a hostPath to look in")
	case path.IsAbs(w.Path) || slices.Contains(strings.Split(w.Path, "/"), ".."):
		v.errorf(at+".path", "must be a relative path inside the volume")
	case w.Path == "" && w.OnVolume() && l.Engine == EngineLlamaCPP:
		v.errorf(at+".path", "is required: llama.cpp reads one .gguf file")
	}
	if w.Token != nil {
		if w.Token.Secret == "" {
			v.errorf(at+".token.secret", "is required; it names the Secret that holds the token")
		} else {
			v.env(at+".token", "HF_TOKEN", EnvValue{Secret: w.Token.Secret, Key: w.Token.Key})
		}
	}
	if w.Cache != nil {
		if *w.Cache == (Cache{}) {
			v.errorf(at+".cache", "needs a claim or a hostPath")
		}
		v.volume(at+".cache", w.Cache.Claim, w.Cache.HostPath)
	}
}

func (v *validator) volume(at, claim, hostPath string) {
	v.objectName(at+".claim", claim)
	if claim != "" && hostPath != "" {
		v.errorf(at, "takes only one of claim and hostPath")
	} else if hostPath != "" && !path.IsAbs(hostPath) {
		v.errorf(at+".hostPath", "must be an absolute path on the node")
	}
}
