package member

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/base/wire"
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
	saved, guard, err := m.newOneTimeKey(options)
	t.record.Saved, t.guard = &saved, guard
	return t, err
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
	err := t.guard.Replace(state, t.record.keyLife(), func(copies [][]byte) error {
		t.record.Saved.Copies = copies
		return t.storeRecord()
	})
	t.saved = t.saved || err == nil
	return explainLoss(err)
}

// restore opens the checkpoint, and returns the activity's part of it.
func (t *task) restore() (_ []byte, err error) {
	t.saved = true
	if t.guard, err = t.member.findOneTimeKey(*t.record.Saved, t.record.keyLife(), t.options); err != nil {
		return nil, err
	}
	state, err := t.guard.Open(t.record.Saved.Copies)
	if err != nil {
		return nil, explainLoss(err)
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

func explainLoss(err error) error {
	switch {
	case errors.Is(err, onetime.ErrGone):
		return failf(Refused, "the saved task cannot go on: %w, as after a reboot or when a home is restored from a copy", err)
	case errors.Is(err, onetime.ErrStale):
		return failf(Refused, "the saved task cannot go on: %w, and answering twice could reveal the key", err)
	}
	return err
}
