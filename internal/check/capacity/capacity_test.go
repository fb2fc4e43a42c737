package capacity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

const gpu corev1.ResourceName = "nvidia.com/gpu"

// world is a cluster and a plan in plain numbers, so that the exhaustive search shares nothing with the check.
type world struct {
	nodes []worldNode
	apps  []worldApp
}

type worldNode struct {
	cpu, gpus, pods   int
	zone              string
	tainted, cordoned bool
	// foreignGPUs is what a pod of another namespace holds, if not zero.
	foreignGPUs int
}

type worldApp struct {
	cpu, gpus, replicas int
	zone                string
	tolerant, restarts  bool
	// apart keeps its pods on different nodes.
	apart bool
	// running has the node of each pod that it has now.
	running []int
}

// fits tries every node for every new pod.
func (w world) fits() bool {
	type pod struct{ app, node int }
	var placed []pod
	var waiting []int
	for a, app := range w.apps {
		count := app.replicas
		if !app.restarts {
			for _, node := range app.running[:min(len(app.running), count)] {
				placed, count = append(placed, pod{a, node}), count-1
			}
		}
		waiting = append(waiting, slices.Repeat([]int{a}, count)...)
	}
	takes := func(n, a int) bool {
		node, app := w.nodes[n], w.apps[a]
		cpu, gpus, pods := app.cpu, app.gpus+node.foreignGPUs, 1+min(node.foreignGPUs, 1)
		for _, p := range placed {
			if p.node == n && p.app == a && app.apart {
				return false
			}
			if p.node == n {
				cpu, gpus, pods = cpu+w.apps[p.app].cpu, gpus+w.apps[p.app].gpus, pods+1
			}
		}
		return (app.cpu == 0 || cpu <= node.cpu) && (app.gpus == 0 || gpus <= node.gpus) && pods <= node.pods &&
			!node.cordoned && (!node.tainted || app.tolerant) && (app.zone == "" || app.zone == node.zone)
	}
	var place func(waiting []int) bool
	place = func(waiting []int) bool {
		if len(waiting) == 0 {
			return true
		}
		for n := range w.nodes {
			if takes(n, waiting[0]) {
				placed = append(placed, pod{waiting[0], n})
				if place(waiting[1:]) {
					return true
				}
				placed = placed[:len(placed)-1]
			}
		}
		return false
	}
	return place(waiting)
}

func (app worldApp) template(name string) corev1.PodTemplateSpec {
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}}}
	spec := &template.Spec
	spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
		corev1.ResourceCPU: *resource.NewQuantity(int64(app.cpu), resource.DecimalSI),
		gpu:                *resource.NewQuantity(int64(app.gpus), resource.DecimalSI),
	}}}}
	if app.zone != "" {
		spec.NodeSelector = map[string]string{"zone": app.zone}
	}
	if app.tolerant {
		spec.Tolerations = []corev1.Toleration{{Key: "reserved", Operator: corev1.TolerationOpExists}}
	}
	if app.apart {
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
			{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: template.Labels}},
		}}}
	}
	return template
}

// judge runs the check on the world, with each app as a workload of this kind.
func (w world) judge(kind string, foreignPodsPerNode int) *check.Report {
	nodes := make([]stats.Node, len(w.nodes))
	for n, node := range w.nodes {
		name := fmt.Sprint("node-", n)
		nodes[n] = stats.Node{
			Name: name, Cordoned: node.cordoned, Labels: map[string]string{corev1.LabelHostname: name, "zone": node.zone},
			Allocatable: stats.Resources{corev1.ResourceCPU: int64(node.cpu) * 1000, gpu: int64(node.gpus), corev1.ResourcePods: int64(node.pods)},
		}
		if node.tainted {
			nodes[n].Taints = []corev1.Taint{{Key: "reserved", Effect: corev1.TaintEffectNoSchedule}}
		}
	}
	var demands []*demand
	var pods []corev1.Pod
	for a, app := range w.apps {
		name, manifest := fmt.Sprint("app", a), &unstructured.Unstructured{}
		manifest.SetKind(kind)
		template := app.template(name)
		demands = append(demands, &demand{pod: &corev1.Pod{Spec: template.Spec}, Workload: &check.Workload{
			PodSet:       kinds.PodSet{ID: kinds.PodSetID{Workload: bundle.Ref{Kind: kind, Name: name}}, Replicas: app.replicas, Template: template, StartsFirst: kind == "Deployment"},
			Change:       &plan.Change{Object: bundle.Object{Manifest: manifest, Component: name}, Action: plan.Updated},
			LiveReplicas: len(app.running), Restarts: app.restarts, Heavier: true,
		}})
		for i, node := range app.running {
			pod := corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
			pod.Name, pod.Spec.NodeName = fmt.Sprint(name, "-", i), nodes[node].Name
			pod.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: name, Controller: new(true)}}
			pods = append(pods, pod)
		}
	}

	c := newCluster("team", nodes, demands)
	for n, node := range w.nodes {
		if node.foreignGPUs > 0 {
			c.occupy(stats.Pod{Namespace: "other", Node: nodes[n].Name, Footprint: stats.Footprint{Requests: stats.Resources{gpu: int64(node.foreignGPUs)}}})
		}
		for range foreignPodsPerNode {
			c.occupy(stats.Pod{Namespace: "other", Node: nodes[n].Name})
		}
	}
	c.settle(pods)
	r := &check.Report{}
	c.judge(r)
	return r
}

func randomWorld(random *rand.Rand) world {
	var w world
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	zone := func() string { return []string{"a", "b"}[random.IntN(2)] }
	for range 2 + random.IntN(3) {
		w.nodes = append(w.nodes, worldNode{
			cpu: 4 + random.IntN(8), gpus: 3 + random.IntN(6), pods: 3 + random.IntN(4), zone: zone(),
			tainted: oneIn(5), cordoned: oneIn(8), foreignGPUs: max(0, random.IntN(6)-2),
		})
	}
	for range 1 + random.IntN(4) {
		app := worldApp{cpu: random.IntN(5), gpus: random.IntN(5), replicas: random.IntN(4), tolerant: oneIn(2), apart: oneIn(4)}
		if oneIn(4) {
			app.zone = zone()
		}
		if oneIn(2) {
			app.running, app.restarts = random.Perm(len(w.nodes))[:1+random.IntN(2)], oneIn(2)
		}
		w.apps = append(w.apps, app)
	}
	return w
}

func TestCapacityAgreesWithAnExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 9))
	verdicts := map[bool]int{}
	for range 10_000 {
		w := randomWorld(random)
		want := w.fits()
		verdicts[want]++
		findings := w.judge("StatefulSet", 0).Findings()
		if want && len(findings) > 0 || !want && finding.Errors(findings) == 0 {
			t.Fatalf("a placement exists: %t, but the findings are %+v\nfor %+v", want, findings, w)
		}
		// Which pods a Deployment loses is open, so it may be refused less often, but never more.
		if findings := w.judge("Deployment", 0).Findings(); want && finding.Errors(findings) > 0 {
			t.Fatalf("a placement exists, but Deployments got %+v\nfor %+v", findings, w)
		}
	}
	if verdicts[true] < 2000 || verdicts[false] < 2000 {
		t.Errorf("the worlds are too one-sided to test both verdicts: %v", verdicts)
	}
}

// BenchmarkCapacity judges 100 apps on 5,000 nodes with 150,000 pods. Reading those is the stats package's benchmark.
func BenchmarkCapacity(b *testing.B) {
	large := func(freeNodes int, app func(a int) worldApp) world {
		var w world
		for n := range 5000 {
			node := worldNode{cpu: 200, gpus: 8, pods: 110, zone: fmt.Sprint(n % 2), foreignGPUs: 8}
			if n >= 5000-freeNodes {
				node.foreignGPUs = 0
			}
			w.nodes = append(w.nodes, node)
		}
		for a := range 100 {
			w.apps = append(w.apps, app(a))
		}
		return w
	}
	different := func(a int) worldApp { return worldApp{cpu: 1 + a, gpus: 8, replicas: 2} }
	worlds := map[string]world{
		"fits":           large(200, different),
		"one node short": large(199, different),
		"nothing fits":   large(0, different),
	}
	for name, w := range worlds {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.judge("Deployment", 30)
			}
		})
	}
}
