package member

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"filippo.io/age"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

const (
	backupVersion = 1
	// MaxBackupSize is far above what a home of thousands of keys needs.
	MaxBackupSize = 256 << 20
)

// ErrBackupLocked means that no passphrase or identity given opens a backup.
var ErrBackupLocked = errors.New("the backup does not open with that passphrase or identity")

// backupContent has no task, and so no nonce or other single-use secret.
type backupContent struct {
	Identity     [32]byte             `cbor:"1,keyasint"`
	Keys         []*keyRecord         `cbor:"2,keyasint"`
	Participants []*participantRecord `cbor:"3,keyasint,omitempty"`
	Wallets      []*walletRecord      `cbor:"4,keyasint,omitempty"`
}

// A Backup is a member's identity and shares, decrypted and checked.
type Backup struct {
	identity ceremony.ID
	// content is a closure so that no formatting by reflection reaches the secrets.
	content func() *backupContent
}

// Backup encrypts this member's identity, shares and wallets as an age file, and hands
// it to save. Once save has succeeded, the keys count as backed up.
func (m *Member) Backup(save func(file []byte) error, recipients ...age.Recipient) ([]Key, error) {
	keys, err := m.backup(save, recipients)
	if err != nil {
		return nil, classify(err)
	}
	return keys, nil
}

func (m *Member) backup(save func([]byte) error, recipients []age.Recipient) (keys []Key, err error) {
	records, err := m.loadKeys()
	if err != nil {
		return nil, err
	}
	participants, err := m.loadParticipants()
	if err != nil {
		return nil, err
	}
	if len(records)+len(participants) == 0 {
		return nil, failf(BadInput, "%w to back up", ErrNoKey)
	}
	wallets, err := m.loadWallets()
	if err != nil {
		return nil, err
	}
	plain := wire.MarshalVersion(backupVersion, backupContent{Identity: m.vault.IdentitySeed(), Keys: records, Participants: participants, Wallets: wallets})
	defer clear(plain)
	if _, err := parseBackup(plain); err != nil {
		return nil, fmt.Errorf("the backup would not open again: %w", err)
	}
	var file bytes.Buffer
	w, err := age.Encrypt(&file, recipients...)
	if err != nil {
		return nil, &Error{Class: BadInput, Err: err}
	}
	_, err = w.Write(plain)
	if err = errors.Join(err, w.Close()); err == nil {
		err = save(file.Bytes())
	}
	if err != nil {
		return nil, err
	}
	for _, saved := range records {
		err := vault.Update(m.vault, vault.Keys, saved.Name, func(k *keyRecord) (*keyRecord, error) {
			if k == nil {
				return nil, failf(Local, "%w %q any more", ErrNoKey, saved.Name)
			}
			for _, held := range k.all() {
				held.BackedUp = held.BackedUp || saved.holds(held.Transcript)
			}
			keys = append(keys, k.describe(m.Identity()))
			return k, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return keys, m.storeBackedUp(participants)
}

func (k *keyRecord) holds(transcript [32]byte) bool {
	return slices.ContainsFunc(k.all(), func(held *keyRecord) bool { return held.Transcript == transcript })
}

// ReadBackup decrypts a backup, and checks every share in it against its public key.
func ReadBackup(file io.Reader, identities ...age.Identity) (*Backup, error) {
	r, err := age.Decrypt(file, identities...)
	if _, locked := errors.AsType[*age.NoIdentityMatchError](err); locked {
		return nil, &Error{Class: BadInput, Err: ErrBackupLocked}
	}
	var plain []byte
	if err == nil {
		plain, err = io.ReadAll(io.LimitReader(r, MaxBackupSize))
		defer clear(plain)
	}
	var b *Backup
	if err == nil {
		b, err = parseBackup(plain)
	}
	if err != nil {
		return nil, failf(BadInput, "that is no backup, or a damaged one: %s", err.Error())
	}
	return b, nil
}

func parseBackup(plain []byte) (*Backup, error) {
	content := new(backupContent)
	if err := wire.UnmarshalVersion(backupVersion, plain, content); err != nil {
		return nil, err
	}
	b := &Backup{identity: ceremony.NewIdentity(content.Identity).ID(), content: func() *backupContent { return content }}
	for _, k := range content.Keys {
		if k == nil {
			return nil, wire.ErrMalformed
		}
		if err := k.check(b.identity); err != nil {
			return nil, err
		}
	}
	for _, r := range content.Participants {
		if _, err := r.open(); err != nil {
			return nil, err
		}
	}
	for _, r := range content.Wallets {
		if _, err := r.open(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Keys lists the keys that the backup has a share of.
func (b *Backup) Keys() (keys []Key) {
	for _, k := range b.content().Keys {
		key := k.describe(b.identity)
		key.BackedUp = true
		keys = append(keys, key)
	}
	return keys
}

// CheckCurrent returns an error unless the backup holds the latest share of each
// key, going by the keys' relays and by home, which may be nil, and every wallet of home.
func (b *Backup) CheckCurrent(ctx context.Context, home *Member, options Options) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	if err := b.checkCurrent(ctx, home, options); err != nil {
		return classify(inTime(ctx, err, Wait{For: "the relay"}))
	}
	return nil
}

func (b *Backup) checkCurrent(ctx context.Context, home *Member, options Options) error {
	if home != nil {
		if err := b.covers(home); err != nil {
			return err
		}
	}
	for _, k := range b.content().Keys {
		err := k.askRelay(options, func(connection relay.Relay) error { return k.checkBackup(ctx, connection, b.identity, home != nil) })
		if e, ok := errors.AsType[*Error](err); err != nil && (!ok || e.Class != Refused) {
			return &Error{Class: classify(err).Class, Err: fmt.Errorf("the backup is usable, but %w", err)}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// askRelay runs a check of a share that could have been replaced.
func (k *keyRecord) askRelay(options Options, check func(relay.Relay) error) error {
	if len(k.Share) == 0 || k.Roster.Offer.Scheme == schemeMuSig2 {
		return nil // it has no share, or one that never changes
	}
	connection, err := options.connect(string(k.Via), relay.Open)
	if err != nil {
		return fmt.Errorf("whether its share of %s is current is unknown: %w", k.Name, err)
	}
	defer closeRelay(connection)
	return check(connection)
}

// checkBackup asks the relay about a backed-up key. Its silence proves something
// only if it knows the key, or if a home has vouched for the backup.
func (k *keyRecord) checkBackup(ctx context.Context, connection relay.Relay, self ceremony.ID, vouched bool) error {
	for _, held := range k.all() {
		next, err := held.successor(ctx, connection)
		if err == nil && next != nil && !k.holds(next.Next.Transcript) {
			err = held.checkCurrent(self, next)
		}
		if err != nil {
			return err
		}
	}
	envelopes, err := readTopic(ctx, connection, k.Invite.channel())
	if err == nil && !vouched && k.epoch().certificate(k.Invite.channel(), envelopes) == nil {
		err = failf(Local, "%q knows nothing of %s, so whether its share is current is unknown", connection.Address(), k.Name)
	}
	return err
}

func (b *Backup) covers(home *Member) error {
	if home.Identity() != b.identity {
		return failf(Refused, "the backup is of another member than this home")
	}
	if err := cmp.Or(b.coversParticipants(home), b.coversWallets(home)); err != nil {
		return err
	}
	records, err := home.loadKeys()
	for _, k := range records {
		i := slices.IndexFunc(b.content().Keys, func(saved *keyRecord) bool { return saved.Name == k.Name })
		switch {
		case len(k.Share) == 0:
		case i < 0:
			return failf(Refused, "the backup has no share of %s", k.Name)
		case !b.content().Keys[i].holds(k.Transcript):
			return failf(Refused, "the backup's share of %s is of epoch %d, but this home's is of epoch %d", k.Name, b.content().Keys[i].Epoch, k.Epoch)
		}
	}
	return err
}
