package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// jobID is empty for a Job that does not exist.
func jobID(f *harness.Fixture, name string) types.UID {
	f.T.Helper()
	job, err := f.Client.BatchV1().Jobs(f.Namespace).Get(f.T.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return ""
	}
	f.Check(err)
	return job.UID
}

// podOfNewJob waits for a Job other than old, and returns its only pod once that has a node.
func podOfNewJob(f *harness.Fixture, name string, old types.UID) (pod corev1.Pod) {
	f.T.Helper()
	f.Eventually(func() error {
		pods := f.Pods("job-name=" + name)
		if len(pods) > 1 {
			f.T.Errorf("Job %s has %d pods at once", name, len(pods))
		}
		if len(pods) == 0 || pods[0].OwnerReferences[0].UID == old || pods[0].Spec.NodeName == "" {
			return errors.New("no new pod")
		}
		pod = pods[0]
		return nil
	})
	return pod
}

// endPod does a kubelet's part for a pod whose image has the word manual.
func endPod(f *harness.Fixture, pod corev1.Pod, code int32) {
	f.T.Helper()
	exit := &corev1.ContainerStateTerminated{Reason: "Completed", ExitCode: code}
	pod.Status.Phase = corev1.PodSucceeded
	if code != 0 {
		pod.Status.Phase, exit.Reason = corev1.PodFailed, "Error"
	}
	status := corev1.ContainerStatus{Name: pod.Spec.Containers[0].Name, ContainerID: "manual://1", State: corev1.ContainerState{Terminated: exit}}
	pod.Status.ContainerStatuses, pod.ResourceVersion = []corev1.ContainerStatus{status}, ""
	_, err := f.Client.CoreV1().Pods(f.Namespace).UpdateStatus(f.T.Context(), &pod, metav1.UpdateOptions{})
	f.Check(err)
}

func migrationStack(f *harness.Fixture, jobTag, webTag string) {
	f.Stack(`
jobs: {migrate: {image: "registry.example/migrate:%s"}}
apps: {web: {image: "registry.example/web:%s", needs: [migrate]}}`, jobTag, webTag)
}

func TestAJobRunsOnceForItsSettings(t *testing.T) {
	f := setup(t)
	editor := f.As(f.Editor())
	migrationStack(f, "held", "1")
	editor.MustRun("deploy", "--dry-run").Says("wait for job/migrate to finish")
	editor.Run("deploy", "--timeout", "1s").Exits(4).Says("Job/migrate", "deployment/web not created")
	first := jobID(f, "migrate")

	deploy := editor.Start("deploy")
	deploy.Await("migrate: Deploying 0/1")
	f.AnnotatePod(podOfNewJob(f, "migrate", "").Name, simulator.BehaviorAnnotation, "complete")
	deploy.Wait().Exits(0)
	editor.MustRun("deploy").WroteNothing()
	editor.MustRun("scale", "shop", "web=2")
	editor.Run("scale", "shop", "migrate=2").Exits(2).Says("migrate is a job")
	editor.MustRun("logs", "shop", "migrate").Says("starting migrate")
	if jobID(f, "migrate") != first {
		t.Error("a Job that was running, or had succeeded, was replaced")
	}

	f.Kubectl("delete", "job", "migrate").Exits(0)
	editor.MustRun("status").Says("1/1").Omits("Drift", "Not ready")
	editor.MustRun("deploy").Says("job/migrate unchanged")
	editor.MustRun("deploy").WroteNothing()

	migrationStack(f, "complete-2", "2")
	editor.MustRun("deploy").Says("job/migrate created")
	migrationStack(f, "complete-3", "3")
	editor.Run("diff").Exits(1).Says("Jobs that will run: job/migrate").Omits("controller-uid")
	editor.MustRun("deploy").Says("job/migrate updated (runs again)")

	editor.MustRun("rollback", "shop").Says("job/migrate deleted")
	migrationStack(f, "complete-2", "2")
	editor.MustRun("deploy").WroteNothing()
	editor.MustRun("status").Omits("Drift", "Not ready")
	if jobID(f, "migrate") != "" {
		t.Error("the rollback ran the old job again")
	}
}

func TestAFailedJobShowsItsLogAndRunsAgain(t *testing.T) {
	f := setup(t)
	migrationStack(f, "complete", "1")
	f.MustRun("deploy")

	migrationStack(f, "manual", "2")
	old := jobID(f, "migrate")
	deploy := f.Start("deploy")
	pod := podOfNewJob(f, "migrate", old)
	f.AnnotatePod(pod.Name, simulator.LogAnnotation, "column exists already")
	endPod(f, podOfNewJob(f, "migrate", old), 7)
	deploy.Wait().Exits(4).Says("Job/migrate failed", "exited with code 7", "column exists already", "deployment/web not updated")
	f.MustRun("status").Says("Failed", "exited with code 7")

	old = jobID(f, "migrate")
	deploy = f.Start("deploy")
	endPod(f, podOfNewJob(f, "migrate", old), 0)
	deploy.Wait().Exits(0).Says("runs again", "deployment/web updated")

	// Kubernetes never gives up on a container that it restarts in place.
	migrationStack(f, "crash", "3")
	f.Run("deploy").Exits(4).Says(simulator.CrashMessage)
	f.Run("deploy", "--rollback-on-failure").Exits(4).Says("runs again", "Rolled back to revision 3")
	f.MustRun("status").Omits("Drift", "Not ready")

	migrationStack(f, "held", "3")
	f.Run("deploy", "--timeout", "1s").Exits(4)
	f.MustRun("delete", "shop", "--yes")
	if pods := f.AllPods("job-name"); len(pods) > 0 {
		t.Errorf("delete left %d pods of the job", len(pods))
	}
}

func TestKafkaTopicsComeFirstAndOnlyGrow(t *testing.T) {
	f := setup(t)
	topics := func(tag, topics string) {
		f.Stack(`
kafka: {events: {brokers: 1, quorum: 1, minReadySeconds: 0, topicPods: {image: "kafka:%s"}, topics: {%s}}}
apps: {web: {image: web, needs: [events]}}`, tag, topics)
	}
	topics("held", "requests: {partitions: 6}")
	deploy := f.Start("deploy")
	pod := podOfNewJob(f, "events-topics", "")
	if web := f.Pods("app.kubernetes.io/instance=web"); len(web) > 0 {
		t.Error("web started before its topics")
	}
	f.AnnotatePod(pod.Name, simulator.BehaviorAnnotation, "complete")
	deploy.Wait().Exits(0)
	f.MustRun("logs", "shop", "events.topics").Says("starting topics")
	f.MustRun("scale", "shop", "events=2").Says("job/events-topics unchanged")

	brokers := []string{"deploy", "--set", "kafka.events.brokers=2"}
	topics("complete", "requests: {partitions: 3}")
	f.Run(brokers...).Exits(3).Says("has 6 partitions and cannot go to 3", "kafka.events.topics.requests.partitions").WroteNothing()
	topics("complete", "requests: {partitions: 12}")
	f.MustRun(brokers...).Says("runs again")
	topics("complete", "other: {}")
	f.MustRun(brokers...)
	topics("complete", "requests: {partitions: 6}")
	f.Run(brokers...).Exits(3).Says("has 12 partitions")

	topics("complete", "requests: {partitions: 24}")
	f.MustRun(brokers...)
	f.MustRun("rollback", "shop", "--to", "3").Says("keeps its 24 partitions", "runs again")
}

func TestAJobUnderObjectsSharesItsQuotaAndOutlivesItsTTL(t *testing.T) {
	f := setup(t)
	checksQuota(f, "{pods: 1}")
	seed := func(tag string) {
		f.Stack(`
apps: {web: {image: web}}
objects:
- {apiVersion: batch/v1, kind: Job, metadata: {name: seed}, spec: {ttlSecondsAfterFinished: 60, template: {spec: {
    restartPolicy: OnFailure, containers: [{name: seed, image: "seed:%s"}]}}}}`, tag)
	}
	seed("complete")
	f.MustRun("deploy").Says("job/seed created", "deployment/web created")
	f.MustRun("logs", "shop", "seed").Says("starting seed")
	// The sandbox runs no TTL controller, which deletes in this way.
	f.Kubectl("delete", "job", "seed", "--cascade=foreground").Exits(0)
	f.MustRun("deploy").WroteNothing()
	seed("complete-2")
	f.Run("deploy").Exits(3).Says("Job/seed", "limits pods to 1").WroteNothing()
}
