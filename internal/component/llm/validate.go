package llm

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

const (
	maxInstances = 1000
	maxPods      = 128
	maxRanks     = maxPods * component.MaxAccelerators
)

// Validate checks the settings, and that the engine can run the shape that they describe.
func (l *LLM) Validate(v *component.Validator, name, at string) {
	engines := []string{EngineVLLM, EngineSGLang, EngineLlamaCPP, EngineCustom}
	v.OneOf(at+".engine", l.Engine, engines...)
	v.NodePort(at+".nodePort", l.NodePort)
	v.Exposure(at, l.Exposure, l.mainPort())
	l.validateEmptyKeys(v, at)
	l.validateServing(v, at)
	l.validateQueues(v, at)
	l.validateOwn(v, at)
	for role, own := range l.roles() {
		if role != RoleEngine {
			own.validateOwn(v, document.Child(at, role))
			refuseNeeds(v, document.Child(at, role), own.PodSettings)
		}
	}
	// Every further rule depends on the engine.
	if !slices.Contains(engines, l.Engine) || v.Faulty[at+".engine"] {
		return
	}
	l.validateNames(v, at)
	v.Verify(at+".verify", l.Verify, true)
	l.validateAPIKey(v, at)
	l.validateMetrics(v, at)
	l.validateWeights(v, at)
	l.validatePrefetch(v, name, at)
	l.validateModel(v, at)
	l.validateShape(v, name, at)
	l.validateStrategy(v, name, at)
	for _, pool := range l.Pools() {
		l.validatePool(v, name, at, pool)
	}
	if l.Disaggregated() && l.Engine == EngineVLLM {
		l.validateAscendTransfer(v, at)
	}
	// A stack from a revision has no places. What an earlier release installed must still scale.
	if len(v.Places) > 0 {
		l.validateTLS(v, at)
		for _, pool := range l.Pools() {
			l.validateVersion(v, at, pool)
			l.validateVLLMLimits(v, at, pool)
		}
	}
}

// validateEmptyKeys refuses a switch with nothing after its colon, which would read as if it were not there.
func (l *LLM) validateEmptyKeys(v *component.Validator, at string) {
	for key, absent := range map[string]bool{
		RolePrefill: l.Prefill == nil, RoleDecode: l.Decode == nil, RoleRouter: l.Router == nil,
		"volcano": l.Volcano == nil, "kueue": l.Kueue == nil, "rdma": l.RDMA == nil,
	} {
		if _, typed := v.Places[document.Child(at, key)]; typed && absent {
			v.Errorf(document.Child(at, key), "is empty; give its settings, write {} for the defaults, or remove the key")
		}
	}
	if _, typed := v.Places[at+".apiKey"]; typed && l.APIKey == nil {
		v.Errorf(at+".apiKey", "is empty; write {secret: NAME, key: token}, or remove the key")
	}
}

func (l *LLM) validateServing(v *component.Validator, at string) {
	v.Port(at+".port", *l.Port)
	if slices.Contains([]int32{NIXLPort, BootstrapPort, RouterMetricsPort, SupervisorPort, RendezvousPort}, *l.Port) {
		v.Errorf(at+".port", "%d is kept for traffic between the LLM's own pods; choose another", *l.Port)
	}
	if l.HealthPath != "" && !component.IsURLPath(l.HealthPath) {
		v.Errorf(at+".healthPath", "must be a URL's path, such as /health")
	}
	const day = 24 * time.Hour
	if d := l.StartupTimeout.Duration; d < 10*time.Second || d > day {
		v.Errorf(at+".startupTimeout", "must be from 10s to 24h, not %s", d)
	}
	if d := l.ShutdownTimeout.Duration; d < 0 || d > day {
		v.Errorf(at+".shutdownTimeout", "must be from 0s to 24h, not %s", d)
	}
}

func (l *LLM) validateQueues(v *component.Validator, at string) {
	if l.Volcano != nil {
		v.ObjectName(at+".volcano.queue", l.Volcano.Queue)
	}
	switch {
	case l.Kueue == nil:
	case l.Kueue.Queue == "":
		v.Errorf(at+".kueue.queue", "is required; it names a LocalQueue in the namespace")
	default:
		v.LabelValue(at+".kueue.queue", l.Kueue.Queue)
	}
}

// validateOwn checks what was typed at one level, so that an inherited fault is reported once.
func (i *Instances) validateOwn(v *component.Validator, at string) {
	v.Pod(at, &i.PodSettings)
	if i.Count != nil {
		v.Between(at+".instances", *i.Count, 0, maxInstances)
	}
	if i.Pods != nil {
		v.Between(at+".pods", *i.Pods, 1, maxPods)
	}
	if rdma := i.RDMA; rdma != nil {
		if !component.IsDeviceName(rdma.Resource) {
			v.Errorf(at+".rdma.resource", "must be the resource that your nodes offer, such as rdma/hca")
		}
		if rdma.Count != nil {
			v.Between(at+".rdma.count", *rdma.Count, 1, component.MaxAccelerators)
		}
	}
	if i.KVTransferConfig != "" && json.Unmarshal([]byte(i.KVTransferConfig), new(map[string]any)) != nil {
		v.Errorf(at+".kvTransferConfig", `must be a JSON object in quotes, such as '{"kv_connector": "NixlConnector", "kv_role": "kv_both"}'`)
	}
}

func refuseNeeds(v *component.Validator, at string, settings component.PodSettings) {
	if len(settings.Needs) > 0 {
		v.Errorf(at+".needs", "belongs on the component, one level up")
	}
}

func (l *LLM) validateWeights(v *component.Validator, at string) {
	w := l.Weights
	if l.Model == "" && l.Engine != EngineCustom {
		v.Errorf(at+".model", "is required: a Hugging Face id such as Qwen/Qwen3-8B, or the name of the model under weights")
	}
	at += ".weights"
	validateVolume(v, at, w.Claim, w.HostPath)
	switch {
	case w.Path != "" && !w.OnVolume():
		v.Errorf(at+".path", "needs a claim or a hostPath to look in")
	case path.IsAbs(w.Path) || slices.Contains(strings.Split(w.Path, "/"), ".."):
		v.Errorf(at+".path", "must be a relative path inside the volume")
	case w.Path == "" && w.OnVolume() && l.Engine == EngineLlamaCPP:
		v.Errorf(at+".path", "is required: llama.cpp reads one .gguf file")
	}
	if w.Token != nil {
		w.Token.validate(v, at+".token")
	}
	if w.Cache != nil {
		if *w.Cache == (Cache{}) {
			v.Errorf(at+".cache", "needs a claim or a hostPath")
		}
		validateVolume(v, at+".cache", w.Cache.Claim, w.Cache.HostPath)
	}
}

func (t *Token) validate(v *component.Validator, at string) {
	if t.Secret == "" {
		v.Errorf(at+".secret", "is required; it names the Secret that holds the token")
	} else {
		v.Env(at, "TOKEN", component.EnvValue{Secret: t.Secret, Key: t.Key})
	}
}

func validateVolume(v *component.Validator, at, claim, hostPath string) {
	v.ObjectName(at+".claim", claim)
	if claim != "" && hostPath != "" {
		v.Errorf(at, "takes only one of claim and hostPath")
	} else if hostPath != "" && !path.IsAbs(hostPath) {
		v.Errorf(at+".hostPath", "must be an absolute path on the node")
	}
}
