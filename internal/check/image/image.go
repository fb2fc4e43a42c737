// Package image finds images that their registry does not have, or has only for other processors than the nodes'.
package image

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/podenv"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/lookup"
	"github.com/mlplat/kubectl-mlplat/internal/lookup/registry"
)

// Check is the check named image.
func Check() check.Check {
	return check.Check{Name: "image", Run: run, Applies: func(in *check.Inspection) bool {
		return slices.ContainsFunc(in.PlannedWorkloads(), (*check.Workload).Starts)
	}}
}

// use is one image of a pod that the run starts.
type use struct {
	image   string
	pod     *corev1.Pod
	subject check.Subject
}

// question is what a registry is asked. The names of the pull secrets are joined, since it must be comparable.
type question struct{ image, pullSecrets string }

func (u use) question() question {
	var names []string
	for _, secret := range u.pod.Spec.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	return question{u.image, strings.Join(names, " ")}
}

func run(ctx context.Context, in *check.Inspection, r *check.Report) error {
	if in.Lookups == nil {
		r.Add(finding.Unknown, check.Subject{}, "no image was checked: "+lookup.ErrOffline.Error(), "silence this with --skip-check image")
		return nil
	}
	uses, err := usesOf(in)
	if err != nil {
		return err
	}
	secrets := podenv.NewReader(ctx, in)
	answers := make([]registry.Image, len(uses))
	failures := make([]error, len(uses))
	// All at once, or a few silent registries would use up the time of the others.
	var asking sync.WaitGroup
	for i, u := range uses {
		asking.Go(func() { answers[i], failures[i] = ask(ctx, in.Lookups, secrets, u.question()) })
	}
	asking.Wait()

	copies := newCopies(ctx, in)
	for i, u := range uses {
		switch answer, failure := answers[i], failures[i]; {
		case errors.Is(failure, registry.ErrDenied):
			r.Add(finding.Unknown, u.subject, fmt.Sprintf("image %s was not checked: %v, so it is private or its name is misspelt", u.image, failure),
				"check the name; for a private image, set imagePullSecrets or log in with docker")
		case failure != nil:
			r.Add(finding.Unknown, u.subject, "its image was not checked: "+failure.Error(), "if only the nodes can reach that registry, use --skip-check image")
		case !answer.Exists:
			reportMissing(r, u, answer, copies.holder(u.image))
		default:
			if err := r.Tolerate(checkArchitecture(in, r, u, answer.Architectures)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// usesOf goes by the pods as the server admits them: a webhook may name a mirror, and a service account pull secrets.
func usesOf(in *check.Inspection) ([]use, error) {
	trials, err := in.Trials()
	if err != nil {
		return nil, err
	}
	var uses []use
	for _, w := range in.PlannedWorkloads() {
		if !w.Starts() {
			continue
		}
		pod := trials[w].Pod
		for container := range check.ContainersOf(&pod.Spec) {
			if container.ImagePullPolicy != corev1.PullNever {
				uses = append(uses, use{image: container.Image, pod: pod, subject: w.Subject()})
			}
		}
	}
	// Where a component has several images, it is not known which key gave which.
	images := map[string][]string{}
	for _, u := range uses {
		if path := u.subject.Origin.Path; !slices.Contains(images[path], u.image) {
			images[path] = append(images[path], u.image)
		}
	}
	for i := range uses {
		if origin := &uses[i].subject.Origin; len(images[origin.Path]) == 1 {
			*origin = in.Plan.Bundle.OriginOf(*origin, "image")
		}
	}
	return uses, nil
}

func ask(ctx context.Context, session *lookup.Session, secrets podenv.Reader, q question) (registry.Image, error) {
	var configs [][]byte
	for _, name := range strings.Fields(q.pullSecrets) {
		data := secrets.Secret(name)
		configs = append(configs, []byte(data[corev1.DockerConfigJsonKey]), []byte(data[corev1.DockerConfigKey]))
	}
	return lookup.Once(ctx, session, q, func(ctx context.Context) (registry.Image, error) { return registry.Ask(ctx, q.image, configs) })
}

func reportMissing(r *check.Report, u use, answer registry.Image, holder string) {
	cause, fix := fmt.Sprintf("the registry has no image %s", u.image), "correct the name, or push the image first"
	tag := u.image[strings.LastIndexAny(u.image, ":/")+1:]
	if likely := document.Suggest(tag, answer.Tags); likely != "" {
		fix = fmt.Sprintf("did you mean the tag %s? If not, push the image first", likely)
	}
	if holder != "" {
		r.Add(finding.Warning, u.subject, fmt.Sprintf("%s; node %s has a copy, but a node without one cannot start the pod", cause, holder), fix)
		return
	}
	r.Add(finding.Error, u.subject, cause, fix)
}
