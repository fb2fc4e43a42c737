package main

import (
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	metrics "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// The fleet is a made-up cluster whose objects follow from their numbers.
const (
	fleetNamespaces = 100
	replicas        = 10
	gpusPerNode     = 8
)

// What the controller manager and the kubelet record as theirs, which is a third of a pod's size.
const (
	specFields = `{"f:metadata":{"f:annotations":{".":{},"f:prometheus.io/scrape":{}},"f:generateName":{},"f:labels":{".":{},"f:app":{},` +
		`"f:pod-template-hash":{},"f:team":{}},"f:ownerReferences":{".":{},"k:{\"uid\":\"%s\"}":{}}},"f:spec":{"f:containers":` +
		`{"k:{\"name\":\"%s\"}":{".":{},"f:env":{".":{},"k:{\"name\":\"LOG_LEVEL\"}":{".":{},"f:name":{},"f:value":{}},` +
		`"k:{\"name\":\"MODEL_DIR\"}":{".":{},"f:name":{},"f:value":{}}},"f:image":{},"f:imagePullPolicy":{},"f:name":{},"f:ports":{".":{},` +
		`"k:{\"containerPort\":8080,\"protocol\":\"TCP\"}":{".":{},"f:containerPort":{},"f:name":{},"f:protocol":{}}},"f:readinessProbe":` +
		`{".":{},"f:failureThreshold":{},"f:httpGet":{".":{},"f:path":{},"f:port":{},"f:scheme":{}},"f:periodSeconds":{}},"f:resources":` +
		`{".":{},"f:limits":{".":{},"f:memory":{}},"f:requests":{".":{},"f:cpu":{},"f:memory":{}}},"f:terminationMessagePath":{}}},` +
		`"f:dnsPolicy":{},"f:restartPolicy":{},"f:schedulerName":{},"f:securityContext":{},"f:terminationGracePeriodSeconds":{}}}`
	statusFields = `{"f:status":{"f:conditions":{"k:{\"type\":\"ContainersReady\"}":{".":{},"f:lastProbeTime":{},"f:lastTransitionTime":{},` +
		`"f:status":{},"f:type":{}},"k:{\"type\":\"Ready\"}":{".":{},"f:lastProbeTime":{},"f:lastTransitionTime":{},"f:status":{},"f:type":{}}},` +
		`"f:containerStatuses":{},"f:hostIP":{},"f:phase":{},"f:podIP":{},"f:startTime":{}}}`
)

func fleetNamespace(workload int) string { return fmt.Sprintf("team-%02d", workload%fleetNamespaces) }
func fleetNodeName(i int) string         { return fmt.Sprintf("node-%05d", i) }

// digest stands in for ids and hashes, which do not compress.
func digest(of ...any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, of...))) }

func fleetTime(i int) metav1.Time { return metav1.Unix(1_750_000_000+int64(i), 0) }

func fleetPodMeta(i int) metav1.ObjectMeta {
	workload := i / replicas
	app, hash := fmt.Sprint("service-", workload), digest("template", workload)[:10]
	return metav1.ObjectMeta{
		Namespace: fleetNamespace(workload), Name: fmt.Sprint(app, "-", hash, "-", digest(i)[:4], i%replicas), CreationTimestamp: fleetTime(i),
		Labels: map[string]string{"app": app, "pod-template-hash": hash, "team": fleetNamespace(workload)},
	}
}

// fleetPod is a running replica of a Deployment, with a proxy beside its main container.
func fleetPod(i int) *corev1.Pod {
	workload, meta := i/replicas, fleetPodMeta(i)
	app, owner, started := meta.Labels["app"], digest("owner", workload)[:36], fleetTime(i)
	meta.UID, meta.GenerateName = types.UID(digest("pod", i)[:36]), meta.Name[:len(meta.Name)-5]
	meta.Annotations = map[string]string{"prometheus.io/scrape": "true"}
	meta.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app + "-" + meta.Labels["pod-template-hash"], UID: types.UID(owner), Controller: new(true),
	}}
	for _, entry := range [][2]string{{"kube-controller-manager", fmt.Sprintf(specFields, owner, app)}, {"kubelet", statusFields}} {
		fields := &metav1.FieldsV1{}
		_ = fields.UnmarshalJSON([]byte(entry[1])) // only copies
		meta.ManagedFields = append(meta.ManagedFields, metav1.ManagedFieldsEntry{
			Manager: entry[0], Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1", Time: &started, FieldsType: "FieldsV1", FieldsV1: fields,
		})
	}

	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: meta,
		Spec: corev1.PodSpec{
			NodeName: fleetNodeName(0), ServiceAccountName: "default", SchedulerName: corev1.DefaultSchedulerName,
			Containers: []corev1.Container{fleetContainer(app, 100+workload%19*50, 128+workload%13*128), fleetContainer("proxy", 50, 64)},
			Volumes:    []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
			Tolerations: []corev1.Toleration{
				{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
				{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
			},
		},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, QOSClass: corev1.PodQOSBurstable, StartTime: &started,
			HostIP: "192.0.2.1", PodIP: fmt.Sprintf("10.%d.%d.%d", i>>16, i>>8&255, i&255),
		},
	}
	if main := pod.Spec.Containers[0].Resources; workload%20 == 0 {
		main.Requests[simulator.GPU], main.Limits[simulator.GPU] = resource.MustParse("1"), resource.MustParse("1")
	}
	for _, kind := range []corev1.PodConditionType{corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled} {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: started})
	}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}},
			Image: container.Image, ImageID: container.Image + "@sha256:" + digest(container.Image), ContainerID: "containerd://" + digest(container.Name, i),
			Resources: &container.Resources, AllocatedResources: container.Resources.Requests,
		})
	}
	return pod
}

func fleetContainer(name string, millicores, mebibytes int) corev1.Container {
	memory := *resource.NewQuantity(int64(mebibytes)<<20, resource.BinarySI)
	return corev1.Container{
		Name: name, Image: "registry.example/platform/" + name + ":1.4.2", ImagePullPolicy: corev1.PullIfNotPresent,
		Env:   []corev1.EnvVar{{Name: "LOG_LEVEL", Value: "info"}, {Name: "MODEL_DIR", Value: "/models/" + name}},
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080, Protocol: corev1.ProtocolTCP}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(int64(millicores), resource.DecimalSI), corev1.ResourceMemory: memory},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: memory},
		},
		ReadinessProbe:         &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromString("http")}}},
		VolumeMounts:           []corev1.VolumeMount{{Name: "scratch", MountPath: "/var/run/scratch"}},
		TerminationMessagePath: corev1.TerminationMessagePathDefault,
	}
}

func fleetMetrics(i int) metrics.PodMetrics {
	meta := fleetPodMeta(i)
	usage := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewScaledQuantity(int64(1_000_003+i*7919%40_000_000), resource.Nano),
		corev1.ResourceMemory: *resource.NewQuantity(int64(20_001+i%40_000)<<10, resource.BinarySI),
	}
	return metrics.PodMetrics{
		ObjectMeta: meta, Timestamp: fleetTime(i), Window: metav1.Duration{Duration: 15 * time.Second},
		Containers: []metrics.ContainerMetrics{{Name: meta.Labels["app"], Usage: usage}, {Name: "proxy", Usage: usage}},
	}
}

// fleetNode lists the images that it has pulled, as most of a real node's bytes do.
func fleetNode(i int) *corev1.Node {
	node := simulator.Node{
		Name: fleetNodeName(i), CPU: "96", Memory: "1Ti", Accelerators: map[string]int64{simulator.GPU: gpusPerNode},
		Labels: map[string]string{corev1.LabelTopologyZone: fmt.Sprint("zone-", i%3), corev1.LabelInstanceTypeStable: "gpu-large"},
	}.Object(0)
	node.TypeMeta, node.UID = metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}, types.UID(digest("node", i)[:36])
	for n := range 25 {
		image := fmt.Sprint("registry.example/platform/service-", i+n)
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{image + "@sha256:" + digest(image), image + ":1.4.2"}})
	}
	return node
}
