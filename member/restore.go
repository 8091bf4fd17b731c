package member

import (
	"bytes"

	"github.com/tutti/tutti/member/internal/vault"
)

// Restore puts the backup's shares into a home, which it makes if there is none.
// It never replaces a newer share. It returns the keys as the home then holds them.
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
	return keys, m.storeBackedUp(b.content().Participants)
}
