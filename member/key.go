package member

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

// A Key is the public side of a key that this member has a share of.
type Key struct {
	// Name is this home's name for the key.
	Name  string
	Group Group
	// Self is this member's name in the group.
	Self string
	// Epoch counts the versions of the shares, from 1.
	Epoch uint64
	// PublicKey is x-only for BIP-340 schemes. It is nil until every member has
	// confirmed that it holds its share, since before then nobody may be able to sign.
	PublicKey []byte
	// Via is the relay that the key remembers.
	Via string
}

type keyRecord struct {
	Name        string   `cbor:"1,keyasint"`
	Roster      roster   `cbor:"2,keyasint"`
	Via         []byte   `cbor:"3,keyasint"`
	Epoch       uint64   `cbor:"4,keyasint"`
	Transcript  [32]byte `cbor:"5,keyasint"`
	PublicKey   []byte   `cbor:"6,keyasint"`
	Share       []byte   `cbor:"7,keyasint"`
	GroupSecret [32]byte `cbor:"8,keyasint"`
	Invite      invite   `cbor:"9,keyasint"`
	// Sent holds this member's envelopes until the key is certified.
	Sent []parcel `cbor:"10,keyasint"`
	// Certificate holds every member's confirmation, as envelopes of the invite's channel.
	Certificate [][]byte `cbor:"11,keyasint"`
}

func (k *keyRecord) certified() bool { return len(k.Certificate) > 0 }

func (k *keyRecord) channel() *ceremony.Channel { return ceremony.NewChannel(k.GroupSecret[:]) }

// ticket is the id of the task by which this member joined.
func (k *keyRecord) ticket(self ceremony.ID) taskID {
	return k.Roster.Seats[k.Roster.index(self)].Ticket
}

func (m *Member) describe(k *keyRecord) Key {
	key := Key{
		Name: k.Name, Group: k.Roster.group(), Self: k.Roster.Seats[k.Roster.index(m.Identity())].Name,
		Epoch: k.Epoch, Via: string(k.Via),
	}
	if k.certified() {
		key.PublicKey = k.PublicKey
	}
	return key
}

// checkKey refuses a record that decrypts but does not hold together.
func (m *Member) checkKey(k *keyRecord) error {
	err := k.Roster.check()
	if err == nil && k.Roster.index(m.Identity()) < 0 {
		err = errors.New("this member is not on its roster")
	}
	if err == nil {
		_, err = k.signing(nil)
	}
	if err != nil {
		return &Error{Class: Local, Err: fmt.Errorf("%w: key %q: %w", ErrDamaged, k.Name, err)}
	}
	return nil
}

func (k *keyRecord) signing(message []byte) (signing, error) {
	s, err := findScheme(k.Roster.Offer.Scheme)
	if err != nil {
		return nil, err
	}
	return s.signing(k.Share, k.PublicKey, message)
}

func (m *Member) loadKey(name string) (*keyRecord, error) {
	k := new(keyRecord)
	err := m.vault.Get(vault.Keys, cleanName(name), k)
	if errors.Is(err, vault.ErrNotFound) {
		return nil, failf(BadInput, "%w %q", ErrNoKey, name)
	}
	if err != nil {
		return nil, err
	}
	return k, m.checkKey(k)
}

// usableKey loads a key that may sign. If the confirmations that it lacks can
// be had, it finishes the making of the key first.
func (m *Member) usableKey(ctx context.Context, name string, options Options) (*keyRecord, error) {
	k, err := m.loadKey(name)
	if err != nil || k.certified() {
		return k, err
	}
	// The key's record is enough, even if the task's was lost.
	record := taskRecord{ID: k.ticket(m.Identity()), Kind: Joining, Key: k.Name, Via: k.Via, Expires: never, Invite: &k.Invite}
	if err := m.vault.Add(vault.Tasks, record.ID.String(), record); err != nil && !errors.Is(err, vault.ErrExists) {
		return nil, err
	}
	if _, err := m.Resume(ctx, record.ID.String(), options); err != nil {
		e := *classify(err)
		e.Err = fmt.Errorf("not every member has confirmed the key %q yet: %w", k.Name, e.Err)
		return nil, &e
	}
	return m.loadKey(name)
}

// openKey connects to a key's relay. It puts the key's certificate there, since
// a member who missed a confirmation has no other way to get it.
func (m *Member) openKey(ctx context.Context, k *keyRecord, options Options) (relay.Relay, error) {
	connection, err := m.begin(ctx, options, k.Name, k.Via, relay.Open)
	if err != nil {
		return nil, err
	}
	for _, envelope := range k.Certificate {
		if err := connection.Publish(ctx, k.Invite.channel().Topic(), envelope); err != nil {
			closeRelay(connection)
			return nil, err
		}
	}
	return connection, nil
}

// Key returns the key that this home calls name.
func (m *Member) Key(name string) (Key, error) {
	k, err := m.loadKey(name)
	if err != nil {
		return Key{}, classify(err)
	}
	return m.describe(k), nil
}

// Keys returns this home's keys, sorted by name. If some are damaged, it
// returns the others with the error.
func (m *Member) Keys() ([]Key, error) {
	records, failure := vault.All[keyRecord](m.vault, vault.Keys)
	var keys []Key
	for _, k := range records {
		if err := m.checkKey(k); err != nil {
			failure = errors.Join(failure, err)
			continue
		}
		keys = append(keys, m.describe(k))
	}
	slices.SortFunc(keys, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	if failure != nil {
		return keys, classify(failure)
	}
	return keys, nil
}
