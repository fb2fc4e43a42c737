package kafka_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

func loadKafka(defaults, name, settings string) (*stack.Config, error) {
	text := "apiVersion: mlplat/v1\nname: shop\ndefaults: {" + defaults + "}\nkafka:\n  " + name + ": {" + settings + "}\n"
	return stack.Parse([]document.File{{Name: "f.yaml", Data: []byte(text)}}, nil)
}

func TestKafkaFaultsAreReportedOnce(t *testing.T) {
	for settings, want := range map[string]string{
		"mode: zookeper": `.mode: unknown value "zookeper"`,
		"quorum: 0":      ".quorum: must be from 1 to 9",
		"brokers: -1":    ".brokers: must be from 0 to 1000",
		"mode: zookeeper, image: mirror.example/apache/kafka:4.1.0": ".image: Kafka 4 and later cannot use ZooKeeper",
		"mode: zookeeper, clusterId: MkU3OEVBNTcwNTJENDM2Qk":        ".clusterId: ZooKeeper keeps",
		"clusterId: 'a; reboot'":                                    ".clusterId: must be the 22 characters",
		"storage: {size: 10}":                                       ".storage.size: 10 is less than a megabyte",
		"storage: {accessMode: ReadOnlyMany}":                       ".storage.accessMode: unknown value",
		"storage: {annotations: {mlplat.io/kafka-quorum: 5}}":       ".storage.annotations.mlplat.io/kafka-quorum: keys that start",
		"config: {log.dirs: /data}":                                 ".config.log.dirs: is set by mlplat",
		"config: {KAFKA_NUM_PARTITIONS: 3}":                         ".config.KAFKA_NUM_PARTITIONS: is not the name of a Kafka setting",
		"external: {host: 'kafka.example:9094'}":                    `.external.host: "kafka.example:9094" is not a host name`,
		"external: {host: 0.0.0.0}":                                 ".external.host: clients cannot connect",
		"external: {nodePorts: [30100, auto, 30100]}":               ".external.nodePorts[2]: node port 30100 is also asked for",
		"external: {nodePorts: [30100]}, ui: {nodePort: 30100}":     ".external.nodePorts[0]: node port 30100 is also asked for",
		"ui: maybe":                             ".ui: must be true, false or a map",
		"quorumPods: {needs: [events]}":         ".quorumPods.needs: belongs on the component",
		"quorumPods: {imagePullPolicy: never}":  ".quorumPods.imagePullPolicy: unknown value",
		"ui: true, nodeSelector: {disk: 'a b'}": ".nodeSelector.disk: ",
	} {
		_, err := loadKafka("", "events", settings)
		if want = "f.yaml:5: kafka.events" + want; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want only %s", settings, err, want)
		}
	}
}

func TestKafkaNamesLeaveRoomForPodLabels(t *testing.T) {
	if _, err := loadKafka("", strings.Repeat("k", 41), ""); err != nil {
		t.Errorf("a StatefulSet name of 52 characters: %v", err)
	}
	if _, err := loadKafka("", strings.Repeat("k", 42), ""); err == nil || !strings.Contains(err.Error(), "shorten it by 1") {
		t.Errorf("a StatefulSet name of 53 characters: %v", err)
	}
}

func TestKafkaPartsInherit(t *testing.T) {
	cfg, err := loadKafka("image: app, args: [serve], accelerators: 1, env: {TZ: UTC}", "events",
		"nodeSelector: {disk: ssd}, env: {KAFKA_OPTS: x}, args: [--override], ui: yes, exporter: false")
	if err != nil {
		t.Fatal(err)
	}
	k := cfg.Kafka["events"]
	if !strings.HasPrefix(k.Image, "apache/kafka:") || k.Accelerators != nil || k.Env["TZ"].Value != "UTC" || k.Exporter != nil {
		t.Errorf("brokers: %+v", k)
	}
	if q := k.QuorumPods; q.Image != k.Image || q.Args != nil || q.NodeSelector["disk"] != "ssd" || len(q.Env) != 2 {
		t.Errorf("quorum: %+v", q)
	}
	if ui := k.UI; !strings.Contains(ui.Image, "kafka-ui") || ui.Args != nil || ui.NodeSelector["disk"] != "ssd" || len(ui.Env) != 1 {
		t.Errorf("UI: %+v", ui)
	}
}

func TestToolsFollowTheBrokersEmptyList(t *testing.T) {
	cfg, err := loadKafka("tolerations: [{key: spot}]", "events", "tolerations: [], ui: true")
	if err != nil {
		t.Fatal(err)
	}
	if k := cfg.Kafka["events"]; len(k.QuorumPods.Tolerations) > 0 || len(k.UI.Tolerations) > 0 {
		t.Errorf("the quorum tolerates %v, and the UI %v", k.QuorumPods.Tolerations, k.UI.Tolerations)
	}
}
