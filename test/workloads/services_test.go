//go:build workloads && linux

package workloads

import (
	"errors"
	"testing"
)

func TestModelAndApp(t *testing.T) {
	t.Parallel()
	s := newScenario(t, "services.yaml", modelImage, appImage)
	s.claim("ml-models", map[string][]byte{"v1": []byte("first weights"), "v2": []byte("second weights")})
	predict := func() (string, error) {
		var answer struct {
			Weights  string
			ReadOnly bool
		}
		if err := s.atNodePort(30080).get("/predict", &answer); err != nil {
			return "", err
		}
		if !answer.ReadOnly {
			return "", errors.New("the model's claim is mounted for writing")
		}
		return answer.Weights, nil
	}

	t.Log("The app reaches the model through its injected endpoint.")
	s.deploy()
	s.awaitAnswer(predict)
	traffic := s.startTraffic(4, predict)
	traffic.await("first weights")

	t.Log("A version change under load drops no request, and leaves the app alone.")
	app := s.lives("web-")
	s.set("models.iris.version=v2")
	s.deploy()
	s.awaitPods("iris-", 2)
	traffic.await("second weights")
	s.requireUndisturbed(app)

	t.Log("logs shows every pod.")
	logs := s.mlplat(0, "logs", "shop", "iris").stdout
	for _, pod := range s.pods("iris-") {
		requireText(t, logs, pod.Name, "loaded v2")
	}

	t.Log("A crash's log is in the deploy's error, and the old version keeps serving.")
	s.set("models.iris.version=v3")
	requireText(t, s.mlplat(4, s.deployArgs()...).stderr, "no weights at /models/v3")
	requireText(t, s.mlplat(0, "logs", "shop", "iris", "--previous").stdout, "no weights at /models/v3")
	traffic.await("second weights")

	t.Log("A rollback removes the crashing pod.")
	s.mlplat(0, "rollback", "shop")
	s.awaitPods("iris-", 2)
	traffic.await("second weights")
	traffic.requireNoneDropped()
}
