package member

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/member/internal/vault"
)

// Forget removes this home's share of the named key, or its participant key of that
// name, for good. It first gives up the key's saved tasks. Bans and locks stay, for
// a backup that is restored later. The key's wallets stay only with this home's other
// keys that sign in them. The other members are not told.
func (m *Member) Forget(ctx context.Context, key string, options Options) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	err := m.forget(ctx, key, options)
	if err == nil {
		err = m.dropWallets(key)
	}
	if err != nil {
		return classify(err)
	}
	return nil
}

func (m *Member) forget(ctx context.Context, name string, options Options) error {
	k, err := m.loadKey(name)
	if errors.Is(err, ErrNoKey) {
		if _, err = m.loadParticipant(name); err == nil {
			err = m.vault.Delete(vault.Participants, cleanName(name))
		}
		return err
	}
	if err != nil {
		return err
	}
	tasks, _ := m.Tasks() // a damaged task cannot go on
	tasks = slices.DeleteFunc(tasks, func(t Task) bool { return t.Key != k.Name })
	if slices.ContainsFunc(tasks, func(t Task) bool { return t.State == Running }) {
		return failf(Refused, "another command is using %s; end it first", k.Name)
	}
	for _, saved := range tasks {
		// Only a task that has confirmed a share never expires, and the others may have erased their old ones for it.
		if saved.makesShares && saved.Expires.IsZero() && saved.State == Saved {
			return &Error{Class: Refused, Task: saved.ID, Err: fmt.Errorf("this member has confirmed a new share of %s, which the others may already need; finish or cancel that first", k.Name)}
		}
	}
	for _, saved := range tasks {
		err := m.withTask(saved.ID, options, func(t *task, _ *keyRecord) error { return t.cancel(ctx, errCancelled) })
		if err != nil && !errors.Is(err, ErrNoTask) {
			return err
		}
	}
	for _, held := range m.heldRequests(k) {
		if err := m.vault.Delete(vault.Held, held.ID.String()); err != nil {
			return err
		}
	}
	m.dropLinks(&keyRecord{Name: k.Name})
	return m.vault.Delete(vault.Keys, k.Name)
}
