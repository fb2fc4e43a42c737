package motor

import (
	"cmp"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// The roles that a Motor pod can have. Each is also the name of a component.
const (
	controller  = "controller"
	coordinator = "coordinator"
	encode      = "encode"
	prefill     = "prefill"
	decode      = "decode"
	union       = "union"
	kvPool      = "kv-pool"
	kvStore     = "kv-store"
	kvConductor = "kv-conductor"
	mfStore     = "mf-store"
	// allInOne is the pod that runs every other role in single_container mode.
	allInOne = "single-container"
)

const (
	maxInstances = 16
	maxPods      = 1024
	maxNPUs      = 64
)

// role is one kind of pod, and what the user chose for it.
type role struct {
	name string
	// instances is zero for a role that is switched off.
	instances int32
	// pods counts per instance, npus per pod.
	pods, npus   int32
	image        string
	hostLogDir   string
	nodeSelector map[string]string
	labels       map[string]string
	annotations  map[string]string
	origin       bundle.Origin
}

func engineRoles() []string { return []string{encode, prefill, decode, union} }

func isEngine(name string) bool {
	return name == encode || name == prefill || name == decode || name == union
}

func snake(name string) string { return strings.ReplaceAll(name, "-", "_") }

// sectionOf is the top-level key of user_config.json that configures a role.
func sectionOf(name string) string {
	switch {
	case isEngine(name):
		return "motor_engine_" + name + "_config"
	case name == controller || name == coordinator:
		return "motor_" + name + "_config"
	case name == kvPool || name == kvStore:
		return "kv_cache_" + strings.TrimPrefix(name, "kv-") + "_config"
	default:
		return snake(name) + "_config"
	}
}

// shapeKeys are the keys of motor_deploy_config that size an engine role.
func shapeKeys(name string) (instances, pods, npus string) {
	prefix := name[:1]
	if name == union {
		prefix = "hybrid"
	}
	return prefix + "_instances_num", "single_" + prefix + "_instance_pod_num", prefix + "_pod_npu_num"
}

// readRole reads what every role has. The role starts as switched off.
func (c *Config) readRole(root, deploy *section, name string) *role {
	own := root.section(sectionOf(name))
	r := &role{
		name:         name,
		pods:         1,
		image:        cmp.Or(own.image("image_name"), c.image),
		nodeSelector: map[string]string{},
		labels:       own.extraLabels("additional_labels"),
		annotations:  own.annotations("additional_annotations"),
		origin:       own.origin,
	}
	switch name {
	case union:
	case kvStore:
		r.nodeSelector = deploy.labels("kv_pool_node_selector")
	default:
		r.nodeSelector = deploy.labels(snake(name) + "_node_selector")
	}
	if own.node == nil {
		r.origin = deploy.origin
	}
	c.roles[name] = r
	return r
}

func (c *Config) readControlRoles(root, deploy *section) {
	for _, name := range []string{controller, coordinator} {
		r, own := c.readRole(root, deploy, name), root.section(sectionOf(name))
		r.instances = 1
		r.hostLogDir = own.section("logging_config").absolutePath("host_log_dir")
		if own.section("standby_config").flag("enable_master_standby", false) {
			r.pods = 2
		}
	}
}

// readAllInOne folds the roles into the one pod of single_container mode.
func (c *Config) readAllInOne(deploy *section) {
	for _, name := range []string{encode, union} {
		if key, _, _ := shapeKeys(name); c.roles[name].instances > 0 {
			deploy.errorf(key, "%s mode runs prefill and decode only; remove this key or use %s", modeSingle, modeMulti)
		}
	}
	for _, key := range deploy.keys() {
		if strings.HasSuffix(key, "_node_selector") && len(deploy.node.Get(key).Members()) > 0 {
			deploy.warnf(key, "has no effect in %s mode", modeSingle)
		}
	}
	c.roles[allInOne] = &role{
		name:        allInOne,
		instances:   1,
		pods:        1,
		npus:        max(c.roles[prefill].npus, c.roles[decode].npus),
		image:       c.image,
		labels:      c.roles[coordinator].labels,
		annotations: c.roles[coordinator].annotations,
		origin:      deploy.origin,
	}
}

// kvRole is the KV cache's role, which Motor renamed after June 2026.
func (c *Config) kvRole() string {
	if c.generation == June {
		return kvPool
	}
	return kvStore
}

// runs reports whether a role is switched on.
func (c *Config) runs(name string) bool { return c.roles[name] != nil && c.roles[name].instances > 0 }

func (r *role) usesNPUs() bool { return isEngine(r.name) || r.name == allInOne }

// isControl is true of the two roles that manage the engines and take the requests.
func (r *role) isControl() bool { return r.name == controller || r.name == coordinator }
