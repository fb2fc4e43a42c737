package sandbox

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// ErrLocked means that someone else holds a file lock.
var ErrLocked = errors.New("locked by another process")

// TryLock takes an exclusive lock on path. Closing the file frees it, as does the end of the process.
func TryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrLocked
		}
		return nil, err
	}
	return file, nil
}

func waitForLock(ctx context.Context, path string) (file *os.File, err error) {
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		file, err = TryLock(path)
		if errors.Is(err, ErrLocked) {
			return false, nil
		}
		return true, err
	})
	return file, err
}
