// Package atomicfile changes files so that a crash leaves the old content or
// the new, and so that success means the change is on the disk.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// BeforeStep is nil except in tests, which set it to fail or to kill the
// process before each step of a change.
var BeforeStep func(step, path string) error

type step struct {
	name string
	do   func() error
}

func run(path string, steps ...step) error {
	for _, s := range steps {
		if BeforeStep != nil {
			if err := BeforeStep(s.name, path); err != nil {
				return err
			}
		}
		if err := s.do(); err != nil {
			return err
		}
	}
	return nil
}

// temporary has a fixed name so that the next change removes what a crash left.
func temporary(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp")
}

// Write replaces the file at path. The caller must be its only writer.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, temporary(path), data, mode)
}

// WriteShared is Write for a file that others may be giving the same content at
// the same time. A crash can leave a temporary file behind for good.
func WriteShared(path string, data []byte, mode fs.FileMode) error {
	return write(path, temporary(path+"."+rand.Text()[:8]), data, mode)
}

func write(path, temp string, data []byte, mode fs.FileMode) error {
	var file *os.File
	err := run(path,
		step{"create", func() (err error) {
			if err := removeIfPresent(temp); err != nil {
				return err
			}
			if file, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err == nil {
				_ = file.Chmod(mode) // undoes the umask, where the file system has modes
			}
			return err
		}},
		step{"write", func() error { _, err := file.Write(data); return err }},
		step{"sync", func() error { return errors.Join(file.Sync(), file.Close()) }},
		step{"rename", func() error { return rename(temp, path) }},
		step{"sync folder", func() error { return syncParent(path) }},
	)
	if err != nil && file != nil {
		_ = file.Close()
		_ = os.Remove(temp)
	}
	return err
}

// Settle finishes a [Write] that a crash or an error may have cut off after the new
// content became visible. Call it before acting on what a power loss could undo.
func Settle(path string) error {
	return run(path, step{"sync folder", func() error { return settle(path) }})
}

// Remove deletes the file at path, if there is one.
func Remove(path string) error {
	return run(path, step{"remove", func() error {
		err := errors.Join(removeIfPresent(temporary(path)), removeIfPresent(path), syncParent(path))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}})
}

// MkdirPrivate makes a folder and any missing parents, for their owner alone.
func MkdirPrivate(dir string) error {
	dir = filepath.Clean(dir)
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := MkdirPrivate(parent); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncParent(dir)
}

func removeIfPresent(path string) error {
	if err := remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
