package backup

import (
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/vault"
)

// Restore puts the backup into a home, which it makes if there is none. It never
// replaces a newer share. It returns the keys as the home then has them.
func (b *Backup) Restore(dir string, passphrase []byte) (keys []*home.Key, err error) {
	h, err := home.Open(dir, passphrase, func(dir string, passphrase []byte) (*vault.Vault, error) {
		return vault.OpenOrCreateAs(dir, passphrase, b.content().Identity)
	})
	if err != nil {
		return nil, err
	}
	if h.ID() != b.identity {
		return nil, fault.BadInput.Errorf("%s belongs to another identity than the backup; restore into a new folder", h.Dir())
	}
	for _, saved := range b.Keys() {
		k, err := h.RestoreKey(saved)
		if err != nil {
			return keys, err
		}
		keys = append(keys, k)
	}
	if err := h.StoreBackedUp(b.content().Participants); err != nil {
		return keys, err
	}
	for _, r := range b.content().Wallets {
		if err := h.Vault().Put(vault.Wallets, r.Name(), r); err != nil {
			return keys, err
		}
	}
	return keys, nil
}
