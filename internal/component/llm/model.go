package llm

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
	"github.com/mlplat/kubectl-mlplat/internal/lookup/hub"
	"github.com/mlplat/kubectl-mlplat/internal/sizing"
)

// modelPin is the key under which a bundle holds its modelFacts.
const modelPin = "model"

// modelFacts is what the check named model needs beside the pods themselves.
// Revisions store it, so that scale and rollback need no file. Add fields; never rename them.
type modelFacts struct {
	Engine   string `json:"engine"`
	Model    string `json:"model"`
	OnVolume bool   `json:"onVolume,omitempty"`
	// Info is what modelInfo held.
	Info  *checkpoint.Files    `json:"info,omitempty"`
	Roles map[string]roleFacts `json:"roles"`
}

type roleFacts struct {
	Resource string `json:"resource"`
	Product  string `json:"product,omitempty"`
	Memory   string `json:"memory,omitempty"`
	// OwnCommand may do anything before it starts the engine, or to its flags.
	OwnCommand bool `json:"ownCommand,omitempty"`
}

func (r *renderer) pinModel() {
	l := r.spec
	if l.Engine == EngineCustom {
		return
	}
	facts := modelFacts{Engine: l.Engine, Model: l.Model, OnVolume: l.Weights.OnVolume(), Info: l.info, Roles: map[string]roleFacts{}}
	if last := parseFacts(r.Pinned(modelPin)); last != nil && l.ModelInfo != "" && l.info == nil {
		facts.Info = last.Info
	}
	for _, pool := range r.pools {
		facts.Roles[pool.Role] = roleFacts{
			Resource: string(pool.AcceleratorName()), Product: pool.AcceleratorProduct, Memory: pool.AcceleratorMemory, OwnCommand: len(pool.Command) > 0,
		}
	}
	encoded, err := json.Marshal(facts)
	if err != nil {
		r.Errorf(r.Path+".modelInfo", "%v", err)
	}
	r.Pin(modelPin, string(encoded))
}

// factsOf returns nil for a component that is no LLM, has a custom engine, or was stored before there were facts.
func factsOf(b *bundle.Bundle, c *bundle.Component) *modelFacts {
	if c == nil {
		return nil
	}
	return parseFacts(b.Pins[c.Origin.Path+"."+modelPin])
}

func parseFacts(pin string) *modelFacts {
	var facts modelFacts
	if json.Unmarshal([]byte(pin), &facts) != nil {
		return nil
	}
	return &facts
}

// validateModel finds the mistakes about a model that need no look-up, and reads modelInfo.
func (l *LLM) validateModel(v *component.Validator, at string) {
	if len(v.Places) == 0 {
		// A stack from a revision has no files around it, and must still scale if an earlier release let a mistake in.
		return
	}
	if l.Engine == EngineCustom {
		if l.ModelInfo != "" {
			v.Errorf(at+".modelInfo", "is for the check named model, which cannot judge a custom engine; remove it")
		}
		return
	}
	isWebPage := strings.HasPrefix(l.Model, "http://") || strings.HasPrefix(l.Model, "https://") || hub.IDInURL(l.Model) != ""
	if err := hub.CheckID(l.Model); err != nil && isWebPage && !l.Weights.OnVolume() {
		v.Errorf(at+".model", "%v", err)
	}
	l.validateFit(v, at, &l.Instances)
	for role, own := range l.roles() {
		if role != RoleEngine {
			l.validateFit(v, document.Child(at, role), own)
		}
	}
	if l.ModelInfo != "" {
		l.readModelInfo(v, at+".modelInfo")
	}
}

// validateFit checks what was typed at one level.
func (l *LLM) validateFit(v *component.Validator, at string, own *Instances) {
	for _, mistake := range (fit.Engine{Name: l.Engine, Args: own.Args}).Mistakes() {
		v.Errorf(document.Item(at+".args", mistake.Index), "%s", mistake.Message)
	}
	card := own.inherit(l.Instances)
	_, err := sizing.Named(card.AcceleratorProduct, card.AcceleratorMemory)
	switch {
	case err == nil:
	case own.AcceleratorMemory != "":
		v.Errorf(at+".acceleratorMemory", "%v", err)
	case own.AcceleratorProduct != "":
		v.Errorf(at+".acceleratorProduct", "%v", err)
	}
}

// readModelInfo keeps only what reads as a model's, so that no other file of this machine can get into a revision.
func (l *LLM) readModelInfo(v *component.Validator, at string) {
	location := l.ModelInfo
	if file := v.Places.Origin(at).File; !filepath.IsAbs(location) {
		location = filepath.Join(filepath.Dir(file), location)
	}
	files, err := hub.ReadPath(location, l.Engine == EngineLlamaCPP)
	if err == nil {
		_, err = checkpoint.Read(files)
	}
	if err != nil {
		v.Errorf(at, "%v; name a folder with the model's config.json, or for llama.cpp its .gguf file", err)
		return
	}
	l.info = &files
}
