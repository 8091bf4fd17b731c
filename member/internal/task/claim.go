package task

import (
	"context"
	"errors"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/relay"
)

// ErrNoTask means that the task has ended, or never existed.
var ErrNoTask = errors.New("this home has no unfinished task")

// Claim keeps other commands from a task. It fails with [lockfile.ErrHeld] if one has it.
func Claim(h *home.Home, id roster.TaskID) (release func(), err error) {
	return h.Vault().Claim(vault.Tasks, id.String())
}

// ErrBusy is what the user hears of that.
func ErrBusy(id roster.TaskID) error {
	return fault.Refused.Errorf("another command is working on %s", id)
}

// With claims a stored task for the length of do.
func With(h *home.Home, text string, options Options, do func(t *Task, stored *home.Key) error) error {
	id, err := roster.ParseTaskID(text)
	if err != nil {
		return err
	}
	load := func() (record Record, err error) {
		if err = h.Vault().Get(vault.Tasks, id.String(), &record); errors.Is(err, vault.ErrNotFound) {
			err = fault.BadInput.Errorf("%w %s", ErrNoTask, id)
		}
		return record, err
	}
	if _, err := load(); err != nil {
		return err
	}
	release, err := Claim(h, id)
	if errors.Is(err, lockfile.ErrHeld) {
		return ErrBusy(id)
	}
	if err != nil {
		return err
	}
	defer release()
	// Read again: whoever had the claim may have moved the task on.
	t := &Task{Home: h, Options: options, recordCurrent: true}
	if t.Record, err = load(); err != nil {
		return err
	}
	stored, err := StoredKey(h, &t.Record)
	if err != nil {
		return err
	}
	t.KeyStored = stored != nil
	if t.Record.Invite != nil {
		t.Channel = t.Record.Invite.Channel()
		return do(t, stored)
	}
	k, err := h.Key(t.Record.Key)
	if err != nil {
		return err
	}
	t.Channel = request.Channel(k, id)
	return do(t, nil)
}

// Connect opens the relay for a new task. It first ends the tasks whose process died, so
// that the other members do not take up, or wait for, what can never finish.
func Connect(ctx context.Context, h *home.Home, options Options, key string, via []byte, open func(string) (relay.Relay, error)) (relay.Relay, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	connection, err := options.Connect(string(via), open)
	if err != nil {
		return nil, err
	}
	// One task that cannot be read or ended must not block every key. List reports it.
	tasks, _ := List(h)
	for _, interrupted := range tasks {
		if interrupted.State != Interrupted {
			continue
		}
		_ = With(h, interrupted.ID, Options{Relay: options.Relay}, func(t *Task, stored *home.Key) error {
			if stored != nil {
				return nil
			}
			if t.Record.Key == key {
				t.Relay = connection // in case a carried folder has moved
			}
			return t.cancel(ctx, errInterrupted)
		})
	}
	return connection, nil
}
