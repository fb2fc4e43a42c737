package render

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

const (
	kafkaUIPort       = 8080
	kafkaExporterPort = 9404
)

// addTools adds the UI and the exporter once a broker answers, since the exporter exits if none does.
func (k kafkaCluster) addTools(brokerStep string) {
	if k.spec.UI == nil && k.spec.Exporter == nil {
		return
	}
	step := k.step(k.name+".tools", bundle.Gate{Step: brokerStep, MinReady: 1})
	if ui := k.spec.UI; ui != nil {
		k.addTool(step, k.uiPod(ui), ui.NodePort)
	}
	if exporter := k.spec.Exporter; exporter != nil {
		k.addTool(step, k.exporterPod(exporter), nil)
	}
}

func (k kafkaCluster) addTool(step string, p pod, nodePort *config.NodePort) {
	p.path, p.container.Name = k.path+"."+p.role, p.role
	runUnprivileged(&p)
	port := p.container.Ports[0]
	service := k.service(k.nameOf(p.role), p.role, p.settings, servicePort(port.Name, port.ContainerPort))
	k.expose(service, 0, p.path+".nodePort", nodePort)
	k.add(step, service)
	// The tools stop with the last broker.
	k.add(step, k.deployment(service.Name, p.role, p.settings, min(*k.spec.Brokers, 1), k.podTemplate(p))).Origin = k.cfg.Origin(p.path)
}

func (k kafkaCluster) uiPod(ui *config.KafkaUI) pod {
	return pod{role: "ui", settings: ui.PodSettings, container: corev1.Container{
		Env: []corev1.EnvVar{
			{Name: "KAFKA_CLUSTERS_0_NAME", Value: k.name},
			{Name: "KAFKA_CLUSTERS_0_BOOTSTRAPSERVERS", Value: k.endpoints[k.name]},
			{Name: "KAFKA_CLUSTERS_0_READONLY", Value: strconv.FormatBool(!ui.Writable)},
		},
		Ports:          []corev1.ContainerPort{containerPort(httpPort, kafkaUIPort)},
		Resources:      corev1.ResourceRequirements{Requests: kafkaRequests("100m", "512Mi")},
		ReadinessProbe: &corev1.Probe{ProbeHandler: httpGet("/actuator/health", httpPort), PeriodSeconds: 5, TimeoutSeconds: 5},
	}}
}

func (k kafkaCluster) exporterPod(exporter *config.KafkaExporter) pod {
	const portName = "metrics"
	settings := exporter.PodSettings
	settings.Args = append([]string{"--kafka.server=" + k.endpoints[k.name], fmt.Sprint("--web.listen-address=:", kafkaExporterPort)}, settings.Args...)
	scrape := map[string]string{"prometheus.io/scrape": "true", "prometheus.io/port": strconv.Itoa(kafkaExporterPort)}
	settings.Annotations = config.Merged(scrape, settings.Annotations)
	return pod{role: "exporter", settings: settings, container: corev1.Container{
		Ports:          []corev1.ContainerPort{containerPort(portName, kafkaExporterPort)},
		Resources:      corev1.ResourceRequirements{Requests: kafkaRequests("50m", "64Mi")},
		ReadinessProbe: &corev1.Probe{ProbeHandler: httpGet("/healthz", portName), PeriodSeconds: 5},
	}}
}
