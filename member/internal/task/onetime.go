package task

import (
	"crypto/rand"
	"errors"
	"path/filepath"
	"time"

	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/member/internal/onetime"
)

const (
	// keyGrace is how long after a task's expiry its result can still be collected.
	keyGrace = 7 * 24 * time.Hour
	// openEndedKeyLife is for a newcomer who has not yet read when the invite expires.
	openEndedKeyLife = 30 * 24 * time.Hour
)

// A SavedState is single-use secrets under a one-time key.
type SavedState struct {
	// KeyName names the one-time key. It was made in the folder KeyDir, or in the home if that is empty.
	KeyName string `cbor:"1,keyasint"`
	KeyDir  []byte `cbor:"2,keyasint"`
	// Copies are checkpoints, of which the one-time key opens one.
	Copies [][]byte `cbor:"3,keyasint"`
}

// NewOneTimeKey makes one in the place that the options call for.
func NewOneTimeKey(h *home.Home, options Options) (SavedState, *onetime.Guard, error) {
	saved := SavedState{KeyName: rand.Text()}
	if options.SurviveReboot {
		return saved, keyInHome(h, saved), nil
	}
	dir, err := onetime.Dir()
	if err != nil {
		return saved, nil, withoutMemory(err)
	}
	if within(dir, h.Dir()) {
		return saved, nil, fault.BadInput.Errorf("one-time keys would go to %s, inside the home, where a restore could bring them back; set XDG_RUNTIME_DIR to another folder", dir)
	}
	saved.KeyDir = []byte(dir)
	guard, err := onetime.Memory{Holder: options.KeyHolder}.New(dir, saved.KeyName)
	return saved, guard, withoutMemory(err)
}

// FindOneTimeKey looks for the key of a saved state.
func FindOneTimeKey(h *home.Home, saved SavedState, life time.Duration, options Options) (*onetime.Guard, error) {
	if len(saved.KeyDir) == 0 {
		return keyInHome(h, saved), nil
	}
	guard, err := onetime.Memory{Holder: options.KeyHolder}.Find(string(saved.KeyDir), saved.KeyName, life)
	return guard, withoutMemory(err)
}

// withoutMemory makes the lack of a key holder the caller's mistake.
func withoutMemory(err error) error {
	if errors.Is(err, onetime.ErrNoMemory) {
		return fault.BadInput.Wrap(err)
	}
	return err
}

func keyInHome(h *home.Home, saved SavedState) *onetime.Guard {
	return onetime.OnDisk(filepath.Join(h.Dir(), "one-time"), saved.KeyName)
}

// keyLife is how long from now the task needs its one-time key.
func (r *Record) keyLife() time.Duration {
	if r.Expires == clock.Never {
		return openEndedKeyLife
	}
	return max(time.Until(r.Expires.Time().Add(keyGrace)), time.Hour)
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(resolve(dir), resolve(path))
	return err == nil && filepath.IsLocal(relative)
}

// resolve follows links in as much of the path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}
