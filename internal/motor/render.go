package motor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

const (
	// wholeService is the only component in infer_service_set mode, where one object holds all roles.
	wholeService = "motor"
	// setupStep writes what the pods need before they can start.
	setupStep = "setup"
	// startupBudget covers pulling Motor's image and its startup probes' 1000 seconds.
	startupBudget = 30 * time.Minute
)

type renderer struct {
	*Config
	memory bundle.Memory
	bundle *bundle.Bundle
	err    error
}

// Render returns the objects of the service. The same config and memory always give the same bundle.
func (c *Config) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	r := c.newRenderer(memory)
	r.addPorts()
	r.addSetup()
	if c.mode == modeSet {
		r.addSet()
	}
	for _, name := range c.roleOrder() {
		if c.runs(name) && !c.inSet(name) {
			r.addRole(c.roles[name])
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.bundle, nil
}

func (c *Config) newRenderer(memory bundle.Memory) *renderer {
	b := &bundle.Bundle{Release: c.jobID, Namespace: c.jobID, Pins: map[string]string{}, Warnings: slices.Clone(c.warnings)}
	for _, key := range []string{pinServiceID, c.acceleratorPin()} {
		if value := memory.Pins[key]; value != "" {
			b.Pins[key] = value
		}
	}
	return &renderer{Config: c, memory: memory, bundle: b}
}

func (c *Config) roleOrder() []string {
	if c.mode == modeSingle {
		return []string{allInOne}
	}
	return []string{controller, coordinator, encode, prefill, decode, union, c.kvRole(), kvConductor, mfStore}
}

func (c *Config) componentOf(name string) string {
	if c.inSet(name) {
		return wholeService
	}
	return name
}

func (c *Config) releaseLabels(name string) map[string]string {
	return map[string]string{
		bundle.LabelManagedBy: bundle.Manager,
		bundle.LabelPartOf:    c.jobID,
		bundle.LabelInstance:  c.componentOf(name),
		bundle.LabelName:      "mindie-motor",
		bundle.LabelComponent: name,
	}
}

// meta is the metadata of an object that belongs to a role.
func (c *Config) meta(roleName, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: c.jobID, Labels: c.releaseLabels(roleName)}
}

// add puts an API struct in the bundle, at the place that the other fields of object give.
func (r *renderer) add(object bundle.Object, typed any) {
	object.Manifest = r.manifest(typed)
	r.bundle.Objects = append(r.bundle.Objects, object)
}

func (r *renderer) manifest(typed any) *unstructured.Unstructured {
	manifest, err := bundle.ToManifest(typed)
	r.err = errors.Join(r.err, err)
	return cmp.Or(manifest, &unstructured.Unstructured{})
}

// addComponent adds a component with one step, and returns the place of its objects.
func (r *renderer) addComponent(name, endpoint string, origin bundle.Origin) bundle.Object {
	r.bundle.Components = append(r.bundle.Components, bundle.Component{
		Name: name, Kind: "motor", Endpoint: endpoint, Startup: metav1.Duration{Duration: startupBudget}, Origin: origin,
	})
	r.bundle.Steps = append(r.bundle.Steps, bundle.Step{Name: name, Component: name, After: []bundle.Gate{{Step: setupStep}}})
	return bundle.Object{Component: name, Step: name, Origin: origin}
}

// endpointOf is the address of a role's first Service, or "".
func (c *Config) endpointOf(name string) string {
	services := c.servicesOf(name)
	if len(services) == 0 {
		return ""
	}
	return fmt.Sprintf("%s.%s.svc:%d", c.liveName(name, services[0].name), c.jobID, services[0].ports[0].Port)
}

func (r *renderer) addPorts() {
	for _, port := range r.nodePorts {
		port.Number = r.memory.Ports.Resolve(port.Key, port.Requested)
		r.bundle.Ports = append(r.bundle.Ports, port)
	}
}

func (r *renderer) serviceSpec(name string, s service) corev1.ServiceSpec {
	spec := corev1.ServiceSpec{
		Type:            corev1.ServiceTypeClusterIP,
		Selector:        map[string]string{labelApp: r.appOf(name)},
		Ports:           s.ports,
		SessionAffinity: corev1.ServiceAffinityNone,
	}
	for _, port := range r.bundle.Ports {
		if port.Key == DeploySection+"."+s.nodePortKey {
			spec.Type, spec.Ports[0].NodePort = corev1.ServiceTypeNodePort, port.Number
		}
	}
	if name == mfStore {
		spec.Type, spec.ClusterIP = "", corev1.ClusterIPNone
	}
	return spec
}

func (r *renderer) addSetup() {
	owner := r.roleOrder()[0]
	place := bundle.Object{Component: r.componentOf(owner), Step: setupStep, Origin: bundle.Origin{File: r.input.UserConfig.Name}}
	r.bundle.Steps = append(r.bundle.Steps, bundle.Step{Name: setupStep, Component: place.Component})

	data := r.configMapData(cmp.Or(r.bundle.Pins[pinServiceID], r.jobID+"_00000000000000"))
	var size int
	for _, text := range data {
		size += len(text)
	}
	if size > corev1.MaxSecretSize {
		r.err = exit.Errorf(exit.Usage, "%s: with %s and the startup scripts it takes %d KiB, and a ConfigMap holds 1024 KiB",
			r.input.UserConfig.Name, r.input.Env.Name, size>>10)
	}
	r.add(place, &corev1.ConfigMap{TypeMeta: core("ConfigMap"), ObjectMeta: r.meta(owner, ConfigMapName), Data: data})
	if r.mode != modeSingle {
		r.addRBAC(place)
	}
	for _, volume := range r.storage {
		if volume.claim != nil {
			place.Origin = volume.origin
			r.add(place, &corev1.PersistentVolumeClaim{
				TypeMeta: core("PersistentVolumeClaim"), ObjectMeta: r.meta(owner, volume.name), Spec: *volume.claim,
			})
		}
	}
}

func core(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
