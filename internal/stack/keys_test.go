package stack_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

// keysBelow lists the paths under one of type t, short of the insides of Kubernetes' own types.
func keysBelow(path string, t reflect.Type) []string {
	var paths []string
	switch {
	case t.Kind() == reflect.Pointer:
		return keysBelow(path, t.Elem())
	case t == reflect.TypeFor[component.Patches]():
	case t.Kind() == reflect.Slice:
		return append(keysBelow(path+"[0]", t.Elem()), path+"[0]")
	case t.Kind() == reflect.Map:
		return append(keysBelow(path+".a", t.Elem()), path+".a")
	case t.Kind() == reflect.Struct && !strings.HasPrefix(t.PkgPath(), "k8s.io/"):
		for field := range t.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous {
				paths = append(paths, keysBelow(path, field.Type)...)
			} else if key != "" && key != "-" {
				paths = append(append(paths, path+"."+key), keysBelow(path+"."+key, field.Type)...)
			}
		}
	}
	return paths
}

// Random bytes seldom spell a key, so this tries each key of each kind with the values that code tends to forget.
func TestAnyKeyWithAnyValueRendersOrIsRefused(t *testing.T) {
	smallest := map[string]string{"defaults": "apps.a.image=a", "models": "models.a.image=a", "apps": "apps.a.image=a", "llms": "llms.a.model=a/b", "kafka": "kafka.a={brokers: 1, quorum: 1}"}
	files := []document.File{{Name: "a.yaml", Data: []byte("{apiVersion: mlplat/v1, name: a, namespace: a}")}}
	rendered := 0
	for _, path := range keysBelow("", reflect.TypeFor[stack.Config]()) {
		section := strings.Split(path, ".")[1]
		for _, value := range []string{"", "0", "-1", "2147483647", "{}", "[null]", "null"} {
			assignments := []string{smallest["apps"], path[1:] + "=" + value}
			if smallest[section] != "" {
				assignments[0] = smallest[section]
			}
			switch err := loadAndRender(files, assignments); {
			case err == nil:
				rendered++
			case exit.CodeOf(err) != exit.Usage || strings.Contains(err.Error(), "json: "):
				t.Errorf("--set %s: %v", assignments[1], err)
			}
		}
	}
	if rendered == 0 {
		t.Error("every stack was refused, so the renderers were not tried")
	}
}

func loadAndRender(files []document.File, assignments []string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	cfg, err := stack.Parse(files, assignments)
	if err == nil {
		_, err = cfg.Render(bundle.Memory{})
	}
	return err
}
