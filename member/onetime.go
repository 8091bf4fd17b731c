package member

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"time"

	"github.com/tutti/tutti/member/internal/onetime"
)

const (
	// keyGrace is how long after a task's expiry its result can still be collected.
	keyGrace = 7 * 24 * time.Hour
	// openEndedKeyLife is for a newcomer who has not yet read when the invite expires.
	openEndedKeyLife = 30 * 24 * time.Hour
)

// ErrNoMemory refuses to save a nonce where its one-time key could only go to a disk. See [Options.KeyHolder].
var ErrNoMemory = onetime.ErrNoMemory

// HoldKeys is the body of a key holder: the process that keeps one-time keys in
// memory for the private folder dir. It returns once it has no key left, or at
// once if dir has a holder. See [Options.KeyHolder].
func HoldKeys(ctx context.Context, dir string) error {
	if err := onetime.Hold(ctx, dir); err != nil {
		return classify(err)
	}
	return nil
}

type savedState struct {
	// KeyName names the one-time key. It was made in the folder KeyDir, or in the home if that is empty.
	KeyName string `cbor:"1,keyasint"`
	KeyDir  []byte `cbor:"2,keyasint"`
	// Copies are checkpoints, of which the one-time key opens one.
	Copies [][]byte `cbor:"3,keyasint"`
}

func (m *Member) newOneTimeKey(options Options) (savedState, *onetime.Guard, error) {
	saved := savedState{KeyName: rand.Text()}
	if options.SurviveReboot {
		return saved, m.keyInHome(saved), nil
	}
	dir, err := onetime.Dir()
	if err != nil {
		return saved, nil, err
	}
	if within(dir, m.home) {
		return saved, nil, failf(BadInput, "one-time keys would go to %s, inside the home, where a restore could bring them back; set XDG_RUNTIME_DIR to another folder", dir)
	}
	saved.KeyDir = []byte(dir)
	guard, err := onetime.Memory{Holder: options.KeyHolder}.New(dir, saved.KeyName)
	return saved, guard, err
}

func (m *Member) findOneTimeKey(saved savedState, life time.Duration, options Options) (*onetime.Guard, error) {
	if len(saved.KeyDir) == 0 {
		return m.keyInHome(saved), nil
	}
	return onetime.Memory{Holder: options.KeyHolder}.Find(string(saved.KeyDir), saved.KeyName, life)
}

func (m *Member) keyInHome(saved savedState) *onetime.Guard {
	return onetime.OnDisk(filepath.Join(m.home, "one-time"), saved.KeyName)
}

// keyLife is how long from now the task needs its one-time key.
func (r *taskRecord) keyLife() time.Duration {
	if r.Expires == never {
		return openEndedKeyLife
	}
	return max(time.Until(r.Expires.time().Add(keyGrace)), time.Hour)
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
