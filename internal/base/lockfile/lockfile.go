// Package lockfile excludes other processes and goroutines through a file.
// The system frees a lock when its process dies.
package lockfile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tutti/tutti/internal/base/atomicfile"
)

const (
	// patience is far longer than any write that these locks cover.
	patience = 30 * time.Second
	// glance outlasts a holder that only tests whether the lock is free.
	glance = 20 * time.Millisecond
)

// ErrTaken means that someone else has the lock.
var ErrTaken = errors.New("another command holds the lock")

// Try takes the lock at path if it is free, or if its holder was only looking.
func Try(path string) (unlock func(), err error) { return take(path, glance) }

// With runs do while it holds the lock at path, waiting a bounded time for it.
func With(path string, do func() error) error {
	unlock, err := take(path, patience)
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

func take(path string, wait time.Duration) (func(), error) {
	if err := atomicfile.MkdirPrivate(filepath.Dir(path)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(path, flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if !locked && err == nil {
		locked, err = lock.TryLockContext(ctx, time.Millisecond)
	}
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("%w %s", ErrTaken, path)
	}
	return func() { _ = lock.Unlock() }, nil
}
