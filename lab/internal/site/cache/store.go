package cache

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/lab/internal/site/archive"
)

const (
	labSuffix    = ".zip"
	recordSuffix = ".json"
)

// A store is a folder of built labs, named by their keys, and of records, named
// by their programs. Files appear whole, so reading needs no lock.
type store struct {
	dir     string // empty if the user has no cache
	program string // the hash of this executable, or empty
}

// A record says what one program loaded last, and from where.
type record struct {
	Source string `json:"source"`
	Key    string `json:"key"`
}

func openStore() (s store) {
	if cache, err := os.UserCacheDir(); err == nil {
		s.dir = filepath.Join(cache, "tutti", "lab")
	}
	if name, err := os.Executable(); err == nil {
		if content, err := os.ReadFile(name); err == nil {
			s.program = fmt.Sprintf("%x", sha256.Sum256(content))
		}
	}
	return s
}

// get treats a damaged lab as an absent one.
func (s store) get(key string) (archive.Files, bool) {
	files, err := archive.Unpack(s.read(key + labSuffix))
	return files, err == nil
}

func (s store) put(key string, packed []byte) error { return s.write(key+labSuffix, packed) }

func (s store) recall() record { return s.readRecord(s.program + recordSuffix) }

func (s store) readRecord(name string) (r record) {
	_ = json.Unmarshal(s.read(name), &r) // a damaged record says nothing
	return r
}

func (s store) remember(r record) error {
	if s.program == "" {
		return nil
	}
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.write(s.program+recordSuffix, content)
}

func (s store) read(name string) []byte {
	if s.dir == "" {
		return nil
	}
	content, _ := os.ReadFile(filepath.Join(s.dir, name))
	return content
}

func (s store) write(name string, content []byte) error {
	if s.dir == "" {
		return errors.New("this user has no cache folder")
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return atomicfile.WriteShared(filepath.Join(s.dir, name), content, 0o600)
}

// lock makes concurrent starts share one build. It only saves work, so it
// fails only when ctx ends.
func (s store) lock(ctx context.Context, progress io.Writer) (unlock func(), err error) {
	if s.dir == "" || os.MkdirAll(s.dir, 0o700) != nil {
		return func() {}, nil
	}
	lock := flock.New(filepath.Join(s.dir, "lock"), flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); !locked && err == nil {
		fmt.Fprintln(progress, "Waiting for another command that is building the lab.")
		if locked, _ = lock.TryLockContext(ctx, 100*time.Millisecond); !locked && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return func() { _ = lock.Unlock() }, nil
}
