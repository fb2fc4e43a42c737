package kafka

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

const (
	roleTopics = "topics"
	pinTopics  = "topics"
	// topicTime allows for the few Java programs that each topic takes.
	topicTime = 30 * time.Second
)

//go:embed topics.sh
var topicsScript string

// Topic is a topic that exists before anything that needs the cluster starts. It is never deleted.
type Topic struct {
	// Partitions can only grow. Without it, a new topic gets the brokers' num.partitions.
	Partitions *int32 `json:"partitions,omitempty"`
	// Config holds topic settings, such as retention.ms.
	Config map[string]string `json:"config,omitempty"`
}

// knownTopic is what a release remembers of a topic, which outlives its place in the file.
type knownTopic struct {
	Partitions int32 `json:"partitions,omitempty"`
	// Keys are the settings that the file has ever had. Any others are somebody else's, and are left alone.
	Keys []string `json:"keys,omitempty"`
	// Dropped means that the file no longer has the topic.
	Dropped bool `json:"dropped,omitempty"`
}

func knownTopics(pin string) map[string]knownTopic {
	known := map[string]knownTopic{}
	_ = json.Unmarshal([]byte(pin), &known) // There is no pin until there is a topic.
	return known
}

// rememberTopics adds the file's topics to those of earlier revisions.
func (r renderer) rememberTopics() map[string]knownTopic {
	known := knownTopics(r.Pinned(pinTopics))
	for name, topic := range known {
		topic.Dropped = true
		known[name] = topic
	}
	for name, topic := range r.spec.Topics {
		keys := slices.AppendSeq(known[name].Keys, maps.Keys(topic.Config))
		slices.Sort(keys)
		known[name] = knownTopic{Partitions: *cmp.Or(topic.Partitions, new(known[name].Partitions)), Keys: slices.Compact(keys)}
	}
	if len(known) > 0 {
		pin, _ := json.Marshal(known) // Numbers and strings always encode.
		r.Pin(pinTopics, string(pin))
	}
	return known
}

// addTopics adds a Job that makes the topics from inside the cluster, once every broker is there to take its share.
func (r renderer) addTopics(brokerStep string) {
	known := r.rememberTopics()
	if len(r.spec.Topics) == 0 || *r.spec.Brokers == 0 {
		return
	}
	const scratch = "tmp"
	p := render.Pod{
		Role: roleTopics, Path: r.Path + ".topicPods", Settings: r.spec.TopicPods,
		Container: corev1.Container{
			Name:    roleTopics,
			Image:   r.spec.Image,
			Command: []string{"bash", "-c", render.Literal(topicsScript), roleTopics},
			Args:    r.topicArguments(known),
			Env: []corev1.EnvVar{
				{Name: "BOOTSTRAP_SERVER", Value: r.Endpoints[r.Name]},
				{Name: heapVariable, Value: "-Xmx128m"},
				{Name: "LOG_DIR", Value: "/tmp/logs"},
			},
			Resources:    corev1.ResourceRequirements{Requests: requests("100m", "256Mi")},
			VolumeMounts: []corev1.VolumeMount{{Name: scratch, MountPath: "/tmp"}},
		},
		Spec: corev1.PodSpec{
			Volumes: []corev1.Volume{{Name: scratch, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		},
	}
	runUnprivileged(&p)
	r.AllowStartup(time.Duration(len(r.spec.Topics)) * topicTime)
	step := r.Step(r.Name+"."+roleTopics, bundle.Gate{Step: brokerStep})
	job := r.Add(step, r.Job(r.nameOf(roleTopics), roleTopics, p.Settings, p))
	job.Origin, job.Idempotent, job.Keys = r.Places.Origin(r.Path+".topics"), true, map[string]bundle.Origin{}
	for name := range r.spec.Topics {
		job.Keys[partitionsKey(name)] = r.Places.Origin(r.Path + "." + partitionsKey(name))
	}
}

func partitionsKey(topic string) string { return "topics." + topic + ".partitions" }

// topicArguments carry the user's text to the script, which has none of it.
func (r renderer) topicArguments(known map[string]knownTopic) []string {
	var arguments []string
	for _, name := range slices.Sorted(maps.Keys(r.spec.Topics)) {
		topic := r.spec.Topics[name]
		if topic.Partitions != nil {
			arguments = append(arguments, fmt.Sprint("--partitions=", *topic.Partitions))
		}
		for _, key := range known[name].Keys {
			if value, set := topic.Config[key]; set {
				arguments = append(arguments, render.Literal("--config="+key+"="+value))
			} else {
				arguments = append(arguments, "--delete-config="+key)
			}
		}
		arguments = append(arguments, "--topic="+name)
	}
	return arguments
}
