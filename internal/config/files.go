package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// MaxFileSize is the most that one input file may hold, in bytes.
const MaxFileSize = 8 << 20

// File is one input, as it was saved.
type File struct {
	// Name is how messages refer to it: its path, unless it is standard input.
	Name  string
	Data  []byte
	Stdin bool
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
			files = append(files, file)
		}
	}
	return files, nil
}

// filesAt lists a folder's YAML and JSON files, mlplat.yaml first and the rest by name. Any other path is itself.
func filesAt(path string) ([]string, error) {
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

// Save replaces a file in one step, keeping its mode and any symbolic link to it.
// It refuses a file that no longer holds what was read.
func Save(before, after File) error {
	if bytes.Equal(before.Data, after.Data) {
		return nil
	}
	if err := save(before, after.Data); err != nil {
		return problemAt(bundle.Origin{File: before.Name}, "cannot write back: %v", err)
	}
	return nil
}

func save(before File, data []byte) error {
	if before.Stdin {
		return errors.New("standard input is not a file")
	}
	path, err := filepath.EvalSymlinks(before.Name)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Mode()&0o200 == 0:
		return errors.New("the file is read-only")
	}
	if current, err := os.ReadFile(path); err != nil {
		return err
	} else if !bytes.Equal(current, before.Data) {
		return errors.New("the file has changed since it was read; run the command again")
	}

	temporary, err := os.CreateTemp(filepath.Dir(path), ".mlplat-*")
	if err != nil {
		return fmt.Errorf("its folder is not writable: %w", err)
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(info.Mode().Perm()), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
