package kafka

import (
	"fmt"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

const (
	controllerPort        = 9093
	externalPort          = 9094
	zooKeeperClientPort   = 2181
	zooKeeperServerPort   = 2888
	zooKeeperElectionPort = 3888

	clientPortName = "client"
	dataVolume     = "data"
	// startupTime is the time that a pod gets to recover its logs.
	startupTime = 15 * time.Minute
	// restartTime is what a rollout may take for each pod, since they restart in turn.
	restartTime = 2 * time.Minute
)

// renderer renders one Kafka component.
type renderer struct {
	*render.Component
	spec *Kafka
}

// Render adds the Services and the quorum, then the brokers once a majority of it is ready, then the tools.
func (k *Kafka) Render(c *render.Component) {
	renderer{Component: c, spec: k}.addAll()
}

func (r renderer) addAll() {
	settings := r.brokerSettings()
	quorum, brokers := r.quorumPod(settings), r.brokerPod(settings)

	first := r.Step(r.Name + "." + quorum.Role)
	r.Add(first, r.peerService(quorum))
	r.Add(first, r.peerService(brokers))
	r.Add(first, r.Service(r.Name, brokers.Role, brokers.Settings, render.ServicePort(clientPortName, ClientPort)))
	if r.spec.External != nil {
		r.openToOutside(first, &brokers)
	}
	r.addSet(first, r.statefulSet(quorum, *r.spec.Quorum, *r.spec.Storage.QuorumSize))

	second := r.Step(r.Name+"."+brokers.Role, bundle.Gate{Step: first, MinReady: *r.spec.Quorum/2 + 1})
	set := r.statefulSet(brokers, *r.spec.Brokers, *r.spec.Storage.Size)
	set.Spec.MinReadySeconds = *r.spec.MinReadySeconds
	r.addSet(second, set)

	r.addTools(second)
}

// nameOf names a role's workload and its Service.
func (r renderer) nameOf(role string) string { return r.Name + "-" + role }

// domainOf follows a pod's name in its address. The cluster's own domain varies, so the search path supplies it.
func (r renderer) domainOf(role string) string {
	return r.nameOf(role) + "." + r.Namespace + ".svc"
}

// quorumHosts returns each member's address, by ordinal.
func (r renderer) quorumHosts() []string {
	role := r.spec.QuorumRole()
	hosts := make([]string, *r.spec.Quorum)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("%s-%d.%s", r.nameOf(role), i, r.domainOf(role))
	}
	return hosts
}

// peerService gives each pod a name before it is ready, since it becomes ready only by finding its peers.
func (r renderer) peerService(p render.Pod) *corev1.Service {
	service := r.Service(r.nameOf(p.Role), p.Role, p.Settings)
	service.Spec.ClusterIP, service.Spec.PublishNotReadyAddresses = corev1.ClusterIPNone, true
	for _, port := range p.Container.Ports {
		service.Spec.Ports = append(service.Spec.Ports, render.ServicePort(port.Name, port.ContainerPort))
	}
	return service
}

func (r renderer) statefulSet(p render.Pod, replicas int32, size resource.Quantity) *appsv1.StatefulSet {
	set := r.StatefulSet(r.nameOf(p.Role), p.Role, p.Settings, replicas, r.PodTemplate(p))
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{r.claimTemplate(p.Role, size)}
	return set
}

// addSet adds a StatefulSet, and a budget that lets a drain take one of its pods at a time.
func (r renderer) addSet(step string, set *appsv1.StatefulSet) {
	r.AllowStartup(render.StartupBudget(set.Spec.Template.Spec) + time.Duration(*set.Spec.Replicas)*restartTime)
	r.Add(step, &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: set.ObjectMeta,
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: set.Spec.Selector, MaxUnavailable: new(intstr.FromInt32(1))},
	})
	keys := map[string]bundle.Origin{}
	for _, key := range []string{"mode", "quorum", "clusterId", "brokers", "storage"} {
		keys[key] = r.Places.Origin(r.Path + "." + key)
	}
	r.Add(step, set).Keys = keys
}

// claimTemplate cannot be updated, so it takes none of the component's own labels.
func (r renderer) claimTemplate(role string, size resource.Quantity) corev1.PersistentVolumeClaim {
	storage := r.spec.Storage
	identity := map[string]string{
		AnnotationMode:   r.spec.Mode,
		AnnotationQuorum: strconv.Itoa(int(*r.spec.Quorum)),
	}
	if r.spec.Mode == ModeKRaft {
		identity[AnnotationClusterID] = r.clusterID()
	}
	meta := r.Meta(dataVolume, role, component.PodSettings{
		Labels:      storage.Labels,
		Annotations: component.Merged(storage.Annotations, identity),
	})
	meta.Namespace = ""
	return corev1.PersistentVolumeClaim{
		ObjectMeta: meta,
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{storage.AccessMode},
			StorageClassName: storage.Class,
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
		},
	}
}
