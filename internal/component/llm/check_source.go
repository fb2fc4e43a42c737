package llm

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
	"github.com/mlplat/kubectl-mlplat/internal/lookup/hub"
)

const useModelInfo = "set modelInfo to a folder with the model's config.json, or silence this with --skip-check model"

// modelSource is what could be learnt about a launch's model.
type modelSource struct {
	// files are nil if the model could not be read.
	files *checkpoint.Files
	// doubt says why the files may not be those that the engine loads.
	doubt string
	// The finding about getting the model, if there is one.
	severity   finding.Severity
	cause, fix string
}

// findModel reads modelInfo, else asks the hub as the pod will, and else reads the model as the caller can.
func (l *launch) findModel(ctx context.Context, client hub.Client) modelSource {
	model := hub.ModelOf(l.Model, l.engine)
	onHub := hub.CheckID(model.ID) == nil
	switch {
	case l.Info != nil:
		return modelSource{files: l.Info}
	case !onHub || l.OnVolume && !strings.Contains(model.ID, "/"):
		return modelSource{severity: finding.Unknown, cause: "not checked: the files of " + l.Model + " cannot be seen from here", fix: useModelInfo}
	case l.OnVolume:
		files, err := client.Find(ctx, model)
		if err != nil {
			return unreadModel(err)
		}
		return modelSource{files: &files, doubt: "the volume may hold another checkpoint than " + model.ID + "; set modelInfo to be sure"}
	}

	// The pod's own mirror may be one that only the cluster reaches, so the caller's hub is asked at the same time.
	asCaller := model
	if client.HasOwnEndpoint(model) {
		asCaller.Endpoint = ""
		go func() { _, _ = client.Ask(ctx, asCaller, client.OwnToken()) }()
	}
	files, err := client.Ask(ctx, model, l.token())
	if err == nil {
		return modelSource{files: &files}
	}
	source := l.explain(err, client, model)
	if source.severity == finding.Error {
		return source
	}
	if files, err := client.Find(ctx, asCaller); err == nil {
		if source.severity == finding.Unknown {
			return modelSource{files: &files}
		}
		source.files = &files
	}
	return source
}

func unreadModel(err error) modelSource {
	return modelSource{severity: finding.Unknown, cause: "not checked: " + err.Error(), fix: useModelInfo}
}

func (l *launch) token() string {
	return cmp.Or(l.engine.Flag("--hf-token", "-hft"), l.env.Values["HF_TOKEN"], l.env.Values["HUGGING_FACE_HUB_TOKEN"])
}

// explain judges a hub's answer. It is proof only if the hub was asked as the pod will ask it, and the pod has no copy.
func (l *launch) explain(err error, client hub.Client, model hub.Model) modelSource {
	source := modelSource{severity: finding.Error, cause: err.Error()}
	hasToken := l.token() != ""
	switch {
	case errors.Is(err, hub.ErrNoRevision):
		source.fix = "correct --revision in args"
	case errors.Is(err, hub.ErrNoGGUF):
		source.fix = "name a repository of GGUF files and one of its quantisations, as in Qwen/Qwen3-0.6B-GGUF:Q8_0"
	case l.mayAskOtherwise() || hasToken && !client.Trusts(model):
		return unreadModel(err)
	case errors.Is(err, hub.ErrGated) && hasToken:
		source.cause += ", and the token's account is not one"
		source.fix = "accept the model's terms on its page with that account, or use another token"
	case errors.Is(err, hub.ErrGated):
		source.cause += ", and the pods have no token"
		source.fix = "accept the model's terms on its page, put your token in a Secret, and set weights: {token: {secret: NAME}}"
	case errors.Is(err, hub.ErrNoModel) && hasToken:
		source.cause += ", nor one that the token may read"
		source.fix = "correct the id, or use a token that may read the model"
	case errors.Is(err, hub.ErrNoModel), errors.Is(err, hub.ErrNotListed) && model.Endpoint != "":
		source.fix = "correct the id; for a private model, set weights: {token: {secret: NAME}}"
	default:
		return unreadModel(err)
	}
	if l.mayHaveCopy() {
		source.severity = finding.Warning
		source.cause += "; it starts only if the pods already have the weights"
	}
	return source
}

// mayAskOtherwise reports whether the pod may have a token or a hub that could not be read from here.
func (l *launch) mayAskOtherwise() bool {
	matters := func(name string) bool {
		return strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING_FACE_") || strings.Contains(name, "MODELSCOPE")
	}
	hasOther := l.env.Values["HF_TOKEN_PATH"] != "" || l.env.Values["MODELSCOPE_API_TOKEN"] != "" || strings.Contains(l.token(), "$(")
	return l.env.Partial || hasOther || slices.ContainsFunc(l.env.Unread, matters)
}

// mayHaveCopy reports whether the pod may find the weights without the hub.
func (l *launch) mayHaveCopy() bool {
	spec, env := &l.workload.Template.Spec, l.env.Values
	if l.OwnCommand || len(spec.InitContainers) > 0 || fit.IsOn(env["HF_HUB_OFFLINE"]) {
		return true
	}
	for _, folder := range []string{env["HF_HOME"], env["HF_HUB_CACHE"], env["MODELSCOPE_CACHE"], env["LLAMA_CACHE"], l.engine.Flag("--download-dir")} {
		if folder != "" && !l.startsEmpty(folder) {
			return true
		}
	}
	return false
}

// startsEmpty reports whether a folder lies on an emptyDir, and has no other volume inside it.
func (l *launch) startsEmpty(folder string) bool {
	within := func(inner, outer string) bool { return strings.HasPrefix(path.Clean(inner)+"/", path.Clean(outer)+"/") }
	var empty bool
	for _, mount := range l.container.VolumeMounts {
		if !within(folder, mount.MountPath) && !within(mount.MountPath, folder) {
			continue
		}
		isEmptyDir := func(volume corev1.Volume) bool { return volume.Name == mount.Name && volume.EmptyDir != nil }
		if empty = slices.ContainsFunc(l.workload.Template.Spec.Volumes, isEmptyDir); !empty {
			return false
		}
	}
	return empty
}
