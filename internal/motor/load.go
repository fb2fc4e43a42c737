package motor

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// Paths are the values of the flags that Motor's deploy.py has, and of --motor-dir.
type Paths struct {
	// ConfigDir holds both files, unless UserConfig or Env names another.
	ConfigDir, UserConfig, Env string
	// Checkout is a Motor checkout, or its examples/deployer folder.
	Checkout string
}

// NamesConfig reports whether the paths lead to a user_config.json, so that no -f is needed.
func (p Paths) NamesConfig() bool { return p.ConfigDir != "" || p.UserConfig != "" }

// The patterns go by text, so that a file with a syntax error is still reported as what it is.
var (
	deploySectionKey = regexp.MustCompile(`(?i)\b` + config.DeploySection + `\b`)
	envSectionKey    = regexp.MustCompile(`(?i)\bmotor_\w+_env\b`)
)

func isUserConfig(file document.File) bool {
	return looksLike(file, config.UserConfigKey, deploySectionKey)
}

func isEnvFile(file document.File) bool { return looksLike(file, config.EnvFile, envSectionKey) }

func looksLike(file document.File, name string, key *regexp.Regexp) bool {
	text, _ := file.Text() // Whichever format reads the file reports this.
	if strings.Contains(text.Content, source.StackAPIVersion) {
		return false
	}
	return filepath.Base(file.Name) == name || key.MatchString(text.Content)
}

// Request is a source.Request with the flags that only Motor's files have.
type Request struct {
	source.Request
	Motor Paths
}

// IsMotor reports whether the files are Motor's.
func (r Request) IsMotor() bool {
	return r.Motor.NamesConfig() || slices.ContainsFunc(r.Files, isUserConfig) || slices.ContainsFunc(r.Files, isEnvFile)
}

// Load reads the files and the startup scripts.
func (r Request) Load() (source.Source, error) {
	file, input, err := r.userConfig()
	if err != nil {
		return nil, err
	}
	env, err := r.envFile(file)
	if err != nil {
		return nil, err
	}
	if input.Env, err = decodeFile(env); err != nil {
		return nil, err
	}
	if input.Scripts, err = readScripts(r.Motor.Checkout, file); err != nil {
		return nil, err
	}
	cfg, err := config.Parse(input)
	if err != nil {
		return nil, err
	}
	if _, err := r.jobID(input); err != nil {
		return nil, err
	}
	return &motorSource{input: input, cfg: cfg, file: file}, nil
}

// Identify returns the job_id.
func (r Request) Identify() (string, error) {
	_, input, err := r.userConfig()
	if err != nil {
		return "", err
	}
	return r.jobID(input)
}

// jobID returns job_id, which -n may not contradict.
func (r Request) jobID(input config.Input) (string, error) {
	id, origin, err := config.Identify(input)
	if err != nil {
		return "", err
	}
	return r.ResolveNamespace(id, origin)
}

// userConfig returns user_config.json as it was saved, and an Input that holds only that.
func (r Request) userConfig() (document.File, config.Input, error) {
	input := config.Input{Assignments: r.Assignments}
	file, err := r.userConfigFile()
	if err == nil {
		input.UserConfig, err = decodeFile(file)
	}
	return file, input, err
}

func (r Request) userConfigFile() (document.File, error) {
	const fix = "name it with --config-dir or --user-config-path"
	named := slices.DeleteFunc(slices.Clone(r.Files), func(file document.File) bool { return isEnvFile(file) && !isUserConfig(file) })
	switch {
	case r.Motor.NamesConfig() && len(r.Files) > 0:
		return document.File{}, exit.Errorf(exit.Usage, "-f cannot be used with --config-dir or --user-config-path; drop one of the two")
	case r.Motor.UserConfig != "":
		return document.ReadFile(r.Motor.UserConfig, fix)
	case r.Motor.ConfigDir != "":
		return document.ReadFile(filepath.Join(r.Motor.ConfigDir, config.UserConfigKey), fix)
	case len(named) == 0:
		return document.File{}, exit.Errorf(exit.Usage, "%s: this is Motor's %s, and its %s is needed too; %s", r.Files[0].Name, config.EnvFile, config.UserConfigKey, fix)
	case len(named) > 1 || len(r.Files) > 2:
		var names []string
		for _, file := range r.Files {
			names = append(names, file.Name)
		}
		return document.File{}, exit.Errorf(exit.Usage, "Motor takes one %s and one %s, with no overlays, but -f names %s; use --config-dir, and --set for single values",
			config.UserConfigKey, config.EnvFile, strings.Join(names, ", "))
	default:
		return named[0], nil
	}
}

func (r Request) envFile(userConfig document.File) (document.File, error) {
	const fix = "name Motor's " + config.EnvFile + " with --env-config-path"
	given := slices.IndexFunc(r.Files, func(file document.File) bool { return file.Name != userConfig.Name })
	switch {
	case r.Motor.Env != "":
		return document.ReadFile(r.Motor.Env, fix)
	case given >= 0:
		return r.Files[given], nil
	case r.Motor.ConfigDir != "":
		return document.ReadFile(filepath.Join(r.Motor.ConfigDir, config.EnvFile), fix)
	case userConfig.Stdin:
		return document.File{}, exit.Errorf(exit.Usage, "%s came from standard input; %s", config.UserConfigKey, fix)
	default:
		return document.ReadFile(filepath.Join(filepath.Dir(userConfig.Name), config.EnvFile), fix)
	}
}

func decodeFile(file document.File) (config.File, error) {
	text, err := file.Text()
	return config.File{Name: file.Name, Text: text.Content}, err
}

// readScripts reads the checkout that was named, or else the nearest at or above the current folder or the config's.
func readScripts(checkout string, userConfig document.File) (config.Scripts, error) {
	const fix = "pass --motor-dir with a checkout of the image's Motor version, or its examples/deployer folder"
	folders := []string{checkout}
	if checkout == "" {
		folders = append(withParents("."), withParents(filepath.Dir(userConfig.Name))...)
	}
	for _, folder := range folders {
		for _, deployer := range []string{folder, filepath.Join(folder, "examples", "deployer")} {
			if !config.IsDeployer(os.DirFS(deployer)) {
				continue
			}
			scripts, err := config.ReadCheckout(os.DirFS(deployer))
			if err != nil {
				return config.Scripts{}, exit.Errorf(exit.Usage, "cannot use Motor's startup scripts in %s: %w; %s", deployer, err, fix)
			}
			return scripts, nil
		}
	}
	if checkout != "" {
		return config.Scripts{}, exit.Errorf(exit.Usage, "--motor-dir: %s holds neither startup/boot.sh nor examples/deployer/startup/boot.sh; %s", checkout, fix)
	}
	return config.Scripts{}, exit.Errorf(exit.Usage, "the pods need Motor's startup scripts, and there is no Motor checkout at or above the current folder or that of %s; %s", userConfig.Name, fix)
}

func withParents(folder string) []string {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil
	}
	folders := []string{folder}
	for parent := filepath.Dir(folder); parent != folder; folder, parent = parent, filepath.Dir(parent) {
		folders = append(folders, parent)
	}
	return folders
}
