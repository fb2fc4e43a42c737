package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// rbacRules returns the rules of a role in the manual.
func rbacRules(t *testing.T, name string) []rbacv1.PolicyRule {
	t.Helper()
	page, err := os.ReadFile("../../docs/rbac.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1) {
		var role rbacv1.ClusterRole
		if err := yaml.UnmarshalStrict(block[1], &role); err != nil {
			t.Fatal(err)
		}
		if role.Name == name {
			return role.Rules
		}
	}
	t.Fatalf("docs/rbac.md has no role %s", name)
	return nil
}

// rbacWithout takes one verb on one resource out of the rules.
func rbacWithout(rules []rbacv1.PolicyRule, verb, resource string) []rbacv1.PolicyRule {
	var result []rbacv1.PolicyRule
	for _, rule := range rules {
		for _, name := range rule.Resources {
			verbs := slices.DeleteFunc(slices.Clone(rule.Verbs), func(v string) bool { return v == verb && name == resource })
			result = append(result, rbacv1.PolicyRule{APIGroups: rule.APIGroups, Resources: []string{name}, Verbs: verbs})
		}
	}
	return result
}

const rbacStack = `
	apps:
	  web: {image: "web:1", nodePort: %d, autoscale: {maxReplicas: 2}, resources: {requests: {cpu: 10m}}}
	  api: {image: api}
	jobs: {migrate: {image: "migrate:1"}}
	kafka: {events: {brokers: 2, quorum: 1, storage: {size: 1Gi}}}`

func TestTheLeastRoleRunsTheWholeLifeCycle(t *testing.T) {
	f := setup(t)
	rules := rbacRules(t, "mlplat-deploy")
	user := f.As(f.NewUser().Allow(f.Namespace, rules...))
	f.Stack(rbacStack, f.Port())
	var requests []sandbox.Request
	for _, args := range [][]string{
		{"deploy"},
		{"deploy", "--set", "apps.api.image=api:2", "--set", "jobs.migrate.image=migrate:2"},
		{"scale", harness.Release, "api=2"},
		{"rollback", harness.Release},
		{"status"},
		{"delete", "--yes"},
	} {
		requests = append(requests, user.MustRun(args...).Requests()...)
	}

	for _, rule := range rules {
		for _, resource := range rule.Resources {
			for _, verb := range rule.Verbs {
				// An apply that creates is logged as a patch. The Lease is read only when two runs meet, and renewed only in a long run.
				used := resource == "leases" && (verb == "get" || verb == "update") || slices.ContainsFunc(requests, func(r sandbox.Request) bool {
					return r.Resource == resource && (r.Verb == verb || verb == "create" && r.Code == 201)
				})
				if !used {
					t.Errorf("the role has %s on %s, which no run used", verb, resource)
				}
			}
		}
	}
}

func TestTheDocumentedRolesLeaveNoCheckUnknown(t *testing.T) {
	f := setup(t)
	checksQuota(f, "{pods: 100}")
	f.Claim("ml-models")
	f.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: auth}}`)
	f.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
	f.Stack(rbacStack+`
		models: {iris: {image: iris, version: v1, envFrom: [{secretRef: {name: auth}}, {configMapRef: {name: settings}}]}}`, f.Port())
	user := f.NewUser().Allow(f.Namespace, rbacRules(t, "mlplat-deploy")...)
	for _, found := range checksPass(t, f.As(user), "--dry-run").one("you may not create Pods").one("ResourceQuotas").one("Nodes").findings {
		if found.Severity != "unknown" {
			t.Errorf("a check that lacks rights gave %+v", found)
		}
	}

	user.Allow(f.Namespace, rbacRules(t, "mlplat-check")...).Allow("", rbacRules(t, "mlplat-check-cluster")...)
	checksPass(t, f.As(user), "--dry-run").are()
}

func TestRBACNamesEachMissingVerb(t *testing.T) {
	f := setup(t)
	lacking := func(rights ...string) harness.Runner {
		rules := rbacRules(t, "mlplat-deploy")
		for _, right := range rights {
			verb, resource, _ := strings.Cut(right, " ")
			rules = rbacWithout(rules, verb, resource)
		}
		return f.As(f.NewUser().Allow(f.Namespace, rules...)).Env("MLPLAT_SKIP_CHECK=admission,quota,references,capacity")
	}
	f.Stack(`apps: {web: {image: web}, api: {image: api}}`)
	checksRefuse(t, lacking("create services", "patch secrets", "update leases", "watch deployments")).
		are("error rbac", "error rbac", "error rbac", "error rbac").
		one("Service/api and Service/web: you may not create services in namespace "+f.Namespace).
		one("record", "patch secrets").one("lock", "update leases").one("waiting", "watch deployments.apps")

	noPrune := lacking("delete deployments")
	checksPass(t, noPrune).are()
	f.Stack(`apps: {web: {image: web}}`)
	checksRefuse(t, noPrune).are("error rbac").one("Deployment/api: you may not delete deployments.apps")
	noPrune.Run("delete", "--yes").Exits(3).Says("delete deployments.apps").WroteNothing()
}

func TestRBACOffersAWayWithoutARole(t *testing.T) {
	f := setup(t)
	editor := f.As(f.Editor()).Env("MLPLAT_SKIP_CHECK=capacity")
	f.Stack(`llms: {qwen: {model: Qwen/Qwen3-32B, prefill: {instances: 1}, decode: {instances: 1}}}`)
	checksRefuse(t, editor).are("error rbac").one("Role/", "RoleBinding/", "router.serviceAccount", "discovery")
	checksPass(t, editor, "--dry-run", "--set", "llms.qwen.router.discovery=static").are()
}

func TestAnAutoscalerThatTheUserCannotSeeKeepsItsCount(t *testing.T) {
	f := setup(t)
	user := f.As(f.NewUser().Allow(f.Namespace, rbacWithout(rbacRules(t, "mlplat-deploy"), "list", "horizontalpodautoscalers")...))
	f.Stack(`apps: {web: {image: "web:1"}}`)
	user.MustRun("deploy")
	f.Kubectl("autoscale", "deployment/web", "--max=5").Exits(0)
	user.MustRun("scale", "web=2", "--dry-run").Says("there may be one that undoes this count")
	f.Kubectl("patch", "deployment/web", "--field-manager=kube-controller-manager", "--subresource=scale", "--type=merge", "-p", `{"spec":{"replicas":3}}`).Exits(0)

	user.Run("deploy", "--set", "apps.web.image=web:2").Exits(3).Says("an autoscaler has set", "list horizontalpodautoscalers").Omits("has changed").WroteNothing()
	f.MustRun("deploy", "--set", "apps.web.image=web:2")
	expectReplicas(f, "web", 3)

	f.Kubectl("set", "image", "deployment/web", "web=web:hotfix").Exits(0)
	user.Run("deploy").Exits(3).Says("an autoscaler has set", `"kubectl-set" has changed`)
}

func TestAReplacementSaysWhichRightWouldAvoidItsGap(t *testing.T) {
	f := setup(t)
	mayGet := rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"replicasets"}, Verbs: []string{"get"}}
	user := f.As(f.NewUser().Allow(f.Namespace, append(rbacRules(t, "mlplat-deploy"), mayGet)...))
	f.Stack(`apps: {chat: {image: "chat:1"}}`)
	f.MustRun("deploy")
	f.Stack(`llms: {chat: {model: m, image: "engine:1"}}`)
	user.MustRun("deploy", "--dry-run").Says("you may not list ReplicaSets").Omits("leave its pods running")
}

func TestAnAdoptionThatCannotSeeTheServicesSaysSo(t *testing.T) {
	f := setup(t)
	mayGet := rbacv1.PolicyRule{APIGroups: []string{"", "apps"}, Resources: []string{"services", "deployments"}, Verbs: []string{"get"}}
	user := f.As(f.NewUser().Allow(f.Namespace, append(rbacWithout(rbacRules(t, "mlplat-deploy"), "list", "services"), mayGet)...))
	f.Kubectl("create", "deployment", "web", "--image=web:1").Exits(0)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	user.MustRun("deploy", "--adopt", "--dry-run").Says("you may not list Services")
}
