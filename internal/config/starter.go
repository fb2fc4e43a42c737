package config

import (
	"bytes"
	"cmp"
	_ "embed" // for the template
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

//go:embed starter.yaml.tmpl
var starterTemplate string

// Starter is what a new stack file is made from. Each field is named as the flag of init that sets it.
type Starter struct {
	Name, Namespace string
	// Kind is one of StarterKinds.
	Kind string
	// Image and Model may be empty, for their kind's default.
	Image, Model string
}

// StarterKinds lists the kinds of component that a starter can hold.
func StarterKinds() []string { return []string{"app", "model", "llm", "kafka"} }

// StarterName makes a release's name from a folder's.
func StarterName(folder string) string {
	const longest = 40
	name := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(folder), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "demo")
}

// WithDefaults fills in the image or the model that the kind needs.
func (s Starter) WithDefaults() Starter {
	switch s.Kind {
	case "app":
		s.Image = cmp.Or(s.Image, "nginxinc/nginx-unprivileged:1.27-alpine")
	case "model":
		s.Image = cmp.Or(s.Image, "registry.example/model-server:1")
	case "llm":
		s.Model = cmp.Or(s.Model, "Qwen/Qwen3-0.6B")
	}
	return s
}

// Text returns a commented stack file that loads as it is, or else Problems whose places are the flags to change.
func (s Starter) Text() ([]byte, error) {
	if s.Model != "" && s.Kind != "llm" {
		return nil, exit.Errorf(exit.Usage, "--model goes with --kind llm")
	}
	parsed, err := template.New("starter").Funcs(template.FuncMap{"quote": quoteIfNeeded}).Parse(starterTemplate)
	if err != nil {
		return nil, fmt.Errorf("reading the starter's template: %w", err)
	}
	var text bytes.Buffer
	if err := parsed.Execute(&text, struct {
		Starter
		APIVersion, Schema string
	}{s.WithDefaults(), APIVersion, SchemaFile}); err != nil {
		return nil, fmt.Errorf("filling in the starter: %w", err)
	}

	_, err = Load([]document.File{{Name: DefaultFile, Data: text.Bytes()}}, nil)
	problems, _ := errors.AsType[document.Problems](err)
	for i := range problems {
		at := &problems[i].Origin
		at.File, at.Line, at.Path = "", 0, "--"+at.Path[strings.LastIndex(at.Path, ".")+1:]
	}
	return text.Bytes(), err
}

func quoteIfNeeded(text string) string {
	if regexp.MustCompile(`^[A-Za-z]([\w./:@-]*\w)?$`).MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
