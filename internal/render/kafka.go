package render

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
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

const (
	kafkaControllerPort   = 9093
	kafkaExternalPort     = 9094
	zooKeeperClientPort   = 2181
	zooKeeperServerPort   = 2888
	zooKeeperElectionPort = 3888

	kafkaClientPortName = "client"
	kafkaDataVolume     = "data"
	// kafkaStartup is the time that a pod gets to recover its logs.
	kafkaStartup = 15 * time.Minute
	// kafkaRestart is what a rollout may take for each pod, since they restart in turn.
	kafkaRestart = 2 * time.Minute
)

// kafkaCluster renders one Kafka component.
type kafkaCluster struct {
	*component
	spec *config.Kafka
}

// kafka adds the Services and the quorum, then the brokers once a majority of it is ready, then the tools.
func (c *component) kafka(spec *config.Kafka) {
	k := kafkaCluster{component: c, spec: spec}
	settings := k.brokerSettings()
	quorum, brokers := k.quorumPod(settings), k.brokerPod(settings)

	first := c.step(c.name + "." + quorum.role)
	c.add(first, k.peerService(quorum))
	c.add(first, k.peerService(brokers))
	c.add(first, c.service(c.name, brokers.role, brokers.settings, servicePort(kafkaClientPortName, config.KafkaPort)))
	if spec.External != nil {
		k.openToOutside(first, &brokers)
	}
	k.addSet(first, k.statefulSet(quorum, *spec.Quorum, *spec.Storage.QuorumSize))

	second := c.step(c.name+"."+brokers.role, bundle.Gate{Step: first, MinReady: *spec.Quorum/2 + 1})
	set := k.statefulSet(brokers, *spec.Brokers, *spec.Storage.Size)
	set.Spec.MinReadySeconds = *spec.MinReadySeconds
	k.addSet(second, set)

	k.addTools(second)
}

// nameOf names a role's workload and its Service.
func (k kafkaCluster) nameOf(role string) string { return k.name + "-" + role }

// domainOf follows a pod's name in its address. The cluster's own domain varies, so the search path supplies it.
func (k kafkaCluster) domainOf(role string) string {
	return k.nameOf(role) + "." + k.cfg.Namespace + ".svc"
}

// quorumHosts returns each member's address, by ordinal.
func (k kafkaCluster) quorumHosts() []string {
	role := k.spec.QuorumRole()
	hosts := make([]string, *k.spec.Quorum)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("%s-%d.%s", k.nameOf(role), i, k.domainOf(role))
	}
	return hosts
}

// peerService gives each pod a name before it is ready, since it becomes ready only by finding its peers.
func (k kafkaCluster) peerService(p pod) *corev1.Service {
	service := k.service(k.nameOf(p.role), p.role, p.settings)
	service.Spec.ClusterIP, service.Spec.PublishNotReadyAddresses = corev1.ClusterIPNone, true
	for _, port := range p.container.Ports {
		service.Spec.Ports = append(service.Spec.Ports, servicePort(port.Name, port.ContainerPort))
	}
	return service
}

func (k kafkaCluster) statefulSet(p pod, replicas int32, size resource.Quantity) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"},
		ObjectMeta: k.meta(k.nameOf(p.role), p.role, p.settings),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    &replicas,
			ServiceName: k.nameOf(p.role),
			Selector:    &metav1.LabelSelector{MatchLabels: k.selector(p.role)},
			// In order, the first pod would wait for a quorum and the second for the first.
			PodManagementPolicy:  appsv1.ParallelPodManagement,
			Template:             k.podTemplate(p),
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{k.claimTemplate(p.role, size)},
		},
	}
}

// addSet adds a StatefulSet, and a budget that lets a drain take one of its pods at a time.
func (k kafkaCluster) addSet(step string, set *appsv1.StatefulSet) {
	k.allowStartup(startupBudget(set.Spec.Template.Spec) + time.Duration(*set.Spec.Replicas)*kafkaRestart)
	k.add(step, &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: set.ObjectMeta,
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: set.Spec.Selector, MaxUnavailable: new(intstr.FromInt32(1))},
	})
	keys := map[string]bundle.Origin{}
	for _, key := range []string{"mode", "quorum", "clusterId", "brokers", "storage"} {
		keys[key] = k.cfg.Origin(k.path + "." + key)
	}
	k.add(step, set).Keys = keys
}

// claimTemplate cannot be updated, so it takes none of the component's own labels.
func (k kafkaCluster) claimTemplate(role string, size resource.Quantity) corev1.PersistentVolumeClaim {
	storage := k.spec.Storage
	identity := map[string]string{
		bundle.AnnotationKafkaMode:   k.spec.Mode,
		bundle.AnnotationKafkaQuorum: strconv.Itoa(int(*k.spec.Quorum)),
	}
	if k.spec.Mode == config.KafkaKRaft {
		identity[bundle.AnnotationKafkaClusterID] = k.clusterID()
	}
	meta := k.meta(kafkaDataVolume, role, config.PodSettings{Labels: storage.Labels, Annotations: config.Merged(storage.Annotations, identity)})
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

// pin records a value for the next render.
func (k kafkaCluster) pin(key, value string) {
	k.bundle.Pins = config.Merged(k.bundle.Pins, map[string]string{k.path + "." + key: value})
}

// pinned returns what the last revision recorded, or "".
func (k kafkaCluster) pinned(key string) string { return k.memory.Pins[k.path+"."+key] }
