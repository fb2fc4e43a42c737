package kafka_test

import (
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

// renderKafka renders one component, events, as the deploy that follows last.
func renderKafka(t *testing.T, last *bundle.Bundle, settings string) *bundle.Bundle {
	t.Helper()
	text := "{apiVersion: mlplat/v1, name: shop, namespace: team, kafka: {events: {" + settings + "}}}"
	cfg, err := stack.Parse([]document.File{{Name: "f.yaml", Data: []byte(text)}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var memory bundle.Memory
	if last != nil {
		memory = last.Memory()
	}
	rendered, err := cfg.Render(memory)
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

// kafkaPods returns the pod templates of the quorum and the brokers.
func kafkaPods(t *testing.T, b *bundle.Bundle) (templates []corev1.PodTemplateSpec) {
	t.Helper()
	for _, object := range b.Objects {
		if object.Ref().Kind == "StatefulSet" {
			set, err := bundle.As[appsv1.StatefulSet](object.Manifest)
			if err != nil {
				t.Fatal(err)
			}
			templates = append(templates, set.Spec.Template)
		}
	}
	return templates
}

func brokerVariable(t *testing.T, b *bundle.Bundle, name string) string {
	t.Helper()
	for _, variable := range kafkaPods(t, b)[1].Spec.Containers[0].Env {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

func TestKafkaRestartsOnlyWhenItMust(t *testing.T) {
	last := renderKafka(t, nil, "brokers: 1, external: {nodePorts: [30001]}")
	for _, step := range []struct {
		settings string
		restarts bool
	}{
		{"brokers: 3, external: {nodePorts: [30001, 30002, 30003]}", false},
		{"brokers: 2, external: {nodePorts: [30001, 30002]}", false},
		{"brokers: 3, external: {nodePorts: [30001, auto, 30009]}, storage: {size: 1Ti}, ui: true", false},
		{"brokers: 3, external: {nodePorts: [30001, 30005, 30009]}", true},
		{"brokers: 3, external: {nodePorts: [30001, 30005, 30009]}, config: {num.partitions: 2}", true},
	} {
		next := renderKafka(t, last, step.settings)
		if restarts := !reflect.DeepEqual(kafkaPods(t, last), kafkaPods(t, next)); restarts != step.restarts {
			t.Errorf("%s: restarts = %t, want %t", step.settings, restarts, step.restarts)
		}
		last = next
	}
}

func TestKafkaReplicationFollowsTheFirstSize(t *testing.T) {
	for _, tt := range []struct {
		first, now, copies, inSync string
		warns                      bool
	}{
		{"brokers: 1", "brokers: 5", "1", "1", false},
		{"brokers: 2", "brokers: 2", "2", "1", false},
		{"brokers: 5", "brokers: 5", "3", "2", false},
		{"brokers: 0", "brokers: 3", "3", "2", false},
		{"brokers: 3", "brokers: 2", "3", "2", true},
		{"brokers: 1", "brokers: 2, config: {default.replication.factor: 2}", "2", "1", false},
	} {
		b := renderKafka(t, renderKafka(t, nil, tt.first), tt.now)
		got := brokerVariable(t, b, "SERVER_PROPERTIES")
		if !strings.Contains(got, "\ndefault.replication.factor="+tt.copies+"\n") || !strings.Contains(got, "\nmin.insync.replicas="+tt.inSync+"\n") ||
			(len(b.Warnings) > 0) != tt.warns {
			t.Errorf("%+v: got warnings %q and\n%s", tt, b.Warnings, got)
		}
	}
}

func TestKafkaSettingsStayText(t *testing.T) {
	b := renderKafka(t, nil, `config: {a: " x\nlog.dirs=/ $(POD_NAME) \\ é😀", b: 0604800000}`)
	const want = `a=\u0020x\u000alog.dirs=/ $$(POD_NAME) \\ \u00e9\ud83d\ude00` + "\nb=0604800000\n"
	if got := brokerVariable(t, b, "SERVER_PROPERTIES"); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s\nwant it to start with:\n%s", got, want)
	}
}

func TestKafkaHeapFitsThePod(t *testing.T) {
	for settings, want := range map[string]string{
		"":                                      "-Xmx512m",
		"resources: {requests: {memory: 64Mi}}": "-Xmx512m",
		"resources: {requests: {memory: 4Gi}}":  "-Xmx2048m",
		"resources: {limits: {memory: 768Mi}}":  "-Xmx384m",
		"resources: {limits: {memory: 64Gi}}":   "-Xmx6144m",
		"env: {KAFKA_HEAP_OPTS: -Xmx9g}":        "-Xmx9g",
	} {
		if got := brokerVariable(t, renderKafka(t, nil, settings), "KAFKA_HEAP_OPTS"); got != want {
			t.Errorf("%s: heap = %s, want %s", settings, got, want)
		}
	}
}
