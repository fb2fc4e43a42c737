package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"
)

// Generation is a version of Motor's startup scripts. The pods must be shaped to match it.
type Generation string

// The generations, oldest first.
const (
	// June is Motor as of June 2026, with a KV pool.
	June Generation = "kv-pool"
	// Newer has a KV store and a pre-stop hook.
	Newer Generation = "kv-store"
	// Latest adds log_paths.py, and keeps its config under /usr/local/Ascend/Motor.
	Latest Generation = "log-paths"
)

// Scripts are the startup scripts of the user's Motor version.
type Scripts struct {
	Generation Generation `json:"generation"`
	// Files are keyed as in the ConfigMap, and hold no env functions.
	Files map[string]string `json:"files"`
}

const backendsFolder = "startup/roles/kv_store_backends/"

// scriptPaths lists a generation's files, relative to examples/deployer.
func (g Generation) scriptPaths() []string {
	paths := []string{
		"startup/boot.sh", "startup/common.sh", "probe/probe.sh", "probe/probe.py",
		"startup/roles/controller.sh", "startup/roles/coordinator.sh", "startup/roles/engine.sh",
		"startup/roles/kv_conductor.sh", "startup/roles/mf_store.sh", "startup/roles/all_combine_in_single_container.sh",
	}
	if g == June {
		return append(paths, "startup/hccl_tools.py", "startup/roles/kv_pool.sh", "startup/mooncake_config.py")
	}
	paths = append(paths, "startup/roles/kv_cache_store.sh", "prestop/prestop.sh", "prestop/prestop.py",
		backendsFolder+"mooncake/mooncake_config.py", backendsFolder+"mooncake/mooncake.sh",
		backendsFolder+"memcache/memcache.sh", backendsFolder+"memcache/memcache_meta_service.py",
		backendsFolder+"memcache/mmc-local-inprocess.conf", backendsFolder+"memcache/mmc-local-standalone.conf")
	if g == Newer {
		return append(paths, "startup/hccl_tools.py")
	}
	return append(paths, "startup/log_paths.py", "startup/instance_config.py")
}

// scriptKey flattens a path to its key in the ConfigMap.
func scriptKey(file string) string {
	if strings.HasPrefix(file, backendsFolder) && path.Base(file) != "mooncake_config.py" {
		return strings.ReplaceAll(strings.TrimPrefix(file, "startup/roles/"), "/", ".")
	}
	return path.Base(file)
}

func detectGeneration(has func(file string) bool) Generation {
	switch {
	case !has("startup/roles/kv_cache_store.sh"):
		return June
	case has("startup/log_paths.py"):
		return Latest
	default:
		return Newer
	}
}

// IsDeployer reports whether a folder is Motor's examples/deployer.
func IsDeployer(folder fs.FS) bool {
	_, err := fs.Stat(folder, "startup/boot.sh")
	return err == nil
}

// ReadCheckout reads the scripts from Motor's examples/deployer folder.
func ReadCheckout(deployer fs.FS) (Scripts, error) {
	generation := detectGeneration(func(file string) bool {
		_, err := fs.Stat(deployer, file)
		return err == nil
	})
	paths := generation.scriptPaths()
	if generation == Latest {
		roles, _ := fs.Glob(deployer, "startup/roles/*.sh") // Only a bad pattern fails.
		paths = append(paths, roles...)
	}
	scripts := Scripts{Generation: generation, Files: map[string]string{}}
	var missing []string
	for _, file := range paths {
		content, err := fs.ReadFile(deployer, file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, file)
		case err != nil:
			return Scripts{}, err
		case !utf8.Valid(content):
			return Scripts{}, fmt.Errorf("%s is not UTF-8 text", file)
		}
		scripts.add(scriptKey(file), string(content))
	}
	if len(missing) > 0 {
		return Scripts{}, fmt.Errorf("it lacks %s", strings.Join(missing, ", "))
	}
	return scripts, nil
}

// deployedScripts recovers the scripts from a live ConfigMap, and tells whether all are there.
func deployedScripts(data map[string]string) (Scripts, bool) {
	has := func(file string) bool {
		_, ok := data[scriptKey(file)]
		return ok
	}
	scripts := Scripts{Generation: detectGeneration(has), Files: map[string]string{}}
	for _, file := range scripts.Generation.scriptPaths() {
		if !has(file) {
			return Scripts{}, false
		}
	}
	for key, text := range data {
		if key != UserConfigKey && !strings.HasPrefix(key, conflictNotePrefix) {
			scripts.add(key, text)
		}
	}
	return scripts, true
}

// add undoes what Windows and Motor's own deployer do to a checkout: bash fails on CRLF,
// and a stale env function would win over ours.
func (s Scripts) add(key, text string) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	s.Files[key], _ = cutFunctions(key, text)
}
