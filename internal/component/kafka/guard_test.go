package kafka_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/checktest"
	"github.com/mlplat/kubectl-mlplat/internal/component/kafka"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestNoReadyMemberStopsWhileAnotherIsDown(t *testing.T) {
	// Each pattern has the members by ordinal: + is ready, - is not, and a space has no pod.
	for members, want := range map[string]string{
		"+++": "",
		"++-": "",
		"+--": "",
		"---": "",
		"-++": "would stop ROLE-2 while the cluster is without ROLE-0",
		"+ +": "would stop ROLE-2 while the cluster is without ROLE-1",
		"-+-": "would stop ROLE-1 while the cluster is without ROLE-0",
	} {
		for _, set := range []string{"events-controller", "events-broker"} {
			input := planfixture.Update(t, "kafka: {events: {}}", "kafka: {events: {config: {num.partitions: 2}}}")
			live := input.Snapshot.Objects[bundle.Ref{Kind: "StatefulSet", Name: set}]
			live.Object["status"] = map[string]any{"readyReplicas": int64(strings.Count(members, "+"))}
			var cluster checktest.Cluster
			for i, state := range members {
				pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(set, "-", i)}}
				if state == '+' {
					pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
				}
				if state != ' ' {
					cluster.Pods = append(cluster.Pods, pod)
				}
			}
			result, err := checktest.Run(t.Context(), cluster, []check.Check{kafka.Guard()}, check.Input{Plan: planfixture.Plan(input)})
			refused, said := check.Refusal(result.Findings) != nil, fmt.Sprint(result.Findings)
			if err != nil || refused != (want != "") || !strings.Contains(said, strings.ReplaceAll(want, "ROLE", set)) {
				t.Errorf("%s %q: got %s (%v), want %q", set, members, said, err, want)
			}
		}
	}
}

func TestWarningsCoverEachTwin(t *testing.T) {
	for settings, want := range map[string]string{
		"config: {min.insync.replicas: 3}":                                       "",
		"brokers: 1, env: {KAFKA_OPTS: x}, args: [--override, num.partitions=2]": "",
		"config: {min.insync.replicas: 4}":                                       "config.min.insync.replicas: min.insync.replicas is 4 and default.replication.factor only 3",
		"config: {default.replication.factor: 1}":                                "config.default.replication.factor: min.insync.replicas is 2",
		"config: {offsets.topic.replication.factor: 1}":                          "writes for consumer groups",
		"config: {transaction.state.log.min.isr: 4}":                             "writes for transactions",
		"config: {share.coordinator.state.topic.min.isr: 4}":                     "writes for share groups",
		"config: {transaction.state.log.replication.factor: 4}":                  "brokers: is 3, but transaction.state.log.replication.factor is 4",
		"topics: {a: {config: {min.insync.replicas: 4}}}":                        "topics.a.config.min.insync.replicas: is 4",
		"quorumPods: {resources: {limits: {memory: 128Mi}}}":                     "quorumPods.resources.limits.memory: 128Mi is too little for a Kafka controller",
		"resources: {limits: {memory: 2Gi}}, env: {KAFKA_HEAP_OPTS: -Xmx2G}":     "env.KAFKA_HEAP_OPTS: -Xmx2G leaves nothing",
		"args: [--override, log.dirs=/data]":                                     "args[1]: log.dirs is set by mlplat",
		"env: {KAFKA_NUM_PARTITIONS: 3}":                                         "env.KAFKA_NUM_PARTITIONS: has no effect",
	} {
		if got := strings.Join(renderKafka(t, nil, settings).Warnings, "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}

func TestWhatKafkaCannotStartWithIsRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"mode: zookeeper, quorumPods: {image: apache/kafka:4.0.0}":      ".quorumPods.image: Kafka 4 and later",
		"mode: zookeeper, image: apache/kafka":                          ".image: Kafka 4 and later",
		"mode: zookeeper, config: {inter.broker.protocol.version: 4.0}": ".config.inter.broker.protocol.version: Kafka 3.9 does not know version 4.0",
		"config: {min.insync.replicas: all}":                            ".config.min.insync.replicas: must be a whole number",
	} {
		_, err := loadKafka("", "events", settings)
		stackfixture.WantProblems(t, err, "f.yaml:5: kafka.events"+want)
	}
}

func TestEveryServerLogsToTheConsoleAlone(t *testing.T) {
	for _, mode := range []string{"kraft", "zookeeper"} {
		for _, pod := range kafkaPods(t, renderKafka(t, nil, "mode: "+mode)) {
			container, files := pod.Spec.Containers[0], 0
			for _, variable := range container.Env {
				for option := range strings.FieldsSeq(variable.Value) {
					if _, file, found := strings.Cut(option, "/tmp/"); found && variable.Name == "KAFKA_LOG4J_OPTS" {
						files += strings.Count(container.Command[2], "' >/tmp/"+file)
					}
				}
			}
			if files != 2 || strings.Contains(container.Command[2], "File") {
				t.Errorf("%s writes %d of the 2 files that Log4j is told to read, or names a file appender:\n%s", container.Name, files, container.Command[2])
			}
		}
	}
}
