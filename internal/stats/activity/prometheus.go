package activity

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

// Prometheus is a server that keeps one cluster's metrics.
type Prometheus struct {
	api promv1.API
	// address is for messages, and has no password.
	address string
}

// NewPrometheus checks an address without contacting it.
func NewPrometheus(address string) (*Prometheus, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("give an address such as http://localhost:9090")
	}
	client, err := api.NewClient(api.Config{Address: address})
	if err != nil {
		return nil, err
	}
	parsed.User, parsed.RawQuery = nil, ""
	return &Prometheus{api: promv1.NewAPI(client), address: parsed.String()}, nil
}

// Latest returns the newest reading of every card.
func (p *Prometheus) Latest(ctx context.Context) ([]Reading, error) {
	samples, err := p.query(ctx, fmt.Sprintf(`{__name__=~%q}`, strings.Join(allMetrics(), "|")), time.Time{})
	if err == nil && len(samples) == 0 {
		err = p.errNoMetrics()
	}
	return readingsOf(samples), err
}

func (p *Prometheus) errNoMetrics() error {
	return fmt.Errorf("the Prometheus at %s has no metrics from NVIDIA's, Ascend's or AMD's exporter", p.address)
}

// query evaluates an expression at a time, or for the zero time at the server's present.
func (p *Prometheus) query(ctx context.Context, expression string, at time.Time) (model.Vector, error) {
	value, warnings, err := p.api.Query(ctx, expression, at)
	samples, isVector := value.(model.Vector)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	switch {
	case err != nil:
	case len(warnings) > 0:
		// That is how a server says that it could reach only a part of its data.
		err = fmt.Errorf("its answer is incomplete: %s", warnings[0])
	case !isVector:
		err = errors.New("its answer is not a list of samples")
	default:
		return samples, nil
	}
	return nil, fmt.Errorf("asking the Prometheus at %s: %w", p.address, err)
}
