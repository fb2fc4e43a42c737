package llm

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// prefetchPod is an engine's finished pod, cut down to what decides where and as whom a download lands.
// Nothing else may reach it, since any change runs the job again.
func (r *renderer) prefetchPod() render.Pod {
	pool, prefetch := r.pools[0], r.spec.Weights.Prefetch
	engine := r.PodTemplate(r.enginePod(pool)).Spec
	main := engine.Containers[0]
	mounts := slices.DeleteFunc(main.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return mount.MountPath == keyScriptsDir || mount.MountPath == render.SharedMemoryDir
	})
	volumes := slices.DeleteFunc(engine.Volumes, func(volume corev1.Volume) bool {
		return !slices.ContainsFunc(mounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name })
	})
	return render.Pod{
		Role:     rolePrefetch,
		Path:     r.Path + ".weights.prefetch",
		Settings: component.PodSettings{Image: prefetch.Image, Resources: prefetch.Resources, Labels: pool.Labels},
		Container: corev1.Container{
			Name:                     rolePrefetch,
			Image:                    pool.Image,
			ImagePullPolicy:          main.ImagePullPolicy,
			Env:                      downloadVariables(main.Env, pickFlags(pool.Args, "--revision", "--download-dir", "--hf-file", "-hff")),
			EnvFrom:                  main.EnvFrom,
			VolumeMounts:             mounts,
			SecurityContext:          withoutAddedCapabilities(main.SecurityContext),
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
			Resources: corev1.ResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("512Mi")},
				// A quota may demand limits.
				Limits: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("4Gi")},
			},
		},
		Spec: corev1.PodSpec{
			Volumes:            volumes,
			NodeSelector:       engine.NodeSelector,
			Tolerations:        engine.Tolerations,
			Affinity:           r.nearEngines(engine.Affinity),
			SecurityContext:    engine.SecurityContext,
			ServiceAccountName: engine.ServiceAccountName,
			ImagePullSecrets:   engine.ImagePullSecrets,
			HostAliases:        engine.HostAliases,
			DNSConfig:          engine.DNSConfig,
		},
	}
}

// withoutAddedCapabilities takes back what rdma adds.
func withoutAddedCapabilities(security *corev1.SecurityContext) *corev1.SecurityContext {
	if granted := security.Capabilities; granted != nil {
		granted.Add = nil
		if len(granted.Drop) == 0 {
			security.Capabilities = nil
		}
	}
	return security
}

// nearEngines prefers the node of a running engine, which may be the only one that can mount the cache.
func (r *renderer) nearEngines(engines *corev1.Affinity) *corev1.Affinity {
	running := &metav1.LabelSelector{MatchLabels: r.Selector(r.pools[0].Role)}
	return &corev1.Affinity{
		NodeAffinity: cmp.Or(engines, &corev1.Affinity{}).NodeAffinity,
		PodAffinity: &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight:          100,
			PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: running, TopologyKey: corev1.LabelHostname},
		}}},
	}
}

// downloadVariables keeps those that hub clients read, and those that they or args refer to.
func downloadVariables(env []corev1.EnvVar, args []string) (kept []corev1.EnvVar) {
	references := strings.Join(args, " ")
	// A variable can refer only to earlier ones.
	for _, variable := range slices.Backward(env) {
		if isForDownloads(variable.Name) || strings.Contains(references, "$("+variable.Name+")") {
			kept = slices.Insert(kept, 0, variable)
			references += variable.Value
		}
	}
	return kept
}

func isForDownloads(name string) bool {
	name = strings.ToUpper(name)
	hasPart := func(part string) bool { return strings.Contains(name, part) }
	return strings.HasPrefix(name, "HF_") ||
		slices.Contains([]string{"HOME", "XDG_CACHE_HOME", "LLAMA_CACHE", "LLAMA_ARG_HF_FILE", "MODEL_ENDPOINT", "SSL_CERT_FILE", "SSL_CERT_DIR"}, name) ||
		slices.ContainsFunc([]string{"HUGGING", "MODELSCOPE", "_PROXY", "_CA_BUNDLE"}, hasPart)
}
