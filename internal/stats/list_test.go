package stats

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// serve gives a client for a server that misbehaves in ways that a real one cannot be made to on cue.
func serve(t testing.TB, handler http.Handler) *kube.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := kube.New(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func writeJSON(w http.ResponseWriter, code int, value any) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value)
}

func writeError(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	writeJSON(w, int(status.Code), status)
}

// podServer lists pods, and notes how it was asked.
type podServer struct {
	t                   *testing.T
	pods                []corev1.Pod
	noCache, speaksJSON bool
	// expiries is how often the third page is gone, and cuts how often a whole list ends halfway.
	expiries, cuts int

	mu       sync.Mutex
	requests []string
}

func (s *podServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	query := r.URL.Query()
	start, _ := strconv.Atoi(query.Get("continue"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	cached := query.Get("resourceVersion") == "0"
	switch {
	case start > 0 && cached:
		s.t.Error("a continue token came with a resource version")
	case start > 0:
		s.requests = append(s.requests, "next")
	case limit == 0:
		s.requests = append(s.requests, "unpaged")
	case cached:
		s.requests = append(s.requests, "cached")
	default:
		s.requests = append(s.requests, "fresh")
	}
	if start == 2*pageSize && s.expiries > 0 {
		s.expiries--
		writeError(w, apierrors.NewResourceExpired("the continue token is too old"))
		return
	}

	list := &corev1.PodList{Items: s.pods[start:]}
	if limit > 0 && len(list.Items) > limit && (s.noCache || !cached) {
		list.Items, list.Continue = list.Items[:limit], strconv.Itoa(start+limit)
	}
	body := protobufBody(s.t, list)
	if s.speaksJSON {
		body, _ = json.Marshal(list)
	}
	if len(list.Items) == len(s.pods) && s.cuts > 0 {
		s.cuts--
		body = body[:len(body)/2]
	}
	_, _ = w.Write(body)
}

func TestEachPodCountsEveryPodOnce(t *testing.T) {
	const large = 2*pageSize + 1
	pages := []string{"cached", "next", "next"}
	for name, test := range map[string]struct {
		server *podServer
		pods   int
		want   []string
		fails  bool
	}{
		"a small cluster is read fresh":      {server: &podServer{}, pods: 3, want: []string{"fresh"}},
		"a large one from the watch cache":   {server: &podServer{}, pods: large, want: []string{"fresh", "cached"}},
		"or in pages":                        {server: &podServer{noCache: true}, pods: large, want: slices.Concat([]string{"fresh"}, pages)},
		"or in JSON pages":                   {server: &podServer{noCache: true, speaksJSON: true}, pods: large, want: slices.Concat([]string{"fresh"}, pages)},
		"an expired list starts again":       {server: &podServer{noCache: true, expiries: 1}, pods: large, want: slices.Concat([]string{"fresh"}, pages, pages)},
		"one that keeps expiring is unpaged": {server: &podServer{noCache: true, expiries: 9}, pods: large, want: slices.Concat([]string{"fresh"}, pages, pages, pages, []string{"unpaged"})},
		"a broken stream starts again":       {server: &podServer{cuts: 2}, pods: large, want: []string{"fresh", "cached", "cached", "cached"}},
		"so does broken JSON":                {server: &podServer{cuts: 1, speaksJSON: true}, pods: 9, want: []string{"fresh", "fresh"}},
		"but not for ever":                   {server: &podServer{cuts: 9}, pods: 9, want: []string{"fresh", "fresh", "fresh", "fresh"}, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := test.server
			server.t = t
			for i := range test.pods {
				server.pods = append(server.pods, runningPod("a", fmt.Sprint("pod-", i), "cpu", "1m"))
			}
			server.pods[0].Status.Phase, server.pods[1].Status.Phase = corev1.PodSucceeded, corev1.PodFailed

			var total Resources
			err := EachPod(t.Context(), serve(t, server), PodQuery{}, func() { total = Resources{} }, func(pod Pod) { total.Add(pod.Requests) })
			if (err != nil) != test.fails {
				t.Fatalf("error: %v", err)
			}
			if want := int64(test.pods - 2); !test.fails && total[corev1.ResourceCPU] != want {
				t.Errorf("counted %d pods, want %d", total[corev1.ResourceCPU], want)
			}
			server.mu.Lock()
			defer server.mu.Unlock()
			if !slices.Equal(server.requests, test.want) {
				t.Errorf("requests: %v, want %v", server.requests, test.want)
			}
		})
	}
}
