package cli

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

// stackFlags say where a release's desired state is read from.
type stackFlags struct {
	paths       []string
	assignments []string
	motor       motorFlags

	// own holds just these flags, to tell a typed one from a default out of the user's settings.
	own *pflag.FlagSet
}

func (f *stackFlags) register(cmd *cobra.Command) {
	f.own = pflag.NewFlagSet("input", pflag.ContinueOnError)
	f.own.StringArrayVarP(&f.paths, "filename", "f", nil, "Stack file, a folder of them, or - for standard input; repeat to overlay (default "+stack.DefaultFile+")")
	f.own.StringArrayVar(&f.assignments, "set", nil, "Override one value, as in apps.web.replicas=3; may be repeated")
	cmd.Flags().AddFlagSet(f.own)
	f.motor.register(cmd, f.own)
	completeFlag(cmd, "filename", cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt))
	completeFlag(cmd, "set", cobra.NoFileCompletions)
}

// given reports whether any of the flags was typed.
func (f *stackFlags) given() bool {
	typed := false
	f.own.VisitAll(func(flag *pflag.Flag) { typed = typed || flag.Changed })
	return typed
}

// fromStdin reports whether the input uses up standard input, which leaves no way to answer a question.
func (f *stackFlags) fromStdin() bool { return slices.Contains(f.paths, "-") }

// load reads the input. It never contacts the cluster.
func (f *stackFlags) load(env *env) (source.Source, error) {
	request, err := f.request(env)
	if err != nil {
		return nil, err
	}
	return formats.Load(request)
}

// identify reads as much of the input as it takes to name its release.
func (f *stackFlags) identify(env *env) (name, namespace string, err error) {
	request, err := f.request(env)
	if err != nil {
		return "", "", err
	}
	return formats.Identify(request)
}

func (f *stackFlags) request(env *env) (formats.Request, error) {
	paths, motor := f.paths, f.motor.paths(f.own.Changed("filename"))
	if len(paths) == 0 && !motor.NamesConfig() {
		if !exists(stack.DefaultFile) && (motor.Env != "" || exists("user_config.json")) {
			return formats.Request{}, exit.Errorf(exit.Usage, "%s: no such file; name Motor's files with --config-dir, as in '--config-dir .'", stack.DefaultFile)
		}
		paths = []string{stack.DefaultFile}
	}
	files, err := formats.Open(paths, env.In)
	request := source.Request{Files: files, Assignments: f.assignments, Namespace: env.namespaceFlag(), Fallback: env.namespace}
	return formats.Request{Request: request, Motor: motor}, err
}

// exists is also true of a file that cannot be examined, so that reading it reports why.
func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
