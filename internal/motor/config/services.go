package config

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// The names and ports that Motor's own deployer uses.
const (
	inferPortKey         = "coordinator_infer_node_port"
	coordinatorPortKey   = "coordinator_obs_node_port"
	controllerPortKey    = "controller_observability_node_port"
	ManagementService    = "mindie-motor-coordinator-mgmt"
	ObservabilityService = "mindie-motor-coordinator-obs"

	inferPort         = 1025
	managementPort    = 1026
	observabilityPort = 1027
	MFStorePort       = 50089
)

// Service is a Service that a role declares.
type Service struct {
	Name  string
	Ports []corev1.ServicePort
	// NodePortKey is the key of motor_deploy_config that holds its node port, if it has one.
	NodePortKey string
}

func tcp(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(port)}
}

// ServicesOf returns the Services that a role declares.
func (c *Config) ServicesOf(name string) []Service {
	onePort := func(name string, port int32, nodePortKey string) Service {
		return Service{name, []corev1.ServicePort{tcp("", port)}, nodePortKey}
	}
	switch name {
	case Controller:
		observability := "mindie-motor-controller-observability-service"
		if c.Mode == ModeSet {
			observability = "mindie-motor-observability"
		}
		return []Service{onePort(c.ControllerService(), managementPort, ""), onePort(observability, observabilityPort, controllerPortKey)}
	case Coordinator:
		return []Service{
			onePort(c.InferenceService(), inferPort, inferPortKey),
			onePort(ManagementService, managementPort, ""),
			onePort(ObservabilityService, observabilityPort, coordinatorPortKey),
		}
	case AllInOne:
		return []Service{onePort(c.InferenceService(), inferPort, inferPortKey)}
	case KVPool, KVStore:
		return []Service{{Name: c.KVService(), Ports: c.kvPorts()}}
	case KVConductor:
		return []Service{onePort(KVConductor, cmp.Or(c.conductorPort, 13333), "")}
	case MFStore:
		return []Service{onePort(MFStore, MFStorePort, "")}
	default:
		return nil
	}
}

func (c *Config) kvPorts() []corev1.ServicePort {
	business := tcp("business", c.KV.Port)
	switch {
	case c.Generation != June:
		return []corev1.ServicePort{business, tcp("config-store", c.KV.ConfigStorePort), tcp("metrics", c.KV.MetricsPort), tcp("kv-events", 5557)}
	case c.Mode == ModeSet:
		return []corev1.ServicePort{tcp("", c.KV.Port)}
	default:
		return []corev1.ServicePort{business, tcp("metrics", 9003)}
	}
}

// ControllerService names the Service by which pods reach the controller.
func (c *Config) ControllerService() string {
	if c.Mode == ModeSet {
		return "mindie-motor-service"
	}
	return "mindie-motor-controller-service"
}

// InferenceService names the Service that takes requests.
func (c *Config) InferenceService() string {
	if c.Mode == ModeSingle && c.Generation == June {
		return cmp.Or(c.inferService, c.JobID+"-coordinator-service")
	}
	return cmp.Or(c.inferService, "mindie-motor-coordinator-infer")
}

// KVService names the Service of the KV pool or store.
func (c *Config) KVService() string {
	if c.Generation == June {
		return "kvp-master"
	}
	return "mindie-motor-kvs-master"
}

// readNodePorts reads all three keys, but keeps only the ports that this mode has.
func (c *Config) readNodePorts(deploy *section) {
	requested := map[string]int32{inferPortKey: 31015, coordinatorPortKey: 31017, controllerPortKey: 31027}
	for _, key := range []string{inferPortKey, coordinatorPortKey, controllerPortKey} {
		if strings.TrimSpace(deploy.get(key).Scalar()) == "-" {
			requested[key] = 0
		} else if !deploy.blank(key) {
			requested[key] = deploy.integer(key, requested[key], 1, maxPort)
		}
	}
	holders := []string{Coordinator, Controller}
	if c.Mode == ModeSingle {
		holders = []string{AllInOne}
	}
	for _, name := range holders {
		for _, s := range c.ServicesOf(name) {
			if s.NodePortKey != "" {
				c.addNodePort(deploy, name, s, requested[s.NodePortKey])
			}
		}
	}
}

func (c *Config) addNodePort(deploy *section, name string, s Service, requested int32) {
	origin := deploy.at(s.NodePortKey)
	port := bundle.Port{
		Key:       origin.Path,
		Component: c.ComponentOf(name),
		Service:   c.LiveName(name, s.Name),
		Requested: requested,
		Origin:    origin,
	}
	if c.InSet(name) {
		port.Aliases = fmt.Sprintf(`(?i)^%s-%s-[0-9]+-%s$`, regexp.QuoteMeta(s.Name), SetName, name)
	}
	for _, other := range c.NodePorts {
		if requested != 0 && other.Requested == requested {
			deploy.errorf(s.NodePortKey, "port %d is also that of %s; each Service needs its own", requested, other.Origin)
		}
	}
	c.NodePorts = append(c.NodePorts, port)
}

// checkServiceNames covers the names that are derived from the user's.
func (c *Config) checkServiceNames(deploy *section) {
	key := "coordinator_service_name"
	if c.inferService == "" {
		key = "job_id"
	}
	derived := c.LiveName(Coordinator, c.InferenceService())
	if faults := validation.IsDNS1035Label(derived); c.JobID != "" && len(faults) > 0 {
		deploy.errorf(key, "gives the Service name %q (%d characters), which cannot be used: %s", derived, len(derived), faults[0])
	}
	if c.Mode == ModeSingle {
		if excess := len(c.AppOf(AllInOne)) - validation.LabelValueMaxLength; excess > 0 {
			deploy.errorf("job_id", "is too long for the label %q; shorten it by %d characters", c.AppOf(AllInOne), excess)
		}
		return
	}
	var uses int
	for name := range c.Roles {
		for _, s := range c.ServicesOf(name) {
			if s.Name == c.InferenceService() {
				uses++
			}
		}
	}
	if uses > 1 {
		deploy.errorf(key, "%q is the name of another of Motor's Services; choose another", c.inferService)
	}
}
