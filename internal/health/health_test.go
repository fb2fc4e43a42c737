package health

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// parse makes a workload named web at generation 2.
func parse(t *testing.T, kind, body string) *unstructured.Unstructured {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte("apiVersion: apps/v1\nkind: " + kind +
		"\nmetadata: {name: web, uid: web, generation: 2, resourceVersion: '20'}\n" + body))
	if err != nil {
		t.Fatal(err)
	}
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(text); err != nil {
		t.Fatal(err)
	}
	return object
}

func bundleOf(workload *unstructured.Unstructured) *bundle.Bundle {
	return &bundle.Bundle{
		Release: "shop", Namespace: "team",
		Components: []bundle.Component{{Name: "web", Kind: "app"}},
		Objects:    []bundle.Object{{Manifest: workload, Component: "web"}},
	}
}

func viewOf(workload *unstructured.Unstructured) *view {
	return newView(bundleOf(workload), LiveOf(workload))
}

func ownedBy(name string, owner types.UID) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, UID: types.UID(name), OwnerReferences: []metav1.OwnerReference{{UID: owner, Controller: new(true)}}}
}

func podWith(name string, owner types.UID, container corev1.ContainerStatus) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: ownedBy(name, owner), Status: corev1.PodStatus{
		Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{container},
	}}
}

func waiting(reason, message string) corev1.ContainerStatus {
	return corev1.ContainerStatus{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}}
}

func crashed(reason string, code, restarts int32) corev1.ContainerStatus {
	container := waiting("CrashLoopBackOff", "back-off 10s")
	container.RestartCount = restarts
	container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: reason, ExitCode: code, Message: "password=hunter2"}
	return container
}

func add(t *testing.T, store interface{ Add(any) error }, object any) {
	t.Helper()
	if err := store.Add(object); err != nil {
		t.Fatal(err)
	}
}

const finished = `conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]`

func TestSummarize(t *testing.T) {
	const roles = "spec: {replicas: 1, template: {roles: [{replicas: 2, spec: {replicas: 3}}, {replicas: 0, spec: {replicas: 1}}]}}\n"
	tests := []struct {
		name, kind, body string
		phase            Phase
		ready, desired   int32
	}{
		{"finished", "Deployment", "spec: {replicas: 1}\nstatus: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, " + finished + "}", Ready, 1, 1},
		{"status of the last generation", "Deployment", "spec: {replicas: 1}\nstatus: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, " + finished + "}", Deploying, 1, 1},
		{"only the old pod is ready", "Deployment", "spec: {replicas: 1}\nstatus: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}", Deploying, 1, 1},
		{"lost a pod", "Deployment", "spec: {replicas: 2}\nstatus: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 1, " + finished + "}", Degraded, 1, 2},
		{"past its deadline", "Deployment", "spec: {replicas: 1}\nstatus: {observedGeneration: 2, conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}", Failed, 0, 1},
		{"scaled to zero", "StatefulSet", "spec: {replicas: 0}\nstatus: {observedGeneration: 2}", Ready, 0, 0},
		{"on delete, not ready", "StatefulSet", "spec: {replicas: 1, updateStrategy: {type: OnDelete}}\nstatus: {observedGeneration: 2}", Deploying, 0, 1},
		{"set without a status", "InferServiceSet", roles, Deploying, 0, 6},
		{"ready set", "InferServiceSet", roles + "status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True'}]}", Ready, 6, 6},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := viewOf(parse(t, tt.kind, tt.body)).components()[0]
			if got.Phase != tt.phase || got.Ready != tt.ready || got.Desired != tt.desired || (got.Message == "") != (tt.phase == Ready) {
				t.Errorf("got %+v, want %s %d/%d", got, tt.phase, tt.ready, tt.desired)
			}
		})
	}
}

func TestDiagnose(t *testing.T) {
	restarted := crashed("Error", 1, 9)
	restarted.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	creating := waiting("ContainerCreating", "")
	tests := []struct {
		name           string
		container      corev1.ContainerStatus
		event, message string
		peers          bool
		want           string
		permanent      bool
	}{
		{name: "no such image", container: waiting("ImagePullBackOff", "ErrImagePull: x:1: not found"), want: "ImagePullBackOff: ErrImagePull: x:1: not found", permanent: true},
		{name: "busy registry", container: waiting("ImagePullBackOff", "ErrImagePull: 429 Too Many Requests"), want: "429"},
		{name: "answer in an event", container: waiting("ImagePullBackOff", "Back-off pulling image"), event: "Failed", message: "Failed to pull image: i/o timeout", want: "i/o timeout"},
		{name: "first crash", container: crashed("Error", 1, 1), want: "CrashLoopBackOff: container main exited with code 1"},
		{name: "crash loop", container: crashed("Error", 1, 3), want: "restarts: 3", permanent: true},
		{name: "waiting for peers", container: crashed("Error", 1, 3), peers: true, want: "restarts: 3"},
		{name: "crash loop among peers", container: crashed("Error", 1, 5), peers: true, want: "restarts: 5", permanent: true},
		{name: "stepping down for a peer", container: crashed("Completed", 0, 9), peers: true, want: "code 0"},
		{name: "running again", container: restarted, want: "restarts: 9"},
		{name: "out of memory", container: crashed("OOMKilled", 137, 1), peers: true, want: "OOMKilled", permanent: true},
		{name: "Secret in env", container: waiting("CreateContainerConfigError", `secret "a" not found`), want: `secret "a" not found`, permanent: true},
		{name: "Secret in a volume", container: creating, event: "FailedMount", message: `secret "a" not found`, want: "FailedMount", permanent: true},
		{name: "slow volume", container: creating, event: "FailedMount", message: "timed out waiting for the condition", want: "FailedMount"},
		{name: "HTTP probe", container: creating, event: "Unhealthy", message: "Readiness probe failed: HTTP probe failed with statuscode: 503", want: "503"},
		{name: "startup probe", container: creating, event: "Unhealthy", message: "Startup probe failed: dial tcp 10.0.0.1:80", want: "starting: waiting for its startup probe: dial tcp"},
		{name: "command probe", container: creating, event: "Unhealthy", message: "Readiness probe failed: hunter2", want: "Readiness probe failed"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			v, pod := newView(&bundle.Bundle{}, LiveOf()), podWith("p", "", tt.container)
			if tt.event != "" {
				add(t, v.events, &corev1.Event{InvolvedObject: corev1.ObjectReference{UID: pod.UID}, Reason: tt.event, Message: tt.message})
			}
			got, _ := v.diagnose(pod, tt.peers)
			if text := got.String(); !strings.Contains(text, tt.want) || strings.Contains(text, "hunter2") || got.permanent != tt.permanent {
				t.Errorf("got %q (permanent: %t), want %q (%t)", text, got.permanent, tt.want, tt.permanent)
			}
		})
	}
}

func TestAnUnboundClaimIsAFaultOnlyWithAWarning(t *testing.T) {
	v, pod := newView(&bundle.Bundle{}, LiveOf()), &corev1.Pod{ObjectMeta: ownedBy("p", "")}
	pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	pod.Status.Conditions = []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable",
		Message: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found",
	}}
	if got, _ := v.diagnose(pod, false); got.reason != "waiting for its volume" {
		t.Errorf("while provisioning: %s", got)
	}
	add(t, v.events, &corev1.Event{InvolvedObject: corev1.ObjectReference{Kind: "PersistentVolumeClaim", Name: "data"}, Reason: "ProvisioningFailed", Message: "no space"})
	if got, _ := v.diagnose(pod, false); got.reason != "Unschedulable" || !strings.HasSuffix(got.detail, "Claims. Claim data: ProvisioningFailed: no space") {
		t.Errorf("after a warning: %s", got)
	}
}

func TestOnlyCurrentPodsOfADeploymentAreFatal(t *testing.T) {
	workload := parse(t, "Deployment", "spec: {template: {spec: {containers: [{image: new}]}}}\nstatus: {observedGeneration: 2}")
	v, refs := viewOf(workload), []bundle.Ref{bundle.RefOf(workload)}
	for _, image := range []string{"old", "new"} {
		replicaSet := &appsv1.ReplicaSet{ObjectMeta: ownedBy(image, "web")}
		replicaSet.Spec.Template.Labels = map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: image}
		replicaSet.Spec.Template.Spec.Containers = []corev1.Container{{Image: image}}
		add(t, v.replicaSets, replicaSet)
	}
	leaving := podWith("leaving", "new", crashed("Error", 1, 9))
	leaving.DeletionTimestamp = &metav1.Time{}
	add(t, v.pods, leaving)
	add(t, v.pods, podWith("outdated", "old", crashed("Error", 1, 9)))
	add(t, v.pods, podWith("current", "new", crashed("Error", 1, 9)))
	if got := v.fatalCauses(refs, 0); len(got) != 1 || got[0].subject != "pod current" {
		t.Errorf("fatal causes = %v, want only the current pod's", got)
	}
}

func TestStatefulSetPods(t *testing.T) {
	workload := parse(t, "StatefulSet", "spec: {replicas: 3}\nstatus: {observedGeneration: 2, updateRevision: new}")
	v, refs := viewOf(workload), []bundle.Ref{bundle.RefOf(workload)}
	addBroken := func(name, revision string) {
		pod := podWith(name, "web", waiting("InvalidImageName", ""))
		pod.Labels = map[string]string{appsv1.StatefulSetRevisionLabel: revision}
		add(t, v.pods, pod)
	}

	addBroken("web-0", "old")
	if got := v.fatalCauses(refs, 0); len(got) != 0 {
		t.Errorf("a pod of the old revision is fatal: %v", got)
	}
	if got := v.components()[0].Message; !strings.Contains(got, "InvalidImageName") || !strings.HasSuffix(got, "kubectl delete pod -n team web-0") {
		t.Errorf("message = %q, want the reason and the command that clears it", got)
	}
	addBroken("web-1", "new")
	if majority, all := v.fatalCauses(refs, 2), v.fatalCauses(refs, 0); len(majority) != 0 || len(all) != 1 {
		t.Errorf("one broken pod of three: fatal for a majority %v, for all %v", majority, all)
	}
	addBroken("web-2", "new")
	if got := v.fatalCauses(refs, 2); len(got) != 2 {
		t.Errorf("two broken pods of three leave no majority, but fatal causes = %v", got)
	}
}

func TestScalingOutIsNotDegraded(t *testing.T) {
	changed := time.Unix(1e9, 0)
	for created, want := range map[time.Duration]Phase{time.Second: Deploying, time.Hour: Degraded} {
		workload := parse(t, "StatefulSet", "spec: {replicas: 2}\nstatus: {observedGeneration: 2, readyReplicas: 1}")
		workload.SetManagedFields([]metav1.ManagedFieldsEntry{{Time: &metav1.Time{Time: changed}}})
		old, young := podWith("web-0", "web", corev1.ContainerStatus{}), podWith("web-1", "web", waiting("ContainerCreating", ""))
		old.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(changed.Add(-time.Hour))}}
		young.CreationTimestamp = metav1.NewTime(changed.Add(created))
		v := viewOf(workload)
		add(t, v.pods, old)
		add(t, v.pods, young)
		if got := v.components()[0].Phase; got != want {
			t.Errorf("an unready pod made %s after the change: %s, want %s", created, got, want)
		}
	}
}

func TestALaggingWatchDoesNotUndoAWrite(t *testing.T) {
	written := parse(t, "StatefulSet", "spec: {replicas: 0}\nstatus: {observedGeneration: 1}")
	written.SetLabels(map[string]string{bundle.LabelManagedBy: bundle.Manager, bundle.LabelPartOf: "shop"})
	before := written.DeepCopy()
	before.SetGeneration(1)
	before.SetResourceVersion("9")

	tracker := NewTracker(t.Context(), nil, bundleOf(written), LiveOf(before), nil)
	if err := tracker.Await(t.Context(), []bundle.Ref{bundle.RefOf(before)}, 0); err != nil {
		t.Fatalf("a ready workload needs no client: %v", err)
	}
	tracker.Wrote(written)
	store := workloadStore{tracker, "StatefulSet"}
	add(t, store, before)
	for _, list := range []struct {
		resourceVersion string
		want            Phase
	}{{"10", Deploying}, {"21", Failed}} {
		if err := store.Replace(nil, list.resourceVersion); err != nil {
			t.Fatal(err)
		}
		if got := tracker.Components()[0]; got.Phase != list.want {
			t.Errorf("after an empty list at %s: %+v, want %s", list.resourceVersion, got, list.want)
		}
	}
}

func TestACauseMustLastThroughItsGrace(t *testing.T) {
	causes, start := []fatalCause{{cause: cause{subject: "pod p", grace: settleTime}}}, time.Now()
	clock := causeClock{}
	for i, step := range []struct {
		causes []fatalCause
		due    int
	}{{causes, 0}, {nil, 0}, {causes, 0}, {causes, 1}} {
		if due, _ := clock.due(step.causes, start.Add(time.Duration(i)*settleTime)); len(due) != step.due {
			t.Errorf("step %d: %d causes are due, want %d", i, len(due), step.due)
		}
	}
}
