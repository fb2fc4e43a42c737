package llm

import (
	_ "embed"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

//go:embed prefetch.py
var prefetchScript string

const (
	rolePrefetch = "prefetch"
	prefetchDir  = "/opt/mlplat"
	prefetchFile = "prefetch.py"
	// untilLoaded ends llama.cpp's server once it has its model. It has no command that only downloads, and its image has no Python.
	untilLoaded = `trap 'exit 143' TERM; "$@" --host 127.0.0.1 --port 8080 & server=$!; ` +
		`until curl --noproxy '*' -fso /dev/null http://127.0.0.1:8080/health; do kill -0 $server 2>/dev/null || exit 1; sleep 1; done; kill $server`
)

// Prefetch is a job that fills the cache before any engine starts.
type Prefetch struct {
	// Image replaces the engine's. It needs Python and huggingface_hub or modelscope, or for llama.cpp that engine's server.
	Image string `json:"image,omitempty"`
	// Resources are laid over the job's requests and limits.
	Resources component.Resources `json:"resources,omitzero"`

	off bool
}

// UnmarshalJSON reads true, false or settings.
func (p *Prefetch) UnmarshalJSON(data []byte) error {
	type fields Prefetch
	return component.UnmarshalSwitch(data, &p.off, (*fields)(p))
}

func (l *LLM) validatePrefetch(v *component.Validator, name, llmPath string) {
	w, at := l.Weights, llmPath+".weights.prefetch"
	if w.Prefetch == nil {
		return
	}
	v.DerivedName(llmPath, name+"-"+rolePrefetch, validation.DNS1123LabelMaxLength)
	v.Pod(at, &component.PodSettings{Image: w.Prefetch.Image, Resources: w.Prefetch.Resources})
	switch {
	case w.OnVolume() || path.IsAbs(l.Model):
		v.Errorf(at, "has nothing to download, since the weights are not on a hub; remove it")
	case l.Model == "" && l.Engine == EngineCustom:
		v.Errorf(at, "needs model, which says what to download")
	case w.Cache == nil:
		v.Errorf(at, "needs a volume that outlasts the job; set weights.cache: {claim: NAME}")
	case w.Cache.HostPath != "":
		v.Warnf(at, "fills the hostPath of one node only, and engines on other nodes download for themselves; use a claim, or select a single node")
	}
}

// addPrefetch adds the job, and returns what the other steps must wait for.
func (r *renderer) addPrefetch() []bundle.Gate {
	if r.spec.Weights.Prefetch == nil {
		return nil
	}
	step, p := r.Step(r.Name+"/"+rolePrefetch), r.prefetchPod()
	if r.spec.Engine == EngineLlamaCPP {
		r.fetchWithLlamaCPP(&p.Container)
	} else {
		r.addScripts(step, rolePrefetch, map[string]string{prefetchFile: prefetchScript})
		r.mountScripts(&p, rolePrefetch, prefetchDir)
		p.Container.Command = []string{"python3", prefetchDir + "/" + prefetchFile}
		p.Container.Args = append([]string{render.Literal(r.spec.Model)}, pickFlags(r.pools[0].Args, "--revision", "--download-dir")...)
	}
	r.AllowStartup(r.spec.StartupTimeout.Duration + render.PullAllowance)
	added := r.Add(step, r.Job(r.Name+"-"+rolePrefetch, rolePrefetch, p.Settings, p))
	added.Origin, added.Idempotent = r.Places.Origin(r.Path+".weights.prefetch"), true
	return []bundle.Gate{{Step: step}}
}

func (r *renderer) fetchWithLlamaCPP(container *corev1.Container) {
	pool := r.pools[0]
	// With these the model is only mapped, which takes no accelerator and little memory.
	c := commandLine{program: []string{llamaServer}}
	c.set("--hf-repo", render.Literal(r.spec.Model), "--n-gpu-layers", "0", "--ctx-size", "256", "--no-warmup", "--no-repack")
	c.set(pickFlags(pool.Args, "--hf-file", "-hff")...)
	if HasFlag(pool.Args, "--no-mmproj") {
		c.set("--no-mmproj")
	}
	c.finish(pool.Command)
	container.Command, container.Args = slices.Concat([]string{"sh", "-c", untilLoaded, "sh"}, c.program), c.args
}

// pickFlags returns those of the named flags that args have, each with its value.
func pickFlags(args []string, names ...string) (picked []string) {
	for _, name := range names {
		if value := flagValue(args, name); value != "" {
			picked = append(picked, name, value)
		}
	}
	return picked
}
