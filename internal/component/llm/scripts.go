package llm

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// addScripts ships Python files in a ConfigMap, so that a new version of them restarts no instance.
func (r *renderer) addScripts(step, purpose string, files map[string]string) {
	r.Add(step, &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: r.Meta(r.Name+"-"+purpose, purpose, r.spec.PodSettings),
		Data:       files,
	})
}

func (r *renderer) mountScripts(p *render.Pod, purpose, dir string) {
	p.Mount(component.Mount{MountPath: dir, ConfigMap: r.Name + "-" + purpose, ReadOnly: true})
}
