package ledger

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime/debug"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/tutti/tutti/internal/base/wire"
)

// ErrDamaged marks a ledger whose file is not as it was written.
var ErrDamaged = errors.New("the ledger is damaged")

var errInUse = errors.New("another service is using it")

// A store is a database that fails, where bbolt panics, if its file is damaged.
type store struct {
	db   *bolt.DB
	file *os.File
	// broken is set by a panic, after which the database may still hold its locks.
	broken atomic.Bool
}

func openStore(path string, options bolt.Options) (*store, error) {
	s := new(store)
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		s.file, err = os.OpenFile(name, flag, mode)
		return s.file, err
	}
	err := s.guard(func() (err error) {
		s.db, err = bolt.Open(path, 0o600, &options)
		return err
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errInUse
	}
	if s.broken.Load() {
		err = errors.Join(err, s.Close())
	}
	return s, err
}

func (s *store) guard(use func() error) (err error) {
	if s.broken.Load() {
		return ErrDamaged
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // the file is mapped, and may be too short
	defer func() {
		if cause := recover(); cause != nil {
			s.broken.Store(true)
			err = fmt.Errorf("%w: %.200v", ErrDamaged, cause)
		}
	}()
	return use()
}

func (s *store) View(read func(*bolt.Tx) error) error {
	return s.guard(func() error { return s.db.View(read) })
}

func (s *store) Update(write func(*bolt.Tx) error) error {
	return s.guard(func() error { return s.db.Update(write) })
}

func (s *store) Close() error {
	if s.broken.Load() {
		return s.file.Close()
	}
	return s.db.Close()
}

// encode adds a checksum, since bbolt has none and one wrong bit could undo a promise.
func encode(value any) []byte {
	data := wire.Marshal(value)
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func decode(stored []byte, value any) error {
	end := len(stored) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(stored[end:]) != crc32.ChecksumIEEE(stored[:end]) {
		return ErrDamaged
	}
	return wire.Unmarshal(stored[:end], value)
}
