package kafka_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

// standInTool logs its arguments, and answers as Kafka does when it has the topics a.b and wide.
const standInTool = `#!/bin/bash
shift 2
printf '[%s]' "$@" >>"$TMPDIR/calls"
[[ $* != *--add-config-file* ]] || printf '{%s}' "$(<"${@: -1}")" >>"$TMPDIR/calls"
echo >>"$TMPDIR/calls"
case "$0 $*" in
*topics.sh\ --describe)
	printf 'Topic: %s\tTopicId: x\tPartitionCount: %s\tReplicationFactor: 3\tConfigs: \n\tTopic: %s\tPartition: 0\tLeader: 1\n' a.b 2 a.b wide 9 wide ;;
*configs.sh*--describe)
	printf 'Dynamic configs for topic a.b are:\n  segment.ms=1 sensitive=false synonyms={DYNAMIC_TOPIC_CONFIG:segment.ms=1}\n' ;;
esac
`

// runTopicsJob runs the Job's command as a kubelet would, and returns its calls of Kafka's tools.
func runTopicsJob(t *testing.T, b *bundle.Bundle) []string {
	t.Helper()
	job, err := bundle.As[batchv1.Job](b.Objects[len(b.Objects)-1].Manifest)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, tool := range []string{"kafka-topics.sh", "kafka-configs.sh"} {
		if err := os.WriteFile(filepath.Join(dir, tool), []byte(standInTool), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	container := job.Spec.Template.Spec.Containers[0]
	var words []string
	for _, word := range append(container.Command, container.Args...) {
		words = append(words, strings.ReplaceAll(stackfixture.KubeletExpand(word), "/opt/kafka/bin", dir))
	}
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Env = []string{"BOOTSTRAP_SERVER=events:9092", "TMPDIR=" + dir}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	calls, err := os.ReadFile(filepath.Join(dir, "calls"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(calls), dir, "")), "\n")
}

func TestTheTopicsJobCreatesGrowsAndConfigures(t *testing.T) {
	first := renderKafka(t, nil, "topics: {a.b: {config: {segment.ms: 1, flush.ms: 1}}, gone: {}}")
	second := renderKafka(t, first, `topics: {
  a.b: {partitions: 4, config: {cleanup.policy: "compact,delete"}},
  new: {partitions: 3, config: {retention.ms: 86400000, odd: '$(HOME) "; exit 1 & \ *'}},
  plain: ,
  wide: {partitions: 6}}`)
	const entity = "[--entity-type][topics][--entity-name=a.b]"
	want := []string{
		"[--describe]",
		"[--alter][--topic=a[.]b][--partitions=4]",
		entity + "[--alter][--add-config-file][/topic.properties]{cleanup.policy=compact,delete}",
		entity + "[--describe]",
		entity + "[--alter][--delete-config=segment.ms]",
		`[--create][--if-not-exists][--topic=new][--partitions=3][--config=odd=$(HOME) "; exit 1 & \ *][--config=retention.ms=86400000]`,
		"[--create][--if-not-exists][--topic=plain]",
	}
	if diff := cmp.Diff(want, runTopicsJob(t, second)); diff != "" {
		t.Error(diff)
	}
}

func TestTopicFaults(t *testing.T) {
	for topics, want := range map[string]string{
		"'a b': {}":                             ".a b: is not a topic's name",
		"__consumer_offsets: {}":                ".__consumer_offsets: is Kafka's own topic",
		"a.b: {}, a_b: {}":                      ".a_b: collides with topic a.b",
		"a: {partitions: 0}":                    ".a.partitions: must be from 1 to 10000",
		"a: {config: {log.retention.hours: 1}}": ".a.config.log.retention.hours: is a broker setting",
		"a: {config: {replication.factor: 1}}":  ".a.config.replication.factor: is no topic setting",
		`a: {config: {retention.ms: "1\nb=2"}}`: ".a.config.retention.ms: must be one line",
	} {
		_, err := loadKafka("", "events", "topics: {"+topics+"}")
		if want = "f.yaml:5: kafka.events.topics" + want; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want only %s", topics, err, want)
		}
	}
}
