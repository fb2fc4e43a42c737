package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

func TestReferencesToSecretsConfigMapsAndClaims(t *testing.T) {
	f := setup(t)
	f.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: auth}, stringData: {token: marker-of-a-secret}}`)
	const stack = `
		models: {iris: {image: iris, version: v1}}
		apps:
		  web:
		    image: web
		    env: {TOKEN: {secret: auth, key: %s}, EXTRA: {secret: absent, key: extra, optional: true}}
		    mounts: [{configMap: settings, mountPath: /settings}]
		  api: {image: api, envFrom: [{configMapRef: {name: settings}}]}`
	f.Stack(stack, "tokn")
	checksRefuse(t, f.Runner).are("error references", "error references", "error references").
		one("Deployment/api and Deployment/web", "ConfigMap settings does not exist").
		one(`Secret auth has no key "tokn"`, `did you mean "token"?`).
		one("models.iris", "PersistentVolumeClaim ml-models does not exist").
		result.Omits("marker-of-a-secret")

	f.Stack(stack, "token")
	f.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
	f.Claim("ml-models")
	checksPass(t, f.Runner).are()
}

func TestReferencesNeverBlockAnEmergencyFix(t *testing.T) {
	f := setup(t)
	f.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: auth}, stringData: {token: x}}`)
	f.Stack(`apps: {web: {image: web, replicas: 2, env: {TOKEN: {secret: auth, key: token}}}, api: {image: "api:1"}}`)
	checksPass(t, f.Runner).are()
	f.Kubectl("delete", "secret", "auth").Exits(0)

	checksPass(t, f.Runner, "--dry-run", "--set", "apps.api.image=api:2").are("warning references")
	checksRefuse(t, f.Runner, "--set", "apps.web.replicas=3").are("error references")
	checkedRun(t, f.Runner, 0, "scale", harness.Release, "web=1").are("warning references")
}

// An editor may not read classes, but the dry run of a pod looks them up.
func TestReferencesToAccountsAndClasses(t *testing.T) {
	f := setup(t)
	class := f.UniqueName("class")
	editor := f.As(f.Editor()).Env("MLPLAT_SKIP_CHECK=capacity")
	f.Stack(`
		apps:
		  web:
		    image: web
		    serviceAccount: robot
		    imagePullSecrets: [registry]
		    podTemplate: {spec: {priorityClassName: %[1]s, runtimeClassName: %[1]s}}`, class)
	checksRefuse(t, editor).are("error references", "error references", "error references", "warning references").
		one("ServiceAccount robot").one("PriorityClass " + class).one("RuntimeClass " + class).one("image pull Secret registry")

	f.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}`)
	f.Apply(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: 0}`, class)
	f.Apply(`{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: %s}, handler: runc}`, class)
	f.Eventually(func() error {
		// The server finds priority classes in a cache.
		return checksErrorOf(f.Kubectl("run", "probe", "--image=probe", "--dry-run=server", "--overrides", `{"spec":{"priorityClassName":"`+class+`"}}`))
	})
	checksPass(t, editor).are("warning references")
}

func TestReferencesToWhatThePlanCreates(t *testing.T) {
	f := setup(t)
	f.Stack(`llms: {qwen: {model: Qwen/Qwen3-32B, prefill: {instances: 1}, decode: {instances: 1}}}`)
	checksPass(t, f.Runner, "--dry-run").are()
}

func TestReferencesToStorageClasses(t *testing.T) {
	f := setup(t)
	class := f.UniqueName("class")
	f.Stack(`kafka: {events: {brokers: 1, quorum: 1, storage: {class: %s}}}`, class)
	checksRefuse(t, f.Runner).are("error references").one("StorageClass " + class + " does not exist")
	checksPass(t, f.As(f.Editor()), "--dry-run").are("unknown references", "unknown capacity")

	// Volumes that were made by hand need no StorageClass object.
	for range 2 {
		f.Apply(`
			apiVersion: v1
			kind: PersistentVolume
			metadata: {name: %s}
			spec: {storageClassName: %s, accessModes: [ReadWriteOnce], capacity: {storage: 1Ti}, hostPath: {path: /data}}`, f.UniqueName("volume"), class)
	}
	checksPass(t, f.Runner, "--dry-run").are()
}

func TestReferencesToASingleNodeVolume(t *testing.T) {
	f := setup(t)
	f.Node(checksGPUNode(8))
	f.Node(checksGPUNode(8))
	// The claim stays unbound, so that the kind of the sandbox's volumes plays no part.
	f.Apply(`
		apiVersion: v1
		kind: PersistentVolumeClaim
		metadata: {name: ml-models}
		spec: {accessModes: [ReadWriteOnce], volumeName: %s, resources: {requests: {storage: 1Gi}}}`, f.UniqueName("volume"))
	const stack = `models: {iris: {image: iris, version: v1, replicas: %d, accelerators: %d, %s}}`

	f.Stack(stack, 2, 8, f.OnOwnNodes())
	checksRefuse(t, f.Runner).are("error references").one("ReadWriteOnce", "cannot all run on one node")
	f.Stack(stack, 2, 4, f.OnOwnNodes())
	checksPass(t, f.Runner, "--dry-run").are("warning references").one("only if they land on one node")
	f.Stack(stack, 1, 8, f.OnOwnNodes())
	checksPass(t, f.Runner, "--dry-run").are()

	// Older clusters lack this access mode, so the proxy gives it to the claim.
	singlePod := f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/persistentvolumeclaims") {
			cluster.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "PersistentVolumeClaimList",
			"items": [{"metadata": {"name": "ml-models"}, "spec": {"accessModes": ["ReadWriteOncePod"]}}]}`)
	})
	checksPass(t, singlePod, "--dry-run").are()
	f.Stack(stack, 2, 4, f.OnOwnNodes())
	checksRefuse(t, singlePod).are("error references").one("ReadWriteOncePod", "2 pods")
}
