package kafka

import "github.com/mlplat/kubectl-mlplat/internal/component"

// DefaultsSoFar implements component.DefaultsLister.
func (*Kafka) DefaultsSoFar() component.Defaults {
	images := []string{"apache/kafka:3.9.2", "apache/kafka:4.3.1"}
	return component.Defaults{
		"image":            images,
		"quorumPods.image": images,
		"ui.image":         {"ghcr.io/kafbat/kafka-ui:v1.5.0"},
		"exporter.image":   {"danielqsj/kafka-exporter:v1.9.0"},
		"minReadySeconds":  {"10"},
	}
}
