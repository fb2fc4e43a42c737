package deploy

import (
	"context"
	"crypto/rand"
	"os"

	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// Deploy makes the cluster match the user's files.
type Deploy struct {
	Source source.Source
	Mode   source.Mode
	// WriteBack puts remapped node ports in the files.
	WriteBack bool
}

func (d Deploy) release() Release {
	name, namespace := d.Source.Release()
	return Release{Name: name, Namespace: namespace}
}

func (d Deploy) goal(ctx context.Context, r *run, past records) (*goal, error) {
	action := "deploy"
	if flag := d.Mode.Flag(); flag != "" {
		action += " " + flag
	}
	wanted := target{source: formats.KeepInstalled(d.Source, past.last), mode: d.Mode, action: action}
	g, err := r.render(ctx, wanted, past)
	if err != nil {
		return nil, err
	}
	if d.Mode == source.Anything {
		if g, err = r.supplySecrets(ctx, wanted, g); err != nil {
			return nil, err
		}
		g.startStopped()
	}
	if past.last != nil && len(past.last.Scaled) > 0 {
		g.reviews[registry.Scale] = append(g.reviews[registry.Scale], undoneScaling(d.Source, past.last)...)
	}
	return g, nil
}

// supplySecrets gives a goal new values for its managed Secrets. A component that is updated by copies takes them in a new one,
// which only the cluster's values can tell, so the target is then rendered again.
func (r *run) supplySecrets(ctx context.Context, t target, g *goal) (*goal, error) {
	supply := &plan.SecretSupply{Getenv: os.Getenv, Generate: rand.Text}
	renewals := map[string]int{}
	for _, component := range (plan.Input{Bundle: g.bundle, Snapshot: g.snapshot, Supply: supply}).OutdatedCopies() {
		renewals[component] = g.history.LatestNumber() + 1
	}
	if len(renewals) > 0 {
		t.source = renewing{Source: t.source, renewals: renewals}
		var err error
		if g, err = r.render(ctx, t, g.records); err != nil {
			return nil, err
		}
	}
	g.supply = supply
	return g, nil
}

// editsFiles reports whether the run has remapped ports to put in the user's files.
func (r *run) editsFiles(p *proposal) bool {
	request, isDeploy := r.request.(Deploy)
	return isDeploy && request.WriteBack && !r.DryRun && len(remapped(p.bundle)) > 0
}

// writeBack edits them, and makes the request that of the files as they now read.
func (r *run) writeBack(p *proposal) error {
	request, ports := r.request.(Deploy), remapped(p.bundle)
	edited, err := request.Source.WritePorts(ports)
	if err != nil {
		return err
	}
	for _, port := range ports {
		r.Console.Notef("%s: changed %d to %d.", port.Origin, port.Requested, port.Number)
	}
	request.Source = edited
	r.request = request
	return nil
}
