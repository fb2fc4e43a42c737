package simulator

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// servePortForward speaks the kubelet's side of a port-forward, and has the pod's stand-in answer each connection.
func (s *Simulator) servePortForward(w http.ResponseWriter, r *http.Request) {
	pod, err := s.client.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	if _, err := httpstream.Handshake(r, w, []string{portforward.PortForwardProtocolV1Name}); err != nil {
		return
	}
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replySent <-chan struct{}) error {
		go func() {
			defer stream.Close()
			if <-replySent; stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData {
				answerOne(stream, s.standIn(pod))
			}
		}()
		return nil
	})
	if connection != nil {
		<-connection.CloseChan()
	}
}

func answerOne(stream io.ReadWriter, handler http.Handler) {
	request, err := http.ReadRequest(bufio.NewReader(stream))
	if err != nil {
		return
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	_, _ = io.Copy(io.Discard, request.Body)
	_ = answer.Result().Write(stream)
}

// Greeting is what a simulated pod answers to every chat.
const Greeting = "Hello from the sandbox."

// standIn answers as a chat model does, or with errors if the pod's image has the word "erring".
// It asks for the API key that a vLLM engine in the pod would have been given.
func (s *Simulator) standIn(pod *corev1.Pod) http.Handler {
	container := pod.Spec.Containers[0]
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch key := s.apiKey(pod.Namespace, container); {
		case strings.Contains(container.Image, "erring"):
			http.Error(w, `{"error": {"message": "the engine is dead"}}`, http.StatusInternalServerError)
		case key != "" && r.Header.Get("Authorization") != "Bearer "+key:
			http.Error(w, `{"error": "Unauthorized"}`, http.StatusUnauthorized)
		case r.URL.Path == "/v1/chat/completions":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": {\"content\": %q}}]}\n\ndata: [DONE]\n\n", Greeting)
		default:
			fmt.Fprintf(w, "%s %s", r.Method, r.URL.Path)
		}
	})
}

func (s *Simulator) apiKey(namespace string, container corev1.Container) string {
	for _, variable := range container.Env {
		if variable.Name != "VLLM_API_KEY" || variable.ValueFrom == nil || variable.ValueFrom.SecretKeyRef == nil {
			continue
		}
		from := variable.ValueFrom.SecretKeyRef
		if secret, err := s.client.CoreV1().Secrets(namespace).Get(context.Background(), from.Name, metav1.GetOptions{}); err == nil {
			return string(secret.Data[from.Key])
		}
	}
	return ""
}
