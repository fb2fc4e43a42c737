package motor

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

const (
	inferPortKey         = "coordinator_infer_node_port"
	coordinatorPortKey   = "coordinator_obs_node_port"
	controllerPortKey    = "controller_observability_node_port"
	managementService    = "mindie-motor-coordinator-mgmt"
	observabilityService = "mindie-motor-coordinator-obs"

	inferPort         = 1025
	managementPort    = 1026
	observabilityPort = 1027
	mfStorePort       = 50089
)

// service is a Service that a role declares.
type service struct {
	name  string
	ports []corev1.ServicePort
	// nodePortKey is the key of motor_deploy_config that holds its node port, if it has one.
	nodePortKey string
}

func tcp(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(port)}
}

func (c *Config) servicesOf(name string) []service {
	onePort := func(name string, port int32, nodePortKey string) service {
		return service{name, []corev1.ServicePort{tcp("", port)}, nodePortKey}
	}
	switch name {
	case controller:
		observability := "mindie-motor-controller-observability-service"
		if c.mode == modeSet {
			observability = "mindie-motor-observability"
		}
		return []service{onePort(c.controllerService(), managementPort, ""), onePort(observability, observabilityPort, controllerPortKey)}
	case coordinator:
		return []service{
			onePort(c.inferenceService(), inferPort, inferPortKey),
			onePort(managementService, managementPort, ""),
			onePort(observabilityService, observabilityPort, coordinatorPortKey),
		}
	case allInOne:
		return []service{onePort(c.inferenceService(), inferPort, inferPortKey)}
	case kvPool, kvStore:
		return []service{{name: c.kvService(), ports: c.kvPorts()}}
	case kvConductor:
		return []service{onePort(kvConductor, cmp.Or(c.conductorPort, 13333), "")}
	case mfStore:
		return []service{onePort(mfStore, mfStorePort, "")}
	default:
		return nil
	}
}

func (c *Config) kvPorts() []corev1.ServicePort {
	business := tcp("business", c.kv.port)
	switch {
	case c.generation != June:
		return []corev1.ServicePort{business, tcp("config-store", c.kv.configStorePort), tcp("metrics", c.kv.metricsPort), tcp("kv-events", 5557)}
	case c.mode == modeSet:
		return []corev1.ServicePort{tcp("", c.kv.port)}
	default:
		return []corev1.ServicePort{business, tcp("metrics", 9003)}
	}
}

func (c *Config) controllerService() string {
	if c.mode == modeSet {
		return "mindie-motor-service"
	}
	return "mindie-motor-controller-service"
}

func (c *Config) inferenceService() string {
	if c.mode == modeSingle && c.generation == June {
		return cmp.Or(c.inferService, c.jobID+"-coordinator-service")
	}
	return cmp.Or(c.inferService, "mindie-motor-coordinator-infer")
}

func (c *Config) kvService() string {
	if c.generation == June {
		return "kvp-master"
	}
	return "mindie-motor-kvs-master"
}

// inSet reports whether the operator makes a role's objects. The MF store stands beside the set,
// because the engines look for it under its plain name.
func (c *Config) inSet(name string) bool { return c.mode == modeSet && name != mfStore }

// liveName is the name that a role's Service has in the cluster.
func (c *Config) liveName(name, service string) string {
	if c.inSet(name) {
		return renamed(name, service)
	}
	return service
}

func (c *Config) host(name, service string) string {
	return c.liveName(name, service) + "." + c.jobID + ".svc.cluster.local"
}

// readNodePorts reads all three keys, but keeps only the ports that this mode has.
func (c *Config) readNodePorts(deploy *section) {
	requested := map[string]int32{inferPortKey: 31015, coordinatorPortKey: 31017, controllerPortKey: 31027}
	for _, key := range []string{inferPortKey, coordinatorPortKey, controllerPortKey} {
		if strings.TrimSpace(deploy.get(key).Scalar()) == "-" {
			requested[key] = 0
		} else if !deploy.blank(key) {
			requested[key] = deploy.whole(key, requested[key], 1, maxPort)
		}
	}
	holders := []string{coordinator, controller}
	if c.mode == modeSingle {
		holders = []string{allInOne}
	}
	for _, name := range holders {
		for _, s := range c.servicesOf(name) {
			if s.nodePortKey != "" {
				c.addNodePort(deploy, name, s, requested[s.nodePortKey])
			}
		}
	}
}

func (c *Config) addNodePort(deploy *section, name string, s service, requested int32) {
	origin := deploy.at(s.nodePortKey)
	port := bundle.Port{
		Key:       origin.Path,
		Component: c.componentOf(name),
		Service:   c.liveName(name, s.name),
		Requested: requested,
		Origin:    origin,
	}
	if c.inSet(name) {
		port.Aliases = fmt.Sprintf(`(?i)^%s-%s-[0-9]+-%s$`, regexp.QuoteMeta(s.name), SetName, name)
	}
	for _, other := range c.nodePorts {
		if requested != 0 && other.Requested == requested {
			deploy.errorf(s.nodePortKey, "port %d is also that of %s; each Service needs its own", requested, other.Origin)
		}
	}
	c.nodePorts = append(c.nodePorts, port)
}

// checkServiceNames covers the names that are derived from the user's.
func (c *Config) checkServiceNames(deploy *section) {
	key := "coordinator_service_name"
	if c.inferService == "" {
		key = "job_id"
	}
	derived := c.liveName(coordinator, c.inferenceService())
	if faults := validation.IsDNS1035Label(derived); c.jobID != "" && len(faults) > 0 {
		deploy.errorf(key, "gives the Service name %q (%d characters), which cannot be used: %s", derived, len(derived), faults[0])
	}
	if c.mode == modeSingle {
		if excess := len(c.appOf(allInOne)) - validation.LabelValueMaxLength; excess > 0 {
			deploy.errorf("job_id", "is too long for the label %q; shorten it by %d characters", c.appOf(allInOne), excess)
		}
		return
	}
	var uses int
	for name := range c.roles {
		for _, s := range c.servicesOf(name) {
			if s.name == c.inferenceService() {
				uses++
			}
		}
	}
	if uses > 1 {
		deploy.errorf(key, "%q is the name of another of Motor's Services; choose another", c.inferService)
	}
}
