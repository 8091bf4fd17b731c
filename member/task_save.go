package member

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tutti/tutti/internal/wire"
	"github.com/tutti/tutti/member/internal/onetime"
)

// A taskRecord is what the vault knows of unfinished work. Unless the task is
// detached, it holds only enough to tell the others that it was interrupted.
type taskRecord struct {
	ID   taskID   `cbor:"1,keyasint"`
	Kind TaskKind `cbor:"2,keyasint"`
	// Key is empty until a newcomer has read the offer.
	Key     string  `cbor:"3,keyasint"`
	Via     []byte  `cbor:"4,keyasint"`
	Expires instant `cbor:"5,keyasint"`
	// Invite is set for the making of a key.
	Invite  *invite     `cbor:"6,keyasint,omitempty"`
	Saved   *savedState `cbor:"7,keyasint,omitempty"`
	Shelved bool        `cbor:"8,keyasint,omitempty"`
	// MayBeSigned is set once this member has made its last contribution to a signature.
	MayBeSigned bool `cbor:"9,keyasint,omitempty"`
	// Epoch is the transcript of the shares that a signing task uses.
	Epoch [32]byte `cbor:"10,keyasint"`
}

type savedState struct {
	// KeyName is the file of the one-time key, in KeyDir, or in the home if that is empty.
	KeyName string `cbor:"1,keyasint"`
	KeyDir  []byte `cbor:"2,keyasint"`
	// Copies are checkpoints, of which the one-time key opens one.
	Copies [][]byte `cbor:"3,keyasint"`
}

type checkpoint struct {
	Outbox   []parcel      `cbor:"1,keyasint"`
	Activity []byte        `cbor:"2,keyasint"`
	Failure  *savedFailure `cbor:"3,keyasint,omitempty"`
}

type savedFailure struct {
	_        struct{} `cbor:",toarray"`
	Class    Class
	Text     string
	Culprits []string
}

// newTask prepares a task that has not been stored yet. The caller holds its claim.
func (m *Member) newTask(record taskRecord, options Options) (*task, error) {
	t := &task{member: m, options: options, record: record}
	if !options.Detach {
		return t, nil
	}
	t.record.Saved = &savedState{KeyName: rand.Text()}
	if !options.SurviveReboot {
		t.record.Saved.KeyDir = []byte(onetime.RuntimeDir())
	}
	return t, t.openGuard(onetime.RuntimeDir())
}

// openGuard looks for the one-time key in dir, unless it belongs in the home.
func (t *task) openGuard(dir string) error {
	saved := t.record.Saved
	if len(saved.KeyDir) == 0 {
		var err error
		t.guard, err = onetime.New(filepath.Join(t.member.home, "one-time"), saved.KeyName)
		return err
	}
	if within(dir, t.member.home) {
		return failf(BadInput, "one-time keys would go to %s, inside the home, where a restore could bring them back; set XDG_RUNTIME_DIR to another folder", dir)
	}
	guard, err := onetime.New(dir, saved.KeyName)
	if err == nil {
		err = guard.CheckPrivate()
	}
	if err == nil {
		t.guard = guard
	}
	return err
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

// checkpoint saves the task with its outbox, and consumes the one-time key
// under which the state before it was saved.
func (t *task) checkpoint() error {
	next := checkpoint{Outbox: t.outbox}
	if t.failure != nil {
		e := classify(t.failure)
		next.Failure = &savedFailure{Class: e.Class, Text: strings.ToValidUTF8(e.Error(), "?"), Culprits: e.Culprits}
	} else {
		var err error
		if next.Activity, err = t.activity.save(); err != nil {
			return err
		}
		defer clear(next.Activity)
	}
	state := wire.Marshal(next)
	defer clear(state)
	err := t.guard.Replace(state, func(copies [][]byte) error {
		t.record.Saved.Copies = copies
		return t.storeRecord()
	})
	t.saved = t.saved || err == nil
	return t.explainLoss(err)
}

// restore opens the checkpoint, and returns the activity's part of it.
func (t *task) restore(keyDir string) ([]byte, error) {
	t.saved = true
	if err := t.openGuard(keyDir); err != nil {
		return nil, err
	}
	state, err := t.guard.Open(t.record.Saved.Copies)
	if err != nil {
		return nil, t.explainLoss(err)
	}
	defer clear(state)
	var last checkpoint
	if err := wire.Unmarshal(state, &last); err != nil {
		return nil, fmt.Errorf("%w: saved task: %w", ErrDamaged, err)
	}
	t.outbox, t.committed = last.Outbox, len(last.Outbox)
	if f := last.Failure; f != nil {
		t.failure = &Error{Class: f.Class, Culprits: f.Culprits, Err: errors.New(f.Text)}
	}
	return last.Activity, nil
}

func (t *task) explainLoss(err error) error {
	savedIn := string(t.record.Saved.KeyDir)
	switch {
	case errors.Is(err, onetime.ErrGone) && savedIn != "" && savedIn != onetime.RuntimeDir():
		return failf(Local, "the task's one-time key was put in %s, but this command looks in %s; set XDG_RUNTIME_DIR as it was, or cancel the task", savedIn, onetime.RuntimeDir())
	case errors.Is(err, onetime.ErrGone):
		return failf(Refused, "the saved task cannot go on: %w, as after a reboot or when a home is restored from a copy", err)
	case errors.Is(err, onetime.ErrStale):
		return failf(Refused, "the saved task cannot go on: %w, and answering twice could reveal the key", err)
	}
	return err
}
