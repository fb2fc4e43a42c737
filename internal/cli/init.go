package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

type initOptions struct {
	path    string
	starter stack.Starter
	cards   cardFlags
}

func newInit(env *env) *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a commented stack file to start from",
		Long: `Write a commented stack file with one component, and beside it the schema from which editors complete keys.

On a terminal it asks for what the flags leave open; elsewhere it takes the defaults. It never overwrites a file.

For a model it works out the accelerators and the flags with which it starts, as fit does.`,
		Example: `  # Answer three questions and get ./mlplat.yaml
  kubectl mlplat init

  # Start an LLM service for namespace team-a, without questions
  kubectl mlplat init --name chat --kind llm --model Qwen/Qwen3-8B -n team-a

  # Only look at a starter
  kubectl mlplat init --kind kafka -f -`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.path, "filename", "f", stack.DefaultFile, "File to write, or - for standard output")
	flags.StringVar(&o.starter.Name, "name", "", "Name of the release (default: the folder's)")
	choiceFlag(cmd, &o.starter.Kind, "kind", "", "Kind of the component, by default app", stack.StarterKinds()...)
	flags.StringVar(&o.starter.Image, "image", "", "Image of the component")
	flags.StringVar(&o.starter.Model, "model", "", "Hugging Face id or folder of the model; implies --kind llm")
	o.cards.register(cmd)
	return cmd
}

func (o *initOptions) run(ctx context.Context, env *env) error {
	if info, err := os.Stat(o.path); o.path == "" || err == nil && info.IsDir() || strings.HasSuffix(o.path, "/") {
		o.path = filepath.Join(o.path, stack.DefaultFile)
	}
	// Looking first spares the questions. Only the exclusive create below is a guarantee.
	if _, err := os.Lstat(o.path); err == nil && o.path != "-" {
		return exit.Errorf(exit.Usage, "%s already exists, and init never overwrites; name another file with -f", o.path)
	}
	starter, err := o.complete(ctx, env)
	if err != nil {
		return err
	}
	if starter.Model != "" {
		if starter.Sizing, err = o.size(ctx, env, starter.Model); err != nil {
			return err
		}
	}
	text, err := starter.Text()
	if err != nil {
		return err
	}
	if o.path == "-" {
		_, err := env.Out.Write(text)
		return err
	}
	if err := createFile(o.path, text); err != nil {
		return err
	}
	written, next := o.path, "kubectl mlplat deploy"
	schema := filepath.Join(filepath.Dir(o.path), stack.SchemaFile)
	if err := createFile(schema, []byte(stack.Schema())); err == nil {
		written += ", and " + schema + " for your editor"
	} else if !errors.Is(err, fs.ErrExist) {
		env.Warnf("editors will not find the schema: %v", err)
	}
	if o.path != stack.DefaultFile {
		next += " -f " + o.path
	}
	env.Notef("Wrote %s.\nEdit it, then run: %s", written, next)
	return nil
}

// complete settles what the flags left open, by asking if somebody is there.
func (o *initOptions) complete(ctx context.Context, env *env) (stack.Starter, error) {
	folder, err := filepath.Abs(filepath.Dir(o.path))
	if err != nil {
		return stack.Starter{}, err
	}
	typed, s := o.starter, o.starter
	if typed.Model != "" {
		typed.Kind = typed.WithDefaults().Kind
	}
	s.Name = cmp.Or(s.Name, stack.StarterName(filepath.Base(folder)))
	s.Kind = typed.WithDefaults().Kind
	s.Namespace = env.namespaceFlag()
	prompter := ui.NewPrompter(ctx, env.Streams)
	if _, err := s.Text(); err != nil || prompter == nil || o.path == "-" {
		return s, err
	}

	// ask does nothing after a failure, for a flag that was typed, or where the kind has no default to offer.
	ask := func(question string, field *string, flag, fallback string, check func(string) error) {
		if err == nil && flag == "" && fallback != "" {
			*field, err = prompter.Ask(question, fallback, check)
		}
	}
	loadsWith := func(field *string) func(string) error {
		return func(answer string) error {
			*field = answer
			_, err := s.Text()
			if problems, ok := errors.AsType[document.Problems](err); ok {
				return errors.New(problems[0].Message)
			}
			return err
		}
	}
	kinds := choice{value: &s.Kind, allowed: stack.StarterKinds()}
	ask("Name of the release", &s.Name, typed.Name, s.Name, loadsWith(&s.Name))
	ask(fmt.Sprintf("First component [%s]", strings.Join(kinds.allowed, "/")), &s.Kind, typed.Kind, s.Kind, kinds.Set)
	ask("Image", &s.Image, typed.Image, s.WithDefaults().Image, loadsWith(&s.Image))
	ask("Model on Hugging Face", &s.Model, typed.Model, s.WithDefaults().Model, loadsWith(&s.Model))
	return s, err
}

// createFile writes a new file, and fails with fs.ErrExist if there is one.
func createFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		// Half a file would block the next try.
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
