package member

import (
	"bytes"
	"context"

	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

// Restore puts the backup's shares and wallets into a home, which it makes if there is none.
// It never replaces a newer share. It returns the keys as the home then holds them,
// and asks no relay: [Member.CheckCurrent] tells whether they are outdated.
func (b *Backup) Restore(home string, passphrase []byte) ([]Key, error) {
	m, err := open(home, func(dir string) (*vault.Vault, error) {
		return vault.OpenOrCreateAs(dir, passphrase, b.content().Identity)
	})
	if err != nil {
		return nil, err
	}
	if m.Identity() != b.identity {
		return nil, failf(BadInput, "%s belongs to another identity than the backup; restore into a new folder", m.home)
	}
	var keys []Key
	for _, saved := range b.content().Keys {
		err := vault.Update(m.vault, vault.Keys, saved.Name, func(k *keyRecord) (*keyRecord, error) {
			if k != nil && !bytes.Equal(k.PublicKey, saved.PublicKey) {
				return nil, failf(Refused, "%w %q, and it is another key; restore into a new folder", ErrNameTaken, k.Name)
			}
			if k == nil {
				k = saved
			}
			for _, held := range saved.all() {
				held.BackedUp = true
				k = merge(k, held)
			}
			keys = append(keys, k.describe(b.identity))
			return k, nil
		})
		if err != nil {
			return keys, classify(err)
		}
	}
	if err := m.storeBackedUp(b.content().Participants); err != nil {
		return keys, err
	}
	return keys, b.restoreWallets(m)
}

// CheckCurrent asks the named key's relay whether the group has replaced this
// member's share, and then fails with an [OutdatedError]. Any other error means that it cannot tell.
func (m *Member) CheckCurrent(ctx context.Context, key string, options Options) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	k, err := m.loadKey(key)
	if err == nil {
		err = k.askRelay(options, func(connection relay.Relay) error {
			settled, err := m.settle(ctx, connection, k)
			if err != nil {
				return err
			}
			return settled.checkBackup(ctx, connection, m.Identity(), false)
		})
	}
	if err != nil {
		return classify(inTime(ctx, err, Wait{For: "the relay"}))
	}
	return nil
}
