package freeze

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tutti/tutti/internal/base/atomicfile"
)

const (
	// readable lets a signer read what root has written. The folders keep others out.
	readable = 0o644
	// spares is how many empty files are kept for a disk that can make no more.
	spares = 8
	// maxFileSize is far above any name or path.
	maxFileSize = 64 << 10
)

// put makes a file, which is empty if the disk has no room for its content.
func (m markers) put(path, content string) error {
	err := atomicfile.WriteShared(path, []byte(content), readable)
	if err == nil || atomicfile.WriteShared(path, nil, readable) == nil {
		return nil
	}
	for i := range spares {
		if os.Rename(m.spare(i), path) == nil {
			return atomicfile.Settle(path)
		}
	}
	return err
}

func (m markers) spare(i int) string { return m.path(fmt.Sprint("spare-", i)) }

// stock does what it can: the disk may be full already.
func (m markers) stock() {
	for i := range spares {
		if !exists(m.spare(i)) {
			_ = os.WriteFile(m.spare(i), nil, 0o600)
		}
	}
}

// keep writes only what has changed, so that a signer can restart on a full disk.
func keep(path, content string) error {
	if read(path) == content {
		return nil
	}
	return atomicfile.WriteShared(path, []byte(content), readable)
}

// read returns "" for anything but a readable file.
func read(path string) string { return readUpTo(path, maxFileSize) }

func readUpTo(path string, size int64) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	content, _ := io.ReadAll(io.LimitReader(file, size))
	return string(content)
}

// mkdir gives a new folder to the owner of the one above, who need not be this user.
func mkdir(dir string) error {
	if exists(dir) {
		return nil
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return errors.Join(inheritOwner(dir), atomicfile.Settle(dir))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// same also holds for one path that leads nowhere.
func same(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return absolute(a) == absolute(b) || errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil && path != "" {
		return abs
	}
	return path
}

// isLocked reports whether a running process holds a file's lock.
func isLocked(path string) (bool, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free, errors.Join(err, lock.Close())
}
