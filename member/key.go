package member

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/share/derive"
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
	// ChainCode and, on secp256k1, XPub let anyone derive the key's children.
	ChainCode []byte
	XPub      string
	// Left is set once this member has left the group, and so has no share.
	Left bool
	// BackedUp says whether a backup was made of this epoch's share, and of any that is waiting to replace it.
	BackedUp bool
	// Via is the relay that the key remembers.
	Via string
}

// A keyRecord is one epoch of a key. The one that leads also carries the others.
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
	// Sent holds this member's envelopes until the epoch is certified.
	Sent []parcel `cbor:"10,keyasint"`
	// Certificate holds every party's confirmation, as envelopes of the invite's channel.
	Certificate [][]byte `cbor:"11,keyasint"`
	// Others are epochs that this member has confirmed, and that no certificate has ruled out.
	Others []*keyRecord `cbor:"12,keyasint,omitempty"`
	// Successions tell holders of earlier shares that those have ended.
	Successions []parcel `cbor:"13,keyasint,omitempty"`
	BackedUp    bool     `cbor:"14,keyasint,omitempty"`
	// Moduli is what a Paillier scheme's setup has added to the share.
	Moduli []byte `cbor:"15,keyasint,omitempty"`
	// Used joins the marks of the moduli of every epoch that this member has confirmed.
	Used []byte `cbor:"16,keyasint,omitempty"`
}

// publicName names the records that outlast an epoch.
func (k *keyRecord) publicName() string { return fmt.Sprintf("%x", k.PublicKey) }

func (k *keyRecord) certified() bool { return len(k.Certificate) > 0 }

func (k *keyRecord) lacksBackup() bool { return len(k.Share) > 0 && !k.BackedUp }

func (k *keyRecord) channel() *ceremony.Channel { return ceremony.NewChannel(k.GroupSecret[:]) }

// own is the seat by which this member took part in making the epoch.
func (k *keyRecord) own(self ceremony.ID) seat { return k.Roster.parties()[k.Roster.party(self)] }

func (k *keyRecord) open() (*holding, error) {
	s, err := k.Roster.Offer.scheme()
	if err != nil {
		return nil, err
	}
	return s.open(k.Share)
}

func (k *keyRecord) describe(self ceremony.ID) Key {
	key := Key{
		Name: k.Name, Group: k.Roster.group(), Self: k.own(self).Name, Epoch: k.Epoch,
		Left: len(k.Share) == 0, BackedUp: k.BackedUp && !slices.ContainsFunc(k.Others, (*keyRecord).lacksBackup), Via: string(k.Via),
	}
	if !k.certified() {
		return key
	}
	key.PublicKey = k.PublicKey
	if h, err := k.open(); err == nil {
		key.ChainCode, key.XPub = h.chainCode[:], h.xpub()
	}
	return key
}

// check refuses a record that decrypts but does not hold together.
func (k *keyRecord) check(self ceremony.ID) error {
	for _, held := range k.all() {
		if err := held.checkEpoch(self); err != nil {
			return &Error{Class: Local, Err: fmt.Errorf("%w: key %q: %w", ErrDamaged, k.Name, err)}
		}
	}
	return nil
}

func (k *keyRecord) checkEpoch(self ceremony.ID) error {
	if k == nil {
		return errors.New("an epoch is missing")
	}
	if err := errors.Join(checkName("name", k.Name), k.Roster.check()); err != nil {
		return err
	}
	holder := k.Roster.index(self)
	if k.Roster.party(self) < 0 {
		return errors.New("this member is not on its roster")
	}
	if holder < 0 && len(k.Share) == 0 {
		return nil
	}
	h, err := k.open()
	if err != nil {
		return err
	}
	if !bytes.Equal(h.scheme.publicKey(h.key), k.PublicKey) {
		return errors.New("the members' keys do not add up to the group's")
	}
	if own := h.share; own != nil && (own.Index() != holder || own.Public().Holders() != len(k.Roster.Seats) || own.Public().Threshold() != k.Roster.Offer.Threshold) {
		return errors.New("the share belongs to another member or group")
	}
	return h.addModuli(k.Moduli, nil)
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
	return k, k.check(m.Identity())
}

// openKey loads a key that may sign, as of the latest news on its relay. The
// caller closes the connection.
func (m *Member) openKey(ctx context.Context, name string, options Options) (*keyRecord, relay.Relay, error) {
	k, err := m.loadKey(name)
	if err == nil && !k.certified() {
		k, err = m.finishKey(ctx, k, options)
	}
	if err != nil {
		return nil, nil, err
	}
	connection, err := m.begin(ctx, options, k.Name, k.Via, relay.Open)
	if err != nil {
		return nil, nil, err
	}
	if k, err = m.settle(ctx, connection, k); err == nil {
		err = k.republish(ctx, connection)
	}
	if err != nil {
		closeRelay(connection)
		return nil, nil, inTime(ctx, err, Wait{For: "the relay"})
	}
	return k, connection, nil
}

// finishKey collects the confirmations that a key lacks.
func (m *Member) finishKey(ctx context.Context, k *keyRecord, options Options) (*keyRecord, error) {
	// The key's record is enough, even if the task's was lost.
	record := taskRecord{ID: k.own(m.Identity()).Ticket, Kind: Joining, Key: k.Name, Via: k.Via, Expires: never, Invite: &k.Invite}
	if err := m.vault.Add(vault.Tasks, record.ID.String(), record); err != nil && !errors.Is(err, vault.ErrExists) {
		return nil, err
	}
	if _, err := m.Resume(ctx, record.ID.String(), options); err != nil {
		e := *classify(err)
		e.Err = fmt.Errorf("not every member has confirmed the key %q yet: %w", k.Name, e.Err)
		return nil, &e
	}
	return m.loadKey(k.Name)
}

// Key returns the key that this home calls name.
func (m *Member) Key(name string) (Key, error) {
	k, err := m.loadKey(name)
	if err != nil {
		return Key{}, classify(err)
	}
	return k.describe(m.Identity()), nil
}

// Child returns the public key at a path below the named key, in the scheme's form.
func (m *Member) Child(name string, path derive.Path) ([]byte, error) {
	_, h, err := m.held(name)
	if err != nil {
		return nil, classify(err)
	}
	child, _, err := h.descend(path)
	if err != nil {
		return nil, err
	}
	return h.scheme.publicKey(child), nil
}

// held opens a key whose public side may be shown.
func (m *Member) held(name string) (*keyRecord, *holding, error) {
	k, err := m.loadKey(name)
	if err != nil {
		return nil, nil, err
	}
	if !k.certified() || len(k.Share) == 0 {
		m.dropLinks(k)
		return nil, nil, failf(Refused, "this member holds no confirmed share of %q", k.Name)
	}
	h, err := k.open()
	return k, h, err
}

// Keys returns this home's keys, sorted by name. If some are damaged, it
// returns the others with the error.
func (m *Member) Keys() ([]Key, error) {
	records, err := m.loadKeys()
	var keys []Key
	for _, k := range records {
		keys = append(keys, k.describe(m.Identity()))
	}
	if err != nil {
		return keys, classify(err)
	}
	return keys, nil
}

func (m *Member) loadKeys() ([]*keyRecord, error) {
	records, failure := vault.All[keyRecord](m.vault, vault.Keys)
	records = slices.DeleteFunc(records, func(k *keyRecord) bool {
		err := k.check(m.Identity())
		failure = errors.Join(failure, err)
		return err != nil
	})
	slices.SortFunc(records, func(a, b *keyRecord) int { return strings.Compare(a.Name, b.Name) })
	return records, failure
}
