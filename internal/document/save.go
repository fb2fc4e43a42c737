package document

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Save replaces a file in one step, keeping its mode and any symbolic link to it.
// It refuses a file that no longer holds what was read.
func Save(before, after File) error {
	if bytes.Equal(before.Data, after.Data) {
		return nil
	}
	if err := save(before, after.Data); err != nil {
		return ErrorAt(bundle.Origin{File: before.Name}, "cannot write back: %v", err)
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
