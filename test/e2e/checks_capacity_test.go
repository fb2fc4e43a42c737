package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

func checksGPUNode(gpus int64) simulator.Node {
	return simulator.Node{CPU: "64", Memory: "512Gi", Accelerators: map[string]int64{"nvidia.com/gpu": gpus}}
}

// checksHoldGPUs puts a pod of another namespace on a node, and returns that namespace.
func checksHoldGPUs(f *harness.Fixture, node string, gpus int) string {
	namespace := f.NewNamespace()
	f.Apply(`
		apiVersion: v1
		kind: Pod
		metadata: {name: training, namespace: %s}
		spec: {nodeName: %s, containers: [{name: main, image: training, resources: {limits: {nvidia.com/gpu: %d}}}]}`, namespace, node, gpus)
	return namespace
}

func TestCapacityPlacesWholePodsAndInstances(t *testing.T) {
	f := setup(t)
	f.Node(checksGPUNode(8))
	neighbour := checksHoldGPUs(f, f.Node(checksGPUNode(8)), 3)
	const stack = `
		defaults: {%s}
		llms: {qwen: {model: Qwen/Qwen3-32B, router: {discovery: static}, pods: 2, accelerators: %d%s}}`

	f.Stack(stack, f.OnOwnNodes(), 6, "")
	checksRefuse(t, f.Runner).are("error capacity").
		one("room for only 1 of 2 new pods", "nvidia.com/gpu is short", "would fit with 5 each", neighbour+" holds 3", "checks: {capacity: warning}")
	checksPass(t, f.Runner, "--dry-run", "--set", "checks.capacity=warning").are("warning capacity")
	checksPass(t, f.As(f.Editor()), "--dry-run").are("unknown capacity")
	checksPass(t, f.Runner, "--dry-run", "--set", `llms.qwen.podTemplate.spec.schedulerName=volcano`, "--skip-check", "scheduler").are("warning capacity")

	f.Stack(stack, f.OnOwnNodes(), 1, ", image: engine, acceleratorResource: example.com/tpu")
	checksRefuse(t, f.Runner).are("error capacity").one("no node has any example.com/tpu", "acceleratorResource")
	f.Stack(stack, f.OnOwnNodes(), 4, "")
	checksPass(t, f.Runner).are()
}

func TestCapacityReadsHAMisAnnotation(t *testing.T) {
	f := setup(t)
	node := checksGPUNode(10)
	node.Annotations = map[string]string{"hami.io/node-nvidia-register": "GPU-a,10,46068,100,NVIDIA-NVIDIA A40,0,true:"}
	f.Node(node)
	const stack = `
		defaults: {%s}
		apps: {embed: {image: embed, replicas: 2, resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpucores: 30, nvidia.com/gpumem: %d}}}}`

	f.Stack(stack, f.OnOwnNodes(), 3000)
	checksPass(t, f.Runner, "--dry-run").are("unknown capacity").one("HAMi")
	f.Stack(stack, f.OnOwnNodes(), 30000)
	checksRefuse(t, f.Runner).are("unknown capacity", "error capacity")
}

func TestCapacityRefusesOnlyWhenNoPlacementExists(t *testing.T) {
	f := setup(t)
	f.Node(checksGPUNode(7))
	f.Node(checksGPUNode(7))
	const stack = `
		defaults: {%s}
		apps:
		  large: {image: large, accelerators: %d, replicas: 2}
		  small: {image: small, accelerators: 2, replicas: %d}
		  bystander: {image: bystander}`

	// First fit puts both large pods on one node, and fails.
	f.Stack(stack, f.OnOwnNodes(), 3, 4)
	checksPass(t, f.Runner, "--dry-run").are()
	// Fourteen of fourteen cards, but each node strands one.
	f.Stack(stack, f.OnOwnNodes(), 4, 3)
	checksRefuse(t, f.Runner).are("error capacity").one("Deployment/large and Deployment/small: ", "not together", "split among the nodes")
	f.Stack(stack, f.OnOwnNodes(), 3, 5)
	checksRefuse(t, f.Runner).are("error capacity").one("they need 16, and their nodes have 14 free")
}

func TestCapacityHonoursSelectorsTaintsAndCordons(t *testing.T) {
	f := setup(t)
	f.Node(simulator.Node{Cordoned: true})
	f.Node(simulator.Node{Taints: []corev1.Taint{{Key: "reserved", Effect: corev1.TaintEffectNoSchedule}}})
	f.Stack(`apps: {web: {image: web, %s}}`, f.OnOwnNodes())
	checksRefuse(t, f.Runner).are("error capacity").one("no node can take the pods", "1 cordoned", "1 tainted reserved:NoSchedule", "without the label "+harness.PoolKey)

	f.Stack(`apps: {web: {image: web, nodeSelector: {%[1]s: %[2]s}, tolerations: [{key: %[1]s, operator: Exists}, {key: reserved, operator: Exists}]}}`, harness.PoolKey, f.Namespace)
	checksPass(t, f.Runner).are()
}

func TestCapacityOfAFullCluster(t *testing.T) {
	f := setup(t)
	node := f.Node(simulator.Node{CPU: "2"})
	const stack = `
		defaults: {%s, resources: {requests: {cpu: 1}}}
		apps: {%s: {image: "web:%d", replicas: 2}}`
	f.Stack(stack, f.OnOwnNodes(), "web", 1)
	checksPass(t, f.Runner).are()
	checkedRun(t, f.Runner, 3, "scale", harness.Release, "web=3").are("error capacity").one("no room for 1 new pod", "cpu is short: none is free").result.WroteNothing()

	f.Stack(stack, f.OnOwnNodes(), "web", 2)
	checksPass(t, f.Runner).are("warning downtime").one("maxSurge 0", "one pod short")
	checksWantSurge(f, "web", "0")

	// What is pruned makes room.
	f.Stack(stack, f.OnOwnNodes(), "front", 2)
	checksPass(t, f.Runner).are("warning downtime")

	f.Kubectl("cordon", node).Exits(0)
	checksPass(t, f.Runner, "--dry-run").are()
	checkedRun(t, f.Runner, 0, "scale", harness.Release, "front=1").are()
}

func TestCapacityHonoursAntiAffinity(t *testing.T) {
	f := setup(t)
	f.Node(simulator.Node{})
	f.Node(simulator.Node{})
	f.Stack(`
		apps:
		  web:
		    {image: "web:1", replicas: 2, %s, podTemplate: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		      {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app.kubernetes.io/instance: web}}}]}}}}}`, f.OnOwnNodes())
	checksRefuse(t, f.Runner, "--set", "apps.web.replicas=3").are("error capacity").one("anti-affinity")
	checksPass(t, f.Runner).are()
	checksRefuse(t, f.Runner, "--set", "apps.web.replicas=3").are("error capacity").one("anti-affinity")
	checksPass(t, f.Runner, "--set", "apps.web.image=web:2").are("warning downtime").one("maxSurge 0")

	f.Node(simulator.Node{})
	checksPass(t, f.Runner, "--set", "apps.web.image=web:3").are()
	checksWantSurge(f, "web", "25%")
}

func TestCapacityCountsHostPorts(t *testing.T) {
	f := setup(t)
	f.Node(simulator.Node{})
	f.Stack(`apps: {web: {image: web, %s, podTemplate: {spec: {hostNetwork: true}}}}`, f.OnOwnNodes())
	checksRefuse(t, f.Runner, "--set", "apps.web.replicas=2").are("error capacity").one("host port 8080 is free on too few nodes")
	checksPass(t, f.Runner, "--dry-run").are()
}
