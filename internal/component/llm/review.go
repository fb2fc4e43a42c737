package llm

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// reviewEngine warns of settings that Kubernetes accepts, and that the engine will probably not start with.
func (r *renderer) reviewEngine(pool Pool, spec *corev1.PodSpec) {
	if r.spec.Engine == EngineCustom {
		return
	}
	at, container := pool.Path(r.Path), &spec.Containers[0]
	// A command of the user's own may fetch files before it starts the engine.
	if len(pool.Command) == 0 {
		if model := r.modelLocation(); lacksFile(spec, model) {
			r.Warnf(r.Path+".model", "no volume provides %s; unless the image has it, name the claim or hostPath that does under weights", model)
		}
		r.reviewInputFiles(at, pool.Args, spec)
	}
	for i, arg := range pool.Args {
		value := valueAfter(pool.Args[i:])
		isJSONFlag := strings.HasSuffix(flagName(arg), "-config") || slices.Contains([]string{"--hf-overrides", "--json-model-override-args"}, flagName(arg))
		if isJSONFlag && strings.HasPrefix(value, "{") && !strings.Contains(value, "$(") && !json.Valid([]byte(value)) {
			r.Warnf(at+".args", "the value of %s is not valid JSON; put double quotes around its keys and texts", flagName(arg))
		}
	}
	for _, variable := range container.Env {
		visible := len(strings.Split(variable.Value, ","))
		if variable.Name == "CUDA_VISIBLE_DEVICES" && variable.Value != "" && !strings.Contains(variable.Value, "$(") && visible < int(*pool.Accelerators) {
			r.Warnf(at+".env."+variable.Name, "shows the engine %d of its %d accelerators; remove it, since a pod sees only its own", visible, *pool.Accelerators)
		}
	}
}

// reviewInputFiles looks at the flags that name something for an engine or a router to read.
func (r *renderer) reviewInputFiles(at string, args []string, spec *corev1.PodSpec) {
	inputs := strings.Fields("--config --tokenizer --tokenizer-path --chat-template --chat-template-file --lora --lora-modules --lora-paths " +
		"--speculative-draft-model-path --model-draft --mmproj --api-key-file --tool-parser-plugin " +
		"--ssl-keyfile --ssl-certfile --ssl-ca-certs --ssl-key-file --ssl-cert-file --tls-cert-path --tls-key-path")
	flag := ""
	for _, arg := range args {
		if name := flagName(arg); name != "" {
			flag = name
		}
		// Both --flag=PATH and an adapter's NAME=PATH end in the path.
		if file := arg[strings.LastIndex(arg, "=")+1:]; slices.Contains(inputs, flag) && lacksFile(spec, file) {
			r.Warnf(at+".args", "no volume provides %s, which %s names; unless the image has it, add it under files or mounts", file, flag)
		}
	}
}

// lacksFile reports whether the main container will probably find nothing at a path.
func lacksFile(spec *corev1.PodSpec, file string) bool {
	if !path.IsAbs(file) || strings.ContainsAny(file, "$ \n") {
		return false
	}
	container, file := &spec.Containers[0], path.Clean(file)
	if mount := render.MountOf(container, file); mount != nil {
		isScratch := func(volume corev1.Volume) bool { return volume.Name == mount.Name && volume.EmptyDir != nil }
		return slices.ContainsFunc(spec.Volumes, isScratch) && len(spec.InitContainers) == 0 && len(spec.Containers) == 1
	}
	top, _, _ := strings.Cut(file[1:], "/")
	holdsMount := func(mount corev1.VolumeMount) bool { return strings.HasPrefix(mount.MountPath, file+"/") }
	if slices.Contains([]string{"app", "etc", "opt", "usr", "workspace", "vllm-workspace", "sgl-workspace"}, top) || slices.ContainsFunc(container.VolumeMounts, holdsMount) {
		return false
	}
	// An image of the user's own may have the file anywhere, but a volume beside it suggests that it was meant to be there.
	holdsData := func(volume corev1.Volume) bool { return volume.PersistentVolumeClaim != nil }
	return isPublishedImage(container.Image) || slices.ContainsFunc(spec.Volumes, holdsData)
}

// isPublishedImage knows the images of the engines' own projects, which hold no models.
func isPublishedImage(image string) bool {
	return slices.ContainsFunc([]string{"vllm/", "lmsysorg/", "ghcr.io/ggml-org/", "quay.io/ascend/"}, func(owner string) bool {
		return strings.HasPrefix(strings.TrimPrefix(image, "docker.io/"), owner)
	})
}

// span is empty for an engine that runs in one pod only.
func (r *renderer) span(pool Pool) bundle.Span {
	if !r.spec.isDistributed() {
		return bundle.Span{}
	}
	return bundle.Span{Pods: *pool.Pods, Resource: pool.AcceleratorName()}
}
