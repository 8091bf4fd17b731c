package keygen

import (
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/relay"
)

// OpenKey loads a key that may sign, as of the latest news on its relay. The
// caller closes the connection.
func OpenKey(ctx context.Context, h *home.Home, name string, options task.Options) (*home.Key, relay.Relay, error) {
	k, err := h.Key(name)
	if err == nil && !k.Certified() {
		k, err = finishKey(ctx, h, k, options)
	}
	if err != nil {
		return nil, nil, err
	}
	connection, err := task.Connect(ctx, h, options, k.Name, k.Via, relay.Open)
	if err != nil {
		return nil, nil, err
	}
	if k, err = h.Settle(ctx, connection, k); err == nil {
		err = k.Republish(ctx, connection)
	}
	if err != nil {
		task.CloseRelay(connection)
		return nil, nil, fault.InTime(ctx, err, "the relay")
	}
	return k, connection, nil
}

// finishKey collects the confirmations that a key lacks.
func finishKey(ctx context.Context, h *home.Home, k *home.Key, options task.Options) (*home.Key, error) {
	// The key's record is enough, even if the task's was lost.
	record := task.Record{ID: k.Own(h.ID()).Ticket, Kind: task.Joining, Key: k.Name, Via: k.Via, Expires: clock.Never, Invite: &k.Invite}
	if err := h.Vault().Add(vault.Tasks, record.ID.String(), record); err != nil && !errors.Is(err, vault.ErrExists) {
		return nil, err
	}
	if _, err := task.Resume(ctx, h, record.ID.String(), options, Load); err != nil {
		e := *fault.Of(err)
		e.Err = fmt.Errorf("not every member has confirmed the key %q yet: %w", k.Name, e.Err)
		return nil, &e
	}
	return h.Key(k.Name)
}
