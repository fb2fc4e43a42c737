package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// File is one input, as it was saved.
type File struct {
	// Name is how messages refer to it: its path, unless it is standard input.
	Name  string
	Data  []byte
	Stdin bool
	// Folder is set if the file was not named itself, but found in that folder.
	Folder string
}

// Open reads what the -f flags name, in order: files, folders, and "-" for standard input.
func Open(paths []string, stdin io.Reader) ([]File, error) {
	var files []File
	for i, path := range paths {
		if path == "-" {
			if slices.Index(paths, "-") != i {
				return nil, exit.Errorf(exit.Usage, "-f - is given twice, but standard input can be read only once")
			}
			file, err := Read("<stdin>", stdin)
			if err != nil {
				return nil, err
			}
			file.Stdin = true
			files = append(files, file)
			continue
		}
		members, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			file, err := ReadFile(member)
			if err != nil {
				return nil, err
			}
			if member != path {
				file.Folder = path
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// filesAt lists a folder's YAML and JSON files, mlplat.yaml first and the rest by name. Any other path is itself.
func filesAt(path string) ([]string, error) {
	if path == "" {
		return nil, exit.Errorf(exit.Usage, "-f is empty; is a shell variable unset?")
	}
	if strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://") {
		return nil, exit.Errorf(exit.Usage, "-f does not download; fetch the file and pipe it to -f -")
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fileProblem(path, err)
	}
	var members []string
	for _, entry := range entries {
		name := entry.Name()
		isInput := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
		switch {
		case entry.IsDir() || !isInput || name == SchemaFile || strings.HasPrefix(name, "."):
		case name == DefaultFile:
			members = slices.Insert(members, 0, filepath.Join(path, name))
		default:
			members = append(members, filepath.Join(path, name))
		}
	}
	if len(members) == 0 {
		return nil, problemAt(bundle.Origin{File: path}, "the folder holds no .yaml, .yml or .json file")
	}
	return members, nil
}

// ReadFile reads one file.
func ReadFile(path string) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, fileProblem(path, err)
	}
	defer f.Close()
	return Read(path, f)
}

// Read reads one input, and refuses it as soon as it passes MaxFileSize.
func Read(name string, r io.Reader) (File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return File{}, fileProblem(name, err)
	}
	if len(data) > MaxFileSize {
		return File{}, problemAt(bundle.Origin{File: name}, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	return File{Name: name, Data: data}, nil
}

func fileProblem(path string, err error) error {
	origin := bundle.Origin{File: path}
	if errors.Is(err, fs.ErrNotExist) {
		return problemAt(origin, "no such file; name one with -f, or write a starter with \"kubectl mlplat init\"")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return problemAt(origin, "%v", err)
}
