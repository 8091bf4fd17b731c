package task

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/relay"
)

// A Loader gives a task its activity again: from its checkpoint, or else from the
// epoch that it has stored, which is all that is then left to do.
type Loader func(t *Task, saved []byte, stored *home.Key) error

// Resume continues a saved task. It keeps the way of saving that the task began with.
func Resume(ctx context.Context, h *home.Home, id string, options Options, load Loader) (result *Result, err error) {
	err = With(h, id, options, func(t *Task, stored *home.Key) (err error) {
		if stored != nil {
			// The others erase their old shares on this member's confirmation.
			err = h.Vault().Settle(vault.Keys, t.Record.Key)
		}
		if err == nil {
			t.Relay, err = options.Connect(string(t.Record.Via), relay.Open)
		}
		if err != nil {
			return t.warnIfSigned(&fault.Error{Class: fault.Of(err).Class, Task: id, Err: err})
		}
		defer CloseRelay(t.Relay)
		t.Record.Via = []byte(t.Relay.Address())
		if err := t.reload(stored, load); err != nil {
			return t.Fail(ctx, err)
		}
		if t.failure != nil {
			// The messages that predate the failure may not have left yet.
			return t.Fail(ctx, cmp.Or(t.publish(ctx), t.failure))
		}
		result, err = t.Run(ctx)
		return err
	})
	return result, err
}

func (t *Task) reload(stored *home.Key, load Loader) error {
	var saved []byte
	err := error(fault.Refused.Errorf("%w, and its secrets were only in memory", errInterrupted))
	if t.Record.Saved != nil {
		saved, err = t.restore()
		defer clear(saved)
	}
	switch {
	case stored != nil:
		// The vault has all that is left to do, whatever became of the one-time key.
		t.Outbox, t.committed, t.failure = stored.Sent, len(stored.Sent), nil
	case err != nil || t.failure != nil:
		return err
	}
	return load(t, saved, stored)
}

// Cancel ends a saved task and tells the other members. It never discards a
// share that this member has confirmed: such a task is [Shelved].
func Cancel(ctx context.Context, h *home.Home, id string, options Options) error {
	return With(h, id, options, func(t *Task, stored *home.Key) error {
		if stored != nil {
			t.Record.Shelved = true
			return t.StoreRecord()
		}
		return t.cancel(ctx, errCancelled)
	})
}

func (t *Task) cancel(ctx context.Context, cause error) error {
	if t.Record.Saved != nil {
		_, _ = t.restore() // only to reach the one-time key, if there still is one
	}
	if connection, err := t.Options.Connect(string(t.Record.Via), relay.Open); err == nil {
		defer CloseRelay(connection)
		t.Relay = connection
	}
	return t.abandon(ctx, fault.Refused.Errorf("%w", cause))
}

// CancelAll gives up the tasks of a key that is about to be forgotten.
func CancelAll(ctx context.Context, h *home.Home, key string, options Options) error {
	tasks, _ := List(h) // a damaged task cannot go on
	tasks = slices.DeleteFunc(tasks, func(t Info) bool { return t.Key != key })
	if slices.ContainsFunc(tasks, func(t Info) bool { return t.State == Running }) {
		return fault.Refused.Errorf("another command is using %s; end it first", key)
	}
	for _, saved := range tasks {
		// Only a task that has confirmed a share never expires, and the others may have erased their old ones for it.
		if saved.MakesShares && saved.Expires.IsZero() && saved.State == Saved {
			e := fault.Refused.Errorf("this member has confirmed a new share of %s, which the others may already need; finish or cancel that first", key)
			e.Task = saved.ID
			return e
		}
	}
	for _, saved := range tasks {
		err := With(h, saved.ID, options, func(t *Task, _ *home.Key) error { return t.cancel(ctx, errCancelled) })
		if err != nil && !errors.Is(err, ErrNoTask) {
			return err
		}
	}
	return nil
}
