//go:build workloads && linux

package workloads

import (
	"strings"
	"testing"
)

func TestSurge(t *testing.T) {
	forEachEngine(t, "guarded.yaml", func(t *testing.T, s *scenario, front endpoint) {
		testUpdates(t, s, front)

		t.Log("test names an instance that is ready, but answers with errors.")
		s.set("llms.chat.decode.env.REVISION=faulty")
		s.deploy()
		requireText(t, s.mlplat(4, "test", "shop").String(), "chat-decode-0", "this revision cannot generate")
	})
}

func TestBlueGreen(t *testing.T) {
	forEachEngine(t, "guarded.yaml", func(t *testing.T, s *scenario, front endpoint) {
		s.set("llms.chat.strategy.type=BlueGreen", "llms.chat.verify=true", "llms.chat.decode.pods=2")
		answers := testUpdates(t, s, front, "faulty")
		for _, answer := range answers {
			if strings.Contains(answer, "@first") && strings.Contains(answer, "@second") {
				t.Fatalf("an old and a new instance worked together: %s", answer)
			}
		}
	})
}

// testUpdates deploys one prefill and one decode instance with a key. Under steady requests, it updates them once well
// and then badly: to a revision that crashes, and to each of the others given. It returns every answer.
func testUpdates(t *testing.T, s *scenario, front endpoint, badRevisions ...string) []string {
	s.deploy()
	chat := front.withKey(s.secret("llm", "token")).chat("stand-in")
	s.awaitAnswer(chat)

	t.Log("Only the right key is let in, and test finds it.")
	requireKeyIsChecked(t, front, "stand-in")
	s.mlplat(0, "test", "shop")

	t.Log("A good update drops no request.")
	traffic := s.startTraffic(4, chat)
	traffic.await("@first")
	pods := len(s.pods(""))
	s.set("llms.chat.env.REVISION=second")
	s.deploy()
	s.awaitPods("", pods)
	traffic.await("@second")

	for _, revision := range append(badRevisions, "broken") {
		t.Logf("Nor does a %s one.", revision)
		serving := s.lives("")
		failed := s.mlplat(4, s.deployArgs("--set", "llms.chat.env.REVISION="+revision, "--rollback-on-failure")...)
		requireText(t, failed.stderr, "this revision cannot")
		s.awaitPods("", pods)
		s.requireUndisturbed(serving)
		traffic.await("@second")
	}
	traffic.requireNoneDropped()
	return traffic.answers
}

func requireKeyIsChecked(t *testing.T, front endpoint, model string) {
	t.Helper()
	for _, key := range []string{"", "wrong"} {
		if answer, err := front.withKey(key).chat(model)(); err == nil || !strings.HasPrefix(err.Error(), "401 ") {
			t.Fatalf("the key %q got %q and %v, want status 401", key, answer, err)
		}
	}
}
