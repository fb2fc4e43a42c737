package render

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	kafkaExternalName = "external"
	// kafkaPortsDir has a file for each ordinal, with that broker's node port.
	kafkaPortsDir = "/etc/kafka/node-ports"
)

// openToOutside gives each broker a node port. The numbers reach the pods through a ConfigMap:
// in the pod template, one more would restart every broker.
func (k kafkaCluster) openToOutside(step string, brokers *pod) {
	ports := &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: k.meta(k.nameOf(kafkaExternalName), brokers.role, brokers.settings),
		Data:       map[string]string{},
	}
	numbers := make([]string, *k.spec.Brokers)
	for i := range numbers {
		service := k.service(fmt.Sprint(ports.Name, "-", i), brokers.role, brokers.settings, servicePort(kafkaExternalName, kafkaExternalPort))
		service.Spec.Selector[appsv1.StatefulSetPodNameLabel] = fmt.Sprint(k.nameOf(brokers.role), "-", i)
		// Clients are sent to a broker as soon as it has joined, which is before its next probe.
		service.Spec.PublishNotReadyAddresses = true
		key := fmt.Sprintf("%s.external.nodePorts[%d]", k.path, i)
		numbers[i] = strconv.Itoa(int(k.expose(service, 0, key, k.spec.External.NodePort(i))))
		ports.Data[strconv.Itoa(i)] = numbers[i]
		k.add(step, service)
	}
	k.add(step, ports)

	host := fieldEnv("EXTERNAL_HOST", "status.hostIP")
	if k.spec.External.Host != "" {
		host = corev1.EnvVar{Name: host.Name, Value: k.spec.External.Host}
	}
	container := &brokers.container
	container.Env = append(container.Env, host, corev1.EnvVar{Name: "EXTERNAL_PORTS_VERSION", Value: k.portsVersion(numbers)})
	container.Ports = append(container.Ports, containerPort(kafkaExternalName, kafkaExternalPort))
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: kafkaExternalName, MountPath: kafkaPortsDir, ReadOnly: true})
	brokers.spec.Volumes = append(brokers.spec.Volumes, corev1.Volume{Name: kafkaExternalName, VolumeSource: corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: ports.Name}},
	}})
}

// portsVersion changes, and so restarts the brokers, only when one that exists gets another port.
func (k kafkaCluster) portsVersion(numbers []string) string {
	version, before := k.pinned("external.version"), strings.Fields(k.pinned("external.ports"))
	if common := min(len(before), len(numbers)); version == "" || !slices.Equal(before[:common], numbers[:common]) {
		version = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, version, numbers)))
	}
	k.pin("external.version", version)
	k.pin("external.ports", strings.Join(numbers, " "))
	return version
}

// findExternalAddress returns shell commands that set $host and $port.
func findExternalAddress() []string {
	const file = kafkaPortsDir + "/$ordinal"
	return []string{
		// The node's copy of the ConfigMap may be older than this pod.
		`until [ -e "` + file + `" ]; do echo "waiting for this broker's node port"; sleep 2; done`,
		`port=$(cat "` + file + `") host=$EXTERNAL_HOST`,
		`case $host in *:*) host="[$host]" ;; esac`,
	}
}
