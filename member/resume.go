package member

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

// Resume continues a saved task. It keeps the way of saving that the task began with.
func (m *Member) Resume(ctx context.Context, id string, options Options) (*Result, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	var result *Result
	err := m.withTask(id, options, func(t *task, held *keyRecord) (err error) {
		if held != nil {
			// The others erase their old shares on this member's confirmation.
			err = m.vault.Settle(vault.Keys, t.record.Key)
		}
		if err == nil {
			t.relay, err = options.connect(string(t.record.Via), relay.Open)
		}
		if err != nil {
			return t.warnIfSigned(&Error{Class: classify(err).Class, Task: id, Err: err})
		}
		defer closeRelay(t.relay)
		t.record.Via = []byte(t.relay.Address())
		if err := t.reload(held); err != nil {
			return t.fail(ctx, err)
		}
		if t.failure != nil {
			// The messages that predate the failure may not have left yet.
			return t.fail(ctx, cmp.Or(t.publish(ctx), t.failure))
		}
		result, err = t.run(ctx)
		return err
	})
	if err != nil {
		return nil, classify(err)
	}
	return result, nil
}

func (t *task) reload(held *keyRecord) error {
	var saved []byte
	err := error(failf(Refused, "%w, and its secrets were only in memory", errInterrupted))
	if t.record.Saved != nil {
		saved, err = t.restore()
		defer clear(saved)
	}
	switch {
	case held != nil:
		// The vault has all that is left to do, whatever became of the one-time key.
		t.outbox, t.committed, t.failure = held.Sent, len(held.Sent), nil
		attachFounding(t, foundingState{Roster: &held.Roster, Key: held})
		return nil
	case err != nil || t.failure != nil:
		return err
	case t.record.Invite != nil:
		return loadFounding(t, saved)
	}
	k, err := t.member.loadKey(t.record.Key)
	if err != nil {
		return err
	}
	if k.Transcript != t.record.Epoch {
		return failf(Refused, "the key has had new shares since this request, which ended with the old ones")
	}
	r := new(request)
	if err := t.member.vault.Get(vault.Payloads, t.record.ID.String(), r); err != nil {
		return fmt.Errorf("the saved task's payload: %w", err)
	}
	s, err := newSigner(t, k, r)
	if err != nil {
		return err
	}
	return s.load(saved)
}

// Cancel ends a saved task and tells the other members. It never discards a
// share that this member has confirmed: such a task is [Shelved].
func (m *Member) Cancel(ctx context.Context, id string, options Options) error {
	err := m.withTask(id, options, func(t *task, held *keyRecord) error {
		if held != nil {
			t.record.Shelved = true
			return t.storeRecord()
		}
		return t.cancel(ctx, errCancelled)
	})
	if err != nil {
		return classify(err)
	}
	return nil
}

func (t *task) cancel(ctx context.Context, cause error) error {
	if t.record.Saved != nil {
		_, _ = t.restore() // only to get hold of the one-time key, if there still is one
	}
	if connection, err := t.options.connect(string(t.record.Via), relay.Open); err == nil {
		defer closeRelay(connection)
		t.relay = connection
	}
	return t.abandon(ctx, &Error{Class: Refused, Err: cause})
}

// ErrNoTask means that the task has ended, or never existed.
var ErrNoTask = errors.New("this home has no unfinished task")

func errBusy(id taskID) error { return failf(Refused, "another command is working on %s", id) }

// withTask claims a stored task for the length of do.
func (m *Member) withTask(text string, options Options, do func(t *task, held *keyRecord) error) error {
	id, err := parseTaskID(text)
	if err != nil {
		return err
	}
	load := func() (record taskRecord, err error) {
		if err = m.vault.Get(vault.Tasks, id.String(), &record); errors.Is(err, vault.ErrNotFound) {
			err = failf(BadInput, "%w %s", ErrNoTask, id)
		}
		return record, err
	}
	if _, err := load(); err != nil {
		return err
	}
	release, err := m.vault.Claim(vault.Tasks, id.String())
	if errors.Is(err, lockfile.ErrHeld) {
		return errBusy(id)
	}
	if err != nil {
		return err
	}
	defer release()
	// Read again: the last holder of the claim may have moved the task on.
	t := &task{member: m, options: options, recordCurrent: true}
	if t.record, err = load(); err != nil {
		return err
	}
	held, err := m.heldKey(&t.record)
	if err != nil {
		return err
	}
	t.holdsKey = held != nil
	if t.record.Invite != nil {
		t.channel = t.record.Invite.channel()
		return do(t, held)
	}
	k, err := m.loadKey(t.record.Key)
	if err != nil {
		return err
	}
	t.channel = k.requestChannel(id)
	return do(t, nil)
}

// begin connects for a new task. It first ends the tasks whose process died, so
// that the other members do not take up, or wait for, what can never finish.
func (m *Member) begin(ctx context.Context, options Options, key string, via []byte, open func(string) (relay.Relay, error)) (relay.Relay, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	connection, err := options.connect(string(via), open)
	if err != nil {
		return nil, err
	}
	// One task that cannot be read or ended must not block every key. Tasks reports it.
	tasks, _ := m.Tasks()
	for _, interrupted := range tasks {
		if interrupted.State != Interrupted {
			continue
		}
		_ = m.withTask(interrupted.ID, Options{Relay: options.Relay}, func(t *task, held *keyRecord) error {
			if held != nil {
				return nil
			}
			if t.record.Key == key {
				t.relay = connection // in case a carried folder has moved
			}
			return t.cancel(ctx, errInterrupted)
		})
	}
	return connection, nil
}

func parseTaskID(text string) (id taskID, err error) {
	text = strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x")
	data, err := hex.DecodeString(text)
	if err != nil || len(data) != len(id) {
		return id, failf(BadInput, "an id has %d hex digits, unlike %.80q", 2*len(id), text)
	}
	return taskID(data), nil
}

func closeRelay(connection relay.Relay) {
	_ = connection.Close() // whatever was published is already stored
}
