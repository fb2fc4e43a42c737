// Package objects renders a Motor config to a Bundle, and adopts the objects that Motor's deploy.py made.
// It reads no cluster and no clock.
package objects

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
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

const (
	// setupStep writes what the pods need before they can start.
	setupStep = "setup"
	// startupBudget covers pulling Motor's image and its startup probes' 1000 seconds.
	startupBudget = 30 * time.Minute
)

type renderer struct {
	*config.Config
	memory bundle.Memory
	bundle *bundle.Bundle
	err    error
}

// Render returns the objects of the service. The same config and memory always give the same bundle.
func Render(c *config.Config, memory bundle.Memory) (*bundle.Bundle, error) {
	r := newRenderer(c, memory)
	r.addPorts()
	r.addSetup()
	if c.Mode == config.ModeSet {
		r.addSet()
	}
	for _, name := range roleOrder(c) {
		if c.Runs(name) && !c.InSet(name) {
			r.addRole(c.Roles[name])
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.bundle, nil
}

func newRenderer(c *config.Config, memory bundle.Memory) *renderer {
	b := &bundle.Bundle{Release: c.JobID, Namespace: c.JobID, Pins: map[string]string{}, Warnings: slices.Clone(c.Warnings)}
	for _, key := range []string{pinServiceID, acceleratorPin(c)} {
		if value := memory.Pins[key]; value != "" {
			b.Pins[key] = value
		}
	}
	return &renderer{Config: c, memory: memory, bundle: b}
}

func roleOrder(c *config.Config) []string {
	if c.Mode == config.ModeSingle {
		return []string{config.AllInOne}
	}
	return slices.Concat(
		[]string{config.Controller, config.Coordinator},
		config.EngineRoles(),
		[]string{c.KVRole(), config.KVConductor, config.MFStore},
	)
}

func releaseLabels(c *config.Config, name string) map[string]string {
	return map[string]string{
		bundle.LabelManagedBy: bundle.Manager,
		bundle.LabelPartOf:    c.JobID,
		bundle.LabelInstance:  c.ComponentOf(name),
		bundle.LabelName:      "mindie-motor",
		bundle.LabelComponent: name,
	}
}

// objectMeta is the metadata of an object that belongs to a role.
func objectMeta(c *config.Config, roleName, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: c.JobID, Labels: releaseLabels(c, roleName)}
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
func endpointOf(c *config.Config, name string) string {
	services := c.ServicesOf(name)
	if len(services) == 0 {
		return ""
	}
	return fmt.Sprintf("%s.%s.svc:%d", c.LiveName(name, services[0].Name), c.JobID, services[0].Ports[0].Port)
}

func (r *renderer) addPorts() {
	for _, port := range r.NodePorts {
		port.Number = r.memory.Ports.Resolve(port.Key, port.Requested)
		r.bundle.Ports = append(r.bundle.Ports, port)
	}
}

func (r *renderer) serviceSpec(name string, s config.Service) corev1.ServiceSpec {
	spec := corev1.ServiceSpec{
		Type:            corev1.ServiceTypeClusterIP,
		Selector:        map[string]string{config.LabelApp: r.AppOf(name)},
		Ports:           s.Ports,
		SessionAffinity: corev1.ServiceAffinityNone,
	}
	for _, port := range r.bundle.Ports {
		if port.Key == config.DeploySection+"."+s.NodePortKey {
			spec.Type, spec.Ports[0].NodePort = corev1.ServiceTypeNodePort, port.Number
		}
	}
	if name == config.MFStore {
		spec.Type, spec.ClusterIP = "", corev1.ClusterIPNone
	}
	return spec
}

func (r *renderer) addSetup() {
	owner := roleOrder(r.Config)[0]
	place := bundle.Object{Component: r.ComponentOf(owner), Step: setupStep, Origin: bundle.Origin{File: r.Input.UserConfig.Name}}
	r.bundle.Steps = append(r.bundle.Steps, bundle.Step{Name: setupStep, Component: place.Component})

	data := r.ConfigMapData(cmp.Or(r.bundle.Pins[pinServiceID], r.JobID+"_00000000000000"))
	var size int
	for _, text := range data {
		size += len(text)
	}
	if size > corev1.MaxSecretSize {
		r.err = exit.Errorf(exit.Usage, "%s: with %s and the startup scripts it takes %d KiB, and a ConfigMap holds 1024 KiB",
			r.Input.UserConfig.Name, r.Input.Env.Name, size>>10)
	}
	r.add(place, &corev1.ConfigMap{TypeMeta: coreType("ConfigMap"), ObjectMeta: objectMeta(r.Config, owner, config.ConfigMapName), Data: data})
	if r.Mode != config.ModeSingle {
		r.addRBAC(place)
	}
	for _, volume := range r.Storage {
		if volume.Claim != nil {
			place.Origin = volume.Origin
			r.add(place, &corev1.PersistentVolumeClaim{
				TypeMeta: coreType("PersistentVolumeClaim"), ObjectMeta: objectMeta(r.Config, owner, volume.Name), Spec: *volume.Claim,
			})
		}
	}
}

func coreType(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
