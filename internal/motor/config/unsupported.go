package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

const (
	modeRoleBasedGroup = "rbg"
	backendYuanrong    = "yuanrong"
)

var (
	hostNIC        = regexp.MustCompile(`\b(uboe|ub_ctp|ub_rtp):device\b`)
	faultTolerance = regexp.MustCompile(`fault[-_]tolerance`)
)

// unsupported refuses a feature by name. Each changes the pods or the objects, so ignoring it
// would deploy something other than what the file says.
func (s *section) unsupported(key, feature string) {
	s.errorf(key, "kubectl mlplat does not support %s; remove this setting, or use Motor's deploy.py", feature)
}

func refuseUnsupported(root, deploy *section) {
	refuseIfOn := func(s *section, key, feature string) {
		if switchedOn(s.get(key)) {
			s.unsupported(key, feature)
		}
	}
	if deploy.get("deploy_mode").Scalar() == modeRoleBasedGroup {
		deploy.unsupported("deploy_mode", "RoleBasedGroup mode (rbg)")
	}
	refuseIfOn(deploy, "rbg_config", "RoleBasedGroup mode")
	refuseIfOn(root, "rbg_config", "RoleBasedGroup mode")
	refuseIfOn(root, "scaling_policy", "Motor's autoscaling")
	refuseIfOn(root.section(sectionOf(Coordinator)), "render_config", "the coordinator's render sidecar")
	refuseIfOn(root, "motor_container_snapshot_config", "container snapshots")

	store := root.section(sectionOf(KVStore))
	refuseIfOn(store, "target_job_id", "a KV store shared with another job")
	refuseIfOn(store, "master_server_address", "an external KV store")
	if store.get("backend").Scalar() == backendYuanrong {
		store.unsupported("backend", "the yuanrong KV store")
	}

	if slices.ContainsFunc(EngineRoles(), func(name string) bool { return toleratesFaults(root.node.Get(sectionOf(name))) }) {
		refuseIfOn(root.section(sectionOf(Controller)).section("fault_tolerance_config"),
			"enable_dp_scale_down", "data-parallel scale-down with engine fault tolerance")
	}
}

// switchedOn is false for an absent, empty or false value, and for an object that says it is disabled.
func switchedOn(value *document.Node) bool {
	if value == nil || slices.Contains([]string{"{}", "[]", `""`, "false", "null"}, value.JSON()) {
		return false
	}
	switches := slices.DeleteFunc(slices.Clone(value.Members()), func(m *document.Node) bool {
		return !strings.HasPrefix(m.Key, "enable")
	})
	return len(switches) == 0 || slices.ContainsFunc(switches, switchedOn)
}

func toleratesFaults(engine *document.Node) bool {
	var found bool
	engine.Walk(func(n *document.Node) {
		if faultTolerance.MatchString(n.Key) && switchedOn(n) {
			found = true
		}
	})
	return found
}

// noteDefaultSidecar covers the one unsupported feature that has no key to refuse.
func (c *Config) noteDefaultSidecar(root *section) {
	own := root.section(sectionOf(Coordinator))
	scheduler := own.section("scheduler_config")
	if c.Generation == Latest && c.EngineType == "vllm" && !own.has("render_config") &&
		scheduler.get("scheduler_type").Scalar() == "kv_cache_affinity" {
		scheduler.warnf("scheduler_type", "this version of Motor's deploy.py would add a render sidecar; kubectl mlplat does not")
	}
}
