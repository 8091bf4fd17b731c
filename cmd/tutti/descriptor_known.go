package main

import (
	"context"
	"slices"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// rememberWallet is for a descriptor that the user gives as a wallet of the named key, and
// never for one that comes with a payload. key is nil for a participant key.
func (a *app) rememberWallet(ctx context.Context, name string, key *payload.Key, d *descriptor.Descriptor) error {
	if key != nil && slices.Contains(key.Wallets, d.ID()) {
		return nil
	}
	m, err := a.openHome(ctx)
	if err != nil {
		return err
	}
	added, err := m.RememberWallet(name, d)
	if added {
		a.out.progress("This home now knows the wallet %s of %s, and counts its change as change.", d.ID(), name)
		a.out.progress("The key alone will not find its coins. For a backup that holds the descriptor, run: %s", a.command("backup", "FILE"))
	}
	return err
}

func (a *app) listWallets(ctx context.Context, name string) error {
	m, err := a.openHome(ctx)
	if err != nil {
		return err
	}
	wallets, err := m.Wallets(name)
	for _, d := range wallets {
		a.out.progress("The wallet with the ID %s:", d.ID())
		a.out.result(descriptorEvent{Descriptor: d.String(), ID: d.ID()})
	}
	if err == nil && len(wallets) == 0 {
		a.out.progress("This home has been given no descriptor for %s.", name)
	}
	return err
}

// forgetWallet prints the descriptor first, since the home's may be the last copy.
func (a *app) forgetWallet(ctx context.Context, name, id string) error {
	m, err := a.openHome(ctx)
	if err != nil {
		return err
	}
	id = strings.ToLower(text.Trim(id))
	wallets, _ := m.Wallets(name) // a damaged one can be forgotten too
	for _, d := range wallets {
		if d.ID() == id {
			a.out.result(descriptorEvent{Descriptor: d.String(), ID: id})
		}
	}
	if err = m.ForgetWallet(name, id); err == nil {
		a.out.progress("This home no longer knows the wallet %s of %s. Keep its descriptor if it has coins.", id, name)
	}
	return err
}
