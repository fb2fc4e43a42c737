package render

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

const (
	kafkaBin = "/opt/kafka/bin/"
	// kafkaDataDir is the claim. Data goes in a folder below it, because Kafka stops at a lost+found.
	kafkaDataDir = "/var/lib/kafka/data"
	kafkaLogDir  = kafkaDataDir + "/log"
	zooKeeperDir = kafkaDataDir + "/zookeeper"
	// kafkaFile is the properties file that each pod writes as it starts.
	kafkaFile = "/tmp/server.properties"
	// kafkaUser is appuser in the apache/kafka image.
	kafkaUser = 1000
	// firstControllerID keeps the controllers' ids clear of the brokers'.
	firstControllerID = 3000
	// maxKafkaHeapMiB leaves the rest of a large pod to the page cache, which serves Kafka better.
	maxKafkaHeapMiB = 6 << 10
)

// kafkaServer is what differs between brokers, controllers and ZooKeeper servers.
type kafkaServer struct {
	role       string
	settings   config.PodSettings
	ports      []corev1.ContainerPort
	requests   corev1.ResourceList
	properties properties
	// prepare are shell commands that add what depends on $ordinal.
	prepare []string
	// program is the distribution's script that runs the server.
	program string
}

func (k kafkaCluster) brokerPod(settings properties) pod {
	advertised := "INTERNAL://$POD_NAME." + k.domainOf(bundle.RoleBroker) + fmt.Sprint(":", config.KafkaPort)
	var prepare []string
	if k.spec.External != nil {
		prepare = findExternalAddress()
		advertised += ",EXTERNAL://$host:$port"
	}
	prepare = append(prepare, setProperty("advertised.listeners", advertised))
	if k.spec.Mode == config.KafkaKRaft {
		prepare = append(prepare, setProperty("node.id", "$ordinal"), k.formatStorage())
	} else {
		prepare = append(prepare, setProperty("broker.id", "$ordinal"))
	}
	// A broker opens its port only once it has joined the cluster, so the TCP probe means something.
	return k.serverPod(kafkaServer{
		role:       bundle.RoleBroker,
		settings:   k.spec.PodSettings,
		ports:      []corev1.ContainerPort{containerPort(kafkaClientPortName, config.KafkaPort)},
		requests:   kafkaRequests("250m", "1Gi"),
		properties: config.Merged(settings, k.brokerWiring()),
		prepare:    prepare,
		program:    "kafka-server-start.sh",
	})
}

func (k kafkaCluster) quorumPod(settings properties) pod {
	server := kafkaServer{role: k.spec.QuorumRole(), settings: k.spec.QuorumPods, requests: kafkaRequests("100m", "512Mi")}
	var p pod
	if k.spec.Mode == config.KafkaKRaft {
		server.ports = []corev1.ContainerPort{containerPort("controller", kafkaControllerPort)}
		// Controllers create the topics, so they need the brokers' settings too.
		server.properties = config.Merged(settings, k.controllerWiring())
		server.prepare = []string{setProperty("node.id", fmt.Sprintf("$((%d + ordinal))", firstControllerID)), k.formatStorage()}
		server.program = "kafka-server-start.sh"
		p = k.serverPod(server)
	} else {
		server.ports = []corev1.ContainerPort{
			containerPort(kafkaClientPortName, zooKeeperClientPort),
			containerPort("server", zooKeeperServerPort),
			containerPort("leader-election", zooKeeperElectionPort),
		}
		server.properties = k.zooKeeperProperties()
		server.prepare = []string{"mkdir -p " + zooKeeperDir, "echo $((ordinal + 1)) >" + zooKeeperDir + "/myid"}
		server.program = "zookeeper-server-start.sh"
		p = k.serverPod(server)
		p.container.ReadinessProbe.ProbeHandler = zooKeeperServes()
	}
	p.path = k.path + ".quorumPods"
	return p
}

// zooKeeperServes passes only in a quorum: the port is open without one, but the answer names no mode.
func zooKeeperServes() corev1.ProbeHandler {
	script := fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d && echo srvr >&3 && grep -q '^Mode: ' <&3", zooKeeperClientPort)
	return corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"bash", "-c", script}}}
}

// serverPod starts every role alike. The image's own entry point is passed over, since it cannot run ZooKeeper mode.
func (k kafkaCluster) serverPod(s kafkaServer) pod {
	const scratch, period = "tmp", 5
	listening := tcpSocket(s.ports[0].Name)
	p := pod{
		role:     s.role,
		settings: s.settings,
		container: corev1.Container{
			Name:    s.role,
			Command: []string{"bash", "-c", literal(s.script()), s.role},
			Env: []corev1.EnvVar{
				fieldEnv("POD_NAME", "metadata.name"),
				{Name: "SERVER_PROPERTIES", Value: literal(s.properties.String())},
				{Name: "KAFKA_HEAP_OPTS", Value: s.heapOption()},
				{Name: "LOG_DIR", Value: "/tmp/logs"},
			},
			Ports:          s.ports,
			Resources:      corev1.ResourceRequirements{Requests: s.requests},
			VolumeMounts:   []corev1.VolumeMount{{Name: kafkaDataVolume, MountPath: kafkaDataDir}, {Name: scratch, MountPath: "/tmp"}},
			StartupProbe:   &corev1.Probe{ProbeHandler: listening, PeriodSeconds: period, FailureThreshold: int32(kafkaStartup / (period * time.Second))},
			ReadinessProbe: &corev1.Probe{ProbeHandler: listening, PeriodSeconds: period, TimeoutSeconds: period},
			LivenessProbe:  &corev1.Probe{ProbeHandler: listening, PeriodSeconds: 10, TimeoutSeconds: period, FailureThreshold: 6},
		},
		spec: corev1.PodSpec{
			Affinity:                      k.spread(s.role),
			TerminationGracePeriodSeconds: new(int64(120)),
			Volumes:                       []corev1.Volume{{Name: scratch, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		},
	}
	runUnprivileged(&p)
	p.spec.SecurityContext.FSGroup = new(int64(kafkaUser))
	p.spec.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	return p
}

// script holds names that were validated, and no other text of the user's: that arrives in variables.
func (s kafkaServer) script() string {
	lines := []string{"set -eu", "ordinal=${POD_NAME##*-}", `printf %s "$SERVER_PROPERTIES" >` + kafkaFile}
	lines = append(lines, s.prepare...)
	lines = append(lines, "exec "+kafkaBin+s.program+" "+kafkaFile+` "$@"`)
	return strings.Join(lines, "\n") + "\n"
}

func setProperty(key, shellValue string) string {
	return fmt.Sprintf(`echo "%s=%s" >>%s`, key, shellValue, kafkaFile)
}

func (k kafkaCluster) formatStorage() string {
	return fmt.Sprintf("[ -e %s/meta.properties ] || %skafka-storage.sh format --cluster-id=%s --config %s", kafkaLogDir, kafkaBin, k.clusterID(), kafkaFile)
}

// heapOption gives the JVM half of the pod's memory. Kafka's scripts would take 1 GiB whatever the limit.
func (s kafkaServer) heapOption() string {
	memory := config.Merged(s.requests, s.settings.Resources.Requests, s.settings.Resources.Limits)[corev1.ResourceMemory]
	// A small request without a limit is a hint to the scheduler, and no reason to starve the server.
	if _, limited := s.settings.Resources.Limits[corev1.ResourceMemory]; !limited && memory.Cmp(*s.requests.Memory()) < 0 {
		memory = *s.requests.Memory()
	}
	return fmt.Sprintf("-Xmx%dm", min(max(memory.Value()>>21, 64), maxKafkaHeapMiB))
}

// spread prefers a node for each pod, and still fits a cluster with fewer.
func (k kafkaCluster) spread(role string) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight: 100,
			PodAffinityTerm: corev1.PodAffinityTerm{
				TopologyKey:   corev1.LabelHostname,
				LabelSelector: &metav1.LabelSelector{MatchLabels: k.selector(role)},
			},
		}},
	}}
}

// runUnprivileged meets the restricted Pod Security level. The images name their users, which the kubelet cannot check.
func runUnprivileged(p *pod) {
	p.spec.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: new(true), RunAsUser: new(int64(kafkaUser)), RunAsGroup: new(int64(kafkaUser))}
	p.container.SecurityContext = &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}}
}

func kafkaRequests(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}
