//go:build workloads && linux

package workloads

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// The real engine needs whole processors, so these tests run one after the other.

const enginePort = 8000

func newVLLMScenario(t *testing.T) *scenario {
	t.Helper()
	s := newScenario(t, "vllm.yaml", realVLLMImage, vllmRouterImage)
	s.startHub()
	return s
}

// enginePod returns the first running pod with the prefix.
func (s *scenario) enginePod(prefix string) corev1.Pod {
	s.t.Helper()
	pods := s.pods(prefix)
	index := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	if index < 0 {
		s.t.Fatalf("no pod named %s* is running", prefix)
	}
	return pods[index]
}

func TestVLLMPrefillDecode(t *testing.T) {
	s := newVLLMScenario(t)
	s.set("llms.chat.prefill.instances=1", "llms.chat.decode.instances=1")
	chat := s.exposeChat().chat("smol")
	s.deploy()
	requireText(t, s.awaitAnswer(chat), "Paris")

	t.Log("Decode fetched the prompt's cache, and did not compute it again.")
	const computed = `vllm:prompt_tokens_by_source_total\{.*source="local_compute".*\} (\d+)`
	const fetched = `vllm:prompt_tokens_by_source_total\{.*source="external_kv_transfer".*\} (\d+)`
	prompt := s.engineMetric("chat-prefill-", computed)
	again, received := s.engineMetric("chat-decode-", computed), s.engineMetric("chat-decode-", fetched)
	t.Logf("Prefill computed %d tokens; decode received %d and computed %d.", prompt, received, again)
	// An engine always computes the last token of a prompt itself, for the logits.
	if prompt < 10 || received < prompt-1 || again > 1 {
		t.Fatal("the cache was not transferred")
	}
}

// engineMetric returns the number that the pattern captures in the metrics of the first pod with the prefix.
func (s *scenario) engineMetric(prefix, pattern string) int {
	s.t.Helper()
	metrics, err := s.at(s.enginePod(prefix).Status.PodIP, enginePort).send(http.MethodGet, "/metrics", "")
	check(s.t, err)
	match := regexp.MustCompile(pattern).FindStringSubmatch(metrics)
	if match == nil {
		s.t.Fatalf("nothing matches %s in:\n%s", pattern, metrics)
	}
	number, err := strconv.Atoi(match[1])
	check(s.t, err)
	return number
}
