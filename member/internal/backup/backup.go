// Package backup writes a home's lasting secrets to an age file, and checks, restores and exports from one.
package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
)

const (
	backupVersion = 1
	// MaxSize is far above what a home of thousands of keys needs.
	MaxSize = 256 << 20
)

// ErrLocked means that no passphrase or identity given opens a backup.
var ErrLocked = errors.New("the backup does not open with that passphrase or identity")

// content has no task, and so no nonce or other single-use secret.
type content struct {
	Identity     [32]byte            `cbor:"1,keyasint"`
	Keys         []*home.Key         `cbor:"2,keyasint"`
	Participants []*home.Participant `cbor:"3,keyasint,omitempty"`
	Wallets      []*home.Wallet      `cbor:"4,keyasint,omitempty"`
}

// A Backup is a member's identity and shares, decrypted and checked.
type Backup struct {
	identity ceremony.ID
	// content is a closure so that no formatting by reflection reaches the secrets.
	content func() *content
}

// Write hands the file to save. Once that has succeeded, the keys count as backed up.
func Write(h *home.Home, save func([]byte) error, recipients []age.Recipient) (keys []*home.Key, err error) {
	records, err := h.Keys()
	if err != nil {
		return nil, err
	}
	participants, err := h.Participants()
	if err != nil {
		return nil, err
	}
	if len(records)+len(participants) == 0 {
		return nil, fault.BadInput.Errorf("%w to back up", home.ErrNoKey)
	}
	wallets, err := h.AllWallets()
	if err != nil {
		return nil, err
	}
	plain := wire.MarshalVersion(backupVersion, content{Identity: h.Vault().IdentitySeed(), Keys: records, Participants: participants, Wallets: wallets})
	defer clear(plain)
	if _, err := parse(plain); err != nil {
		return nil, fmt.Errorf("the backup would not open again: %w", err)
	}
	var file bytes.Buffer
	w, err := age.Encrypt(&file, recipients...)
	if err != nil {
		return nil, fault.BadInput.Wrap(err)
	}
	_, err = w.Write(plain)
	if err = errors.Join(err, w.Close()); err == nil {
		err = save(file.Bytes())
	}
	if err != nil {
		return nil, err
	}
	for _, saved := range records {
		k, err := h.MarkBackedUp(saved)
		if err != nil {
			return nil, err
		}
		keys = append(keys, k)
	}
	return keys, h.StoreBackedUp(participants)
}

// Read decrypts a backup, and checks every share in it against its public key.
func Read(file io.Reader, identities ...age.Identity) (*Backup, error) {
	r, err := age.Decrypt(file, identities...)
	if _, locked := errors.AsType[*age.NoIdentityMatchError](err); locked {
		return nil, fault.BadInput.Wrap(ErrLocked)
	}
	var plain []byte
	if err == nil {
		plain, err = io.ReadAll(io.LimitReader(r, MaxSize))
		defer clear(plain)
	}
	var b *Backup
	if err == nil {
		b, err = parse(plain)
	}
	if err != nil {
		return nil, fault.BadInput.Errorf("that is no backup, or a damaged one: %s", err.Error())
	}
	return b, nil
}

func parse(plain []byte) (*Backup, error) {
	c := new(content)
	if err := wire.UnmarshalVersion(backupVersion, plain, c); err != nil {
		return nil, err
	}
	b := &Backup{identity: ceremony.NewIdentity(c.Identity).ID(), content: func() *content { return c }}
	for _, k := range c.Keys {
		if k == nil {
			return nil, wire.ErrMalformed
		}
		if err := k.Check(b.identity); err != nil {
			return nil, err
		}
	}
	for _, r := range c.Participants {
		if _, err := r.Cosigner(); err != nil {
			return nil, err
		}
	}
	for _, r := range c.Wallets {
		if _, err := r.Open(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Owner returns the identity of the member who made the backup.
func (b *Backup) Owner() ceremony.ID { return b.identity }

// Keys returns the records of its keys.
func (b *Backup) Keys() []*home.Key { return b.content().Keys }
