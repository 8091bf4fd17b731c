package task

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/member/internal/onetime"
	"github.com/tutti/tutti/relay"
)

// A Record is what the vault knows of unfinished work. Unless the task is
// detached, it has only enough to tell the others that it was interrupted.
type Record struct {
	ID   roster.TaskID `cbor:"1,keyasint"`
	Kind Kind          `cbor:"2,keyasint"`
	// Key is empty until a newcomer has read the offer.
	Key     string        `cbor:"3,keyasint"`
	Via     []byte        `cbor:"4,keyasint"`
	Expires clock.Instant `cbor:"5,keyasint"`
	// Invite is set for the making of a key.
	Invite  *roster.Invite `cbor:"6,keyasint,omitempty"`
	Saved   *SavedState    `cbor:"7,keyasint,omitempty"`
	Shelved bool           `cbor:"8,keyasint,omitempty"`
	// MayBeSigned is set once this member has made its last contribution to a signature.
	MayBeSigned bool `cbor:"9,keyasint,omitempty"`
	// Epoch is the transcript of the shares that a signing task uses.
	Epoch [32]byte `cbor:"10,keyasint"`
}

type checkpoint struct {
	Outbox   []home.Outgoing `cbor:"1,keyasint"`
	Activity []byte          `cbor:"2,keyasint"`
	Failure  *savedFailure   `cbor:"3,keyasint,omitempty"`
}

type savedFailure struct {
	_        struct{} `cbor:",toarray"`
	Class    fault.Class
	Text     string
	Culprits []string
}

// New prepares a task that has not been stored yet. The caller has its [Claim].
func New(h *home.Home, record Record, connection relay.Relay, channel *ceremony.Channel, options Options) (*Task, error) {
	record.Via = []byte(connection.Address())
	t := &Task{Home: h, Options: options, Record: record, Relay: connection, Channel: channel}
	if !options.Detach {
		return t, nil
	}
	saved, guard, err := NewOneTimeKey(h, options)
	t.Record.Saved, t.guard = &saved, guard
	return t, err
}

// checkpoint saves the task with its outbox, and consumes the one-time key
// under which the state before it was saved.
func (t *Task) checkpoint() error {
	next := checkpoint{Outbox: t.Outbox}
	if t.failure != nil {
		e := fault.Of(t.failure)
		next.Failure = &savedFailure{Class: e.Class, Text: strings.ToValidUTF8(e.Error(), "?"), Culprits: e.Culprits}
	} else {
		var err error
		if next.Activity, err = t.Activity.Save(); err != nil {
			return err
		}
		defer clear(next.Activity)
	}
	state := wire.Marshal(next)
	defer clear(state)
	err := t.guard.Replace(state, t.Record.keyLife(), func(copies [][]byte) error {
		t.Record.Saved.Copies = copies
		return t.StoreRecord()
	})
	t.saved = t.saved || err == nil
	return explainLoss(err)
}

// restore opens the checkpoint, and returns the activity's part of it.
func (t *Task) restore() (_ []byte, err error) {
	t.saved = true
	if t.guard, err = FindOneTimeKey(t.Home, *t.Record.Saved, t.Record.keyLife(), t.Options); err != nil {
		return nil, err
	}
	state, err := t.guard.Open(t.Record.Saved.Copies)
	if err != nil {
		return nil, explainLoss(err)
	}
	defer clear(state)
	var last checkpoint
	if err := wire.Unmarshal(state, &last); err != nil {
		return nil, fmt.Errorf("%w: saved task: %w", vault.ErrDamaged, err)
	}
	t.Outbox, t.committed = last.Outbox, len(last.Outbox)
	if f := last.Failure; f != nil {
		t.failure = &fault.Error{Class: f.Class, Culprits: f.Culprits, Err: errors.New(f.Text)}
	}
	return last.Activity, nil
}

func explainLoss(err error) error {
	switch {
	case errors.Is(err, onetime.ErrGone):
		return fault.Refused.Errorf("the saved task cannot go on: %w, as after a reboot or when a home is restored from a copy", err)
	case errors.Is(err, onetime.ErrStale):
		return fault.Refused.Errorf("the saved task cannot go on: %w, and answering twice could reveal the key", err)
	}
	return err
}
