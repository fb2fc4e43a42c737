package motor

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Deployed returns the config of a service that Motor's own deployer made, given its ConfigMap's data.
// Where that lacks scripts or env functions, as after some of that deployer's updates, c's stand in.
func (c *Config) Deployed(data map[string]string) (*Config, error) {
	if data[UserConfigKey] == "" {
		return nil, errors.New("it holds no " + UserConfigKey)
	}
	input := Input{UserConfig: File{Name: UserConfigKey, Text: data[UserConfigKey]}, Env: c.input.Env, Scripts: c.input.Scripts}
	if scripts, complete := deployedScripts(data); complete {
		input.Scripts = scripts
	}
	deployed, err := Parse(input)
	if err != nil {
		return nil, err
	}
	if _, renumbered := deployed.RenumberedVolume(); renumbered {
		input.UserConfig.Text = deployed.withoutDisabledStorage()
		if deployed, err = Parse(input); err != nil {
			return nil, err
		}
	}
	functions := deployed.functionsIn(data)
	for name, variables := range functions {
		if name != common {
			// Each function repeats the forced variables, unless its own section sets them.
			variables = slices.DeleteFunc(variables, func(v variable) bool { return c.isForced(v) && slices.Contains(functions[common], v) })
		}
		deployed.env[name] = variables
	}
	return deployed, nil
}

// Adopt notes in memory what a render must keep of the live objects, which were deployed from c:
// the service's id, its node ports, its instances' numbers and its pods. It returns the objects' names.
//
// Pods that run another image than c's were changed behind its back. They are kept only if keepAll is set.
func (c *Config) Adopt(memory bundle.Memory, live Live, keepAll bool) ([]bundle.Ref, error) {
	for _, v := range c.env[common] {
		if v.name == serviceIDVariable {
			memory.Pins[pinServiceID] = strings.Trim(v.word, `"`)
		}
	}
	c.adoptPorts(memory, live)
	refs := c.adoptIndices(memory, live)
	ours, err := c.Render(memory)
	if err != nil {
		return nil, err
	}
	keep := func(name string, planned, running map[string]any, jobName string) {
		if running != nil && (keepAll || imageOf(planned) == imageOf(running)) {
			fields := runtime.DeepCopyJSON(podFields(running))
			// It stays the field of kubectl rollout restart, which would otherwise conflict with us next time.
			delete(mapAt(fields, "template", "metadata", "annotations"), "kubectl.kubernetes.io/restartedAt")
			unstructured.RemoveNestedField(fields, "template", "metadata", "creationTimestamp")
			memory.Pins[pinAdopted+name] = encoded(adoptedSpec{digest(encoded(podFields(planned))), fields, jobName})
		}
	}
	for _, object := range ours.Objects {
		running := live[object.Ref()]
		if running == nil || object.Shared {
			continue
		}
		refs = append(refs, object.Ref())
		if object.Ref().Kind == kinds.Deployment {
			keep(running.GetName(), mapAt(object.Manifest.Object, "spec"), mapAt(running.Object, "spec"), running.GetLabels()[labelJobName])
		}
		for name, role := range rolesOf(running) {
			// A role without instances holds placeholders.
			if instancesOf(role) > 0 && c.runs(name) {
				keep(name, mapAt(rolesOf(object.Manifest)[name], "spec"), mapAt(role, "spec"), "")
			}
		}
	}
	return refs, nil
}

// adoptPorts keeps a port that Motor's deployer remapped, or left to Kubernetes, and then forgot.
func (c *Config) adoptPorts(memory bundle.Memory, live Live) {
	for _, port := range c.nodePorts {
		if number := nodePortOf(liveServiceSpec(port, live)); number != 0 {
			memory.Ports[port.Key] = bundle.Assignment{Requested: port.Requested, Number: number}
		}
	}
}

// liveServiceSpec falls back on the set's entry for a Service that the operator has not made.
func liveServiceSpec(port bundle.Port, live Live) map[string]any {
	if service := live[bundle.Ref{Kind: kinds.Service, Name: port.Service}]; service != nil {
		return mapAt(service.Object, "spec")
	}
	return declaredServices(live.set())[port.Service]
}

// adoptIndices returns every engine Deployment, also those that an earlier deploy left behind.
func (c *Config) adoptIndices(memory bundle.Memory, live Live) []bundle.Ref {
	var refs []bundle.Ref
	for _, name := range engineRoles() {
		var indices []int
		for ref, object := range live {
			suffix, ofRole := strings.CutPrefix(ref.Name, c.instancePrefix(name))
			if index, err := strconv.ParseUint(suffix, 10, 16); err == nil && ofRole && ref.Kind == kinds.Deployment && startsFromConfigMap(object) {
				indices, refs = append(indices, int(index)), append(refs, ref)
			}
		}
		if slices.Sort(indices); len(indices) > 0 {
			memory.Pins[pinIndices+name] = encoded(indices)
		}
	}
	slices.SortFunc(refs, func(a, b bundle.Ref) int { return cmp.Or(len(a.Name)-len(b.Name), a.Compare(b)) })
	return refs
}

// startsFromConfigMap tells Motor's Deployment from a stranger's with a like name.
func startsFromConfigMap(deployment *unstructured.Unstructured) bool {
	template, err := bundle.As[corev1.PodTemplateSpec](&unstructured.Unstructured{Object: mapAt(deployment.Object, "spec", "template")})
	return err == nil && slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool {
		return v.ConfigMap != nil && v.ConfigMap.Name == ConfigMapName
	})
}
