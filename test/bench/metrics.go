package main

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	metrics "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// metricsServer answers with a list that was encoded beforehand, so that its own work is not timed.
type metricsServer struct {
	*httptest.Server
	podList atomic.Pointer[[]byte]
}

func (c *cluster) serveMetrics(ctx context.Context) (*metricsServer, error) {
	certificate, err := c.ServingCertificate()
	if err != nil {
		return nil, err
	}
	s, mux := &metricsServer{}, http.NewServeMux()
	mux.HandleFunc(simulator.MetricsPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		_, _ = io.WriteString(w, `{"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": "metrics.k8s.io/v1beta1",
			"resources": [{"name": "pods", "kind": "PodMetrics", "namespaced": true, "verbs": ["list"]}]}`)
	})
	mux.HandleFunc(simulator.MetricsPath+"/pods", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
		_, _ = w.Write(*s.podList.Load())
	})
	s.Server = httptest.NewUnstartedServer(mux)
	s.TLS, s.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, log.New(io.Discard, "", 0)
	s.StartTLS()

	if err = errors.Join(s.cover(0), simulator.RegisterMetrics(ctx, c.client, int32(s.Listener.Addr().(*net.TCPAddr).Port))); err == nil {
		err = await(ctx, "the metrics API", func() error {
			return c.client.Discovery().RESTClient().Get().AbsPath(simulator.MetricsPath).Do(ctx).Error()
		})
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// cover sets how many of the fleet's pods have metrics.
func (s *metricsServer) cover(pods int) error {
	list := &metrics.PodMetricsList{TypeMeta: metav1.TypeMeta{APIVersion: metrics.SchemeGroupVersion.String(), Kind: "PodMetricsList"}}
	for i := range pods {
		list.Items = append(list.Items, fleetMetrics(i))
	}
	body, err := runtime.Encode(protobuf.NewSerializer(nil, nil), list)
	s.podList.Store(&body)
	return err
}
