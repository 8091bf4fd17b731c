package onetime

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/member/internal/holder"
)

// ErrNoMemory means that a key could only have gone to a disk.
var ErrNoMemory = errors.New("there is no place in memory for a one-time key")

// Tests replace these, since a machine may have no disk or no folder in memory for them.
var (
	inMemory     = isMemoryBacked
	sharedMemory = "/dev/shm"
)

// Memory keeps keys in a private folder of this user: as files if the folder is
// in memory, and otherwise with the holder process that listens in it.
type Memory struct {
	// Holder is the command that starts a holder, if one may be started.
	Holder []string
}

// Dir returns the folder for new keys.
func Dir() (string, error) {
	if dir := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "tutti"), nil
	}
	return userDir()
}

// userDir is the same in every shell of this user.
func userDir() (string, error) {
	// Another user may have taken this name first.
	shared := filepath.Join(sharedMemory, fmt.Sprintf("tutti-%d", os.Geteuid()))
	if inMemory(sharedMemory) && makePrivate(shared) == nil {
		return shared, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w: %w; set XDG_RUNTIME_DIR", ErrNoMemory, err)
	}
	return filepath.Join(cache, "tutti", "run"), nil
}

// New returns the guard of a key that is yet to be made in dir.
func (m Memory) New(dir, name string) (*Guard, error) {
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	if !inMemory(dir) && len(m.Holder) == 0 && !holder.Running(dir) {
		return nil, fmt.Errorf("%w: %s is on a disk, and no key holder runs there; set XDG_RUNTIME_DIR to a folder in memory, or set Options.KeyHolder", ErrNoMemory, dir)
	}
	return m.guard(dir, name), nil
}

func (m Memory) guard(dir, name string) *Guard {
	if inMemory(dir) {
		return &Guard{store: folder(dir), name: name}
	}
	return &Guard{store: holder.Client{Dir: dir, Command: m.Holder}, name: name}
}

// Find returns the guard of a key that was made in dir. If that key is on a disk,
// as format 1 allowed, Find moves it into memory for at least life.
func (m Memory) Find(dir, name string, life time.Duration) (*Guard, error) {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		if g, err := m.findIn(dir, name, life); g != nil || err != nil {
			return g, err
		}
	}
	dir, err := userDir() // where adopted keys go
	if err != nil {
		return nil, err
	}
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	return m.guard(dir, name), nil
}

// findIn returns no guard if dir is on a disk and no holder there has the key.
func (m Memory) findIn(dir, name string, life time.Duration) (*Guard, error) {
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	g := m.guard(dir, name)
	if inMemory(dir) {
		return g, nil
	}
	if err := m.adopt(dir, name, life); err != nil || !holder.Running(dir) {
		return nil, err
	}
	if found, err := read(g.store, name); err != nil || same(found, none) {
		return nil, err
	}
	return g, nil
}

// adopt moves a key from a disk into memory. A mark stays there when the key is
// spent, so that the file is not adopted again if a restore brings it back.
// A reboot removes that mark, so a key from before it is only deleted.
func (m Memory) adopt(disk, name string, life time.Duration) error {
	path, mark := filepath.Join(disk, name), name+".adopted"
	return folder(disk).locked(func() error {
		old, err := readKey(path)
		if err != nil || same(old, none) {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if info.ModTime().Before(bootTime()) {
			return atomicfile.Remove(path)
		}
		dir, err := userDir()
		if err != nil {
			return err
		}
		g, err := m.New(dir, name)
		if err != nil {
			return err
		}
		marked, err := read(g.store, mark)
		if err == nil && same(marked, none) {
			if _, err = g.store.Swap(name, none, old, life); err == nil {
				_, err = g.store.Swap(mark, none, key{1}, life)
			}
		}
		if err != nil {
			return err
		}
		return atomicfile.Remove(path)
	})
}

// Hold is the holder process for dir. It returns once it has no key left.
func Hold(ctx context.Context, dir string) error {
	if err := makePrivate(dir); err != nil {
		return err
	}
	return holder.Serve(ctx, dir)
}

// makePrivate makes dir if need be. Whoever else controls it could put a consumed key back.
func makePrivate(dir string) error {
	if err := atomicfile.MkdirPrivate(dir); err != nil {
		return err
	}
	return keepPrivate(dir)
}
