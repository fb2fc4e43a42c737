package activity

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

const (
	// maxSilence ends the reading when no exporter has answered for so long, as behind a network policy.
	maxSilence     = 2 * time.Second
	maxMetricsSize = 32 << 20
)

// ErrSilent means that the exporters stopped answering.
var ErrSilent = errors.New("no answer in time")

var errForbidden = errors.New("you may not get pods/proxy")

// Exporter is the pod that measures a node's cards.
type Exporter struct {
	Namespace, Pod, Node string
	Port                 int32
}

// Scrape asks exporters through the API server's proxy. It returns what it got, and the first reason for the rest.
func Scrape(ctx context.Context, client *kube.Client, exporters []Exporter) (map[Exporter][]Reading, error) {
	ctx, stop := context.WithCancelCause(kube.WithoutRetry(ctx))
	defer stop(nil)
	silence := time.AfterFunc(maxSilence, func() { stop(ErrSilent) })
	defer silence.Stop()

	var (
		group     errgroup.Group
		mu        sync.Mutex
		forbidden sync.Map // of namespaces
	)
	group.SetLimit(kube.PodParallelism)
	readings, problems := map[Exporter][]Reading{}, make([]error, len(exporters))
	for i, exporter := range exporters {
		group.Go(func() error {
			if _, refused := forbidden.Load(exporter.Namespace); refused {
				return nil
			}
			samples, err := exporter.scrape(ctx, client)
			switch {
			case errors.Is(err, errForbidden):
				forbidden.Store(exporter.Namespace, true)
				problems[i] = fmt.Errorf("%w in namespace %s", err, exporter.Namespace)
			case err != nil:
				problems[i] = fmt.Errorf("exporter %s/%s: %w", exporter.Namespace, exporter.Pod, cmp.Or(context.Cause(ctx), err))
			default:
				mu.Lock()
				defer mu.Unlock()
				silence.Reset(maxSilence)
				readings[exporter] = readingsOf(samples)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in problems
	return readings, cmp.Or(problems...)
}

func (e Exporter) scrape(ctx context.Context, client *kube.Client) (model.Vector, error) {
	address := client.Core.RESTClient().Get().Namespace(e.Namespace).
		Resource("pods").Name(fmt.Sprintf("%s:%d", e.Pod, e.Port)).SubResource("proxy").Suffix("metrics").URL()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	// Anybody's pod can bear an exporter's labels, and its redirect would take the user's credentials along.
	direct := *client.HTTP
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := direct.Do(request)
	if err != nil {
		return nil, errors.New(kube.Explain(err))
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return parse(io.LimitReader(response.Body, maxMetricsSize))
	case http.StatusForbidden:
		return nil, errForbidden
	default:
		return nil, fmt.Errorf("the answer was %s", response.Status)
	}
}

// parse reads only the lines that matter. The rest is most of the text, and a flaw in it must not cost the figures.
func parse(text io.Reader) (model.Vector, error) {
	var wanted bytes.Buffer
	metrics, lines := allMetrics(), bufio.NewScanner(text)
	lines.Buffer(nil, maxMetricsSize)
	for lines.Scan() {
		if name, _, _ := bytes.Cut(lines.Bytes(), []byte("{")); slices.Contains(metrics, string(name)) {
			wanted.Write(lines.Bytes())
			wanted.WriteByte('\n')
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&wanted)
	if err != nil {
		return nil, err
	}
	return expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
}
