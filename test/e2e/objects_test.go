package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// chartOutput is shaped like the output of helm template. It takes a password and a node port.
const chartOutput = `
	---
	# Source: store/templates/empty.yaml
	---
	# Source: store/templates/secret.yaml
	apiVersion: v1
	kind: Secret
	metadata: {name: store, annotations: }
	stringData: {password: %s}
	---
	apiVersion: v1
	kind: Service
	metadata: {name: store, labels: {app.kubernetes.io/managed-by: Helm}}
	spec: {type: NodePort, selector: {app: store}, ports: [{name: sql, port: 5432, nodePort: %d}]}
	---
	apiVersion: apps/v1
	kind: Deployment
	metadata: {name: store}
	spec:
	  selector: {matchLabels: {app: store}}
	  template:
	    metadata: {labels: {app: store}}
	    spec:
	      containers: [{name: store, image: store, envFrom: [{secretRef: {name: store}}]}]
	---
	apiVersion: autoscaling/v1
	kind: HorizontalPodAutoscaler
	metadata: {name: store}
	spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: store}}
	---
	apiVersion: v1
	kind: List
	items:
	- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: closed}, spec: {podSelector: {}}}
	- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}
	---
	apiVersion: v1
	kind: Pod
	metadata: {name: store-test, annotations: {helm.sh/hook: test}}
	spec: {containers: [{name: test, image: test}]}`

func TestObjectsAreMembersOfTheRelease(t *testing.T) {
	f := setup(t)
	editor, port := f.As(f.Editor()), f.Port()
	f.Hold(port)
	const withChart = `
		apps: {web: {image: web, needs: [store]}}
		objects: [{from: chart}]`
	f.Stack(withChart)
	f.Write("chart/store.yaml", harness.YAML(chartOutput, "first-password", port))
	hidden := formsOf("first-password", "second-password")

	editor.Run("deploy").Exits(3).Says("store.yaml:13", fmt.Sprintf("node port %d is held", port)).WroteNothing()
	editor.MustRun("deploy", "--dry-run", "--on-conflict=auto").Says("wait for deployment/store to be ready")
	installed := editor.MustRun("deploy", "--on-conflict=auto").Says("Helm hook for test", "networkpolicy/closed created").Omits(hidden...)
	for _, request := range installed.Requests() {
		if strings.HasSuffix(request.URI, "/apis") {
			t.Errorf("the run asked for every API group: %v", request)
		}
	}
	remapped := f.Service("store").Spec.Ports[0].NodePort
	if remapped == port || f.Deployment("store").Status.ReadyReplicas != 1 {
		t.Errorf("node port %d, status %+v", remapped, f.Deployment("store").Status)
	}
	editor.MustRun("deploy").WroteNothing()
	editor.MustRun("status").Says("store."+f.Namespace+".svc:5432", fmt.Sprint(remapped)).Omits("Drift", "Newer defaults")
	f.Kubectl("delete", "networkpolicy/closed").Exits(0)
	editor.MustRun("status").Says("objects: NetworkPolicy/closed is missing")
	editor.MustRun("deploy").Says("networkpolicy/closed created")
	editor.MustRun("logs", "store").Says("[store-")

	f.Write("chart/store.yaml", harness.YAML(chartOutput, "second-password", port))
	editor.Run("diff").Exits(1).Says("password: '*** (after)'").Omits(hidden...)
	editor.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/secrets/store") {
			harness.Refuse(w, http.StatusForbidden, "policy: first-password may not become second-password")
			return
		}
		cluster.ServeHTTP(w, r)
	}).Run("deploy").Exits(3).Says("policy: [redacted]").Omits(hidden...)

	f.Stack(`apps: {web: {image: web}}`)
	editor.MustRun("deploy").Says("networkpolicy/closed deleted", "secret/store deleted", "deployment/store deleted", "These are kept", "persistentvolumeclaim/data")
	f.Kubectl("get", "networkpolicy/closed").Exits(1)
	editor.MustRun("rollback").Says("networkpolicy/closed created", "persistentvolumeclaim/data unchanged")
	if password := secretValue(f, "store", "password"); password != "first-password" {
		t.Errorf("password = %q after the rollback", password)
	}
}

func TestObjectsWithTheirOwnDefinitions(t *testing.T) {
	f := setup(t)
	group := f.UniqueName("group") + ".example.com"
	definition := func(kind, scope string) string {
		plural := strings.ToLower(kind) + "s"
		t.Cleanup(func() { f.Kubectl("delete", "crd", plural+"."+group, "--wait=false") })
		return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.%s}, spec: {
			  group: %[2]s, scope: %s, names: {kind: %s, plural: %[1]s},
			  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
			plural, group, scope, kind)
	}
	const resources = `
		apps: {web: {image: web}}
		objects:
		- {apiVersion: %[1]s/v1, kind: Service, metadata: {name: web}, spec: {size: 1}}
		- {apiVersion: %[1]s/v1, kind: Region, metadata: {name: north}}`
	f.Stack(resources, group)
	f.Run("deploy").Exits(3).Says("mlplat.yaml:5", "does not serve the kind Service in "+group+"/v1").WroteNothing()

	f.Stack(resources+"\n- %[2]s\n- %[3]s", group, definition("Service", "Namespaced"), definition("Region", "Cluster"))
	f.MustRun("deploy").Says("service/web created", "service."+group+"/web created", "region."+group+"/north created")
	f.MustRun("deploy").WroteNothing()
	f.Run("diff", "--set", "objects[0].spec.size=2").Exits(1).Says("-  size: 1", "+  size: 2")
	f.Run("deploy", "-n", f.NewNamespace()).Exits(3).Says("owned by release shop in namespace " + f.Namespace).WroteNothing()

	f.MustRun("delete", "--yes").Says("service."+group+"/web deleted", "region."+group+"/north deleted", "These are kept")
	f.Kubectl("get", "crd", "services."+group).Exits(0)
}

func TestPodsOfObjectsAreCountedAndAwaited(t *testing.T) {
	f := setup(t)
	f.Node(simulator.Node{})
	f.Node(simulator.Node{})
	const pods = `
		objects:
		- {apiVersion: v1, kind: Pod, metadata: {name: shell}, spec: {containers: [{name: shell, image: shell, args: [%s]}]}}
		- apiVersion: apps/v1
		  kind: DaemonSet
		  metadata: {name: agent}
		  spec:
		    selector: {matchLabels: {app: agent}}
		    template:
		      metadata: {labels: {app: agent}}
		      spec: {%s, containers: [{name: agent, image: agent, args: [%[1]s], resources: {requests: {cpu: %[3]s}}}]}`
	f.Stack(pods, "one", f.OnOwnNodes(), "5000")
	f.Run("deploy").Exits(3).Says("[capacity] DaemonSet/agent").WroteNothing()

	f.Stack(pods, "one", f.OnOwnNodes(), "10m")
	f.MustRun("deploy").Says("2/2", "1/1")
	f.MustRun("deploy").WroteNothing()
	f.Stack(pods, "two", f.OnOwnNodes(), "10m")
	f.MustRun("deploy").Says("pod/shell updated (replaced", "daemonset/agent updated (restarts its pods)")
	for _, pod := range f.Pods("") {
		if args := pod.Spec.Containers[0].Args; args[0] != "two" {
			t.Errorf("pod %s still has %v", pod.Name, args)
		}
	}
	f.MustRun("delete", "--yes")
	if left := f.AllPods(""); len(left) > 0 {
		t.Errorf("%d pods are left", len(left))
	}
}

func TestStartReturnsThePodsOfAManifestWithoutACount(t *testing.T) {
	f := setup(t)
	f.Stack(`
		objects:
		- apiVersion: apps/v1
		  kind: Deployment
		  metadata: {name: store}
		  spec:
		    selector: {matchLabels: {app: store}}
		    template: {metadata: {labels: {app: store}}, spec: {containers: [{name: store, image: store}]}}`)
	f.MustRun("deploy")
	f.Run("scale", harness.Release, "store=2").Exits(2).Says("Deployment/store under objects")

	for _, starting := range [][]string{{"start", harness.Release}, {"deploy"}} {
		f.MustRun("stop", harness.Release)
		expectReplicas(f, "store", 0)
		f.MustRun(starting...)
		expectReplicas(f, "store", 1)
		f.MustRun("deploy").WroteNothing()
	}
}

func TestWhatIsSomebodyElsesCanBeLeftOutOfTheFile(t *testing.T) {
	f := setup(t)
	f.Apply("{apiVersion: v1, kind: Secret, metadata: {name: hf}, stringData: {token: theirs}}")
	f.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}")
	f.Apply("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: weights}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}")
	f.Stack(`
		secrets: {hf: {token: {generate: true}}}
		claims: {weights: {}}
		objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}]`)
	f.Run("deploy").Exits(3).Says("take it out of secrets", "take it out of claims", "take it out of objects").WroteNothing()
}
