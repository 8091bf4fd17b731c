package member

import (
	"context"
	"errors"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/member/internal/task"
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

func describeKey(k *home.Key, self ceremony.ID) Key {
	key := Key{
		Name: k.Name, Group: groupOf(k.Roster), Self: k.Own(self).Name, Epoch: k.Epoch,
		Left: len(k.Share) == 0, BackedUp: k.BackedUp && !slices.ContainsFunc(k.Others, (*home.Key).LacksBackup), Via: string(k.Via),
	}
	if !k.Certified() {
		return key
	}
	key.PublicKey = k.PublicKey
	if own, err := k.Open(); err == nil {
		key.ChainCode, key.XPub = own.ChainCode[:], own.XPub()
	}
	return key
}

func describeKeys(records []*home.Key, self ceremony.ID) []Key {
	return each(records, func(k *home.Key) Key { return describeKey(k, self) })
}

// made describes the outcome of a call that makes shares.
func (m *Member) made(k *home.Key, err error) (*Key, error) {
	if err != nil {
		return nil, public(err)
	}
	return new(describeKey(k, m.Identity())), nil
}

// Key returns the key that this home calls name.
func (m *Member) Key(name string) (Key, error) {
	k, err := m.home().Key(name)
	if err != nil {
		return Key{}, public(err)
	}
	return describeKey(k, m.Identity()), nil
}

// Keys returns this home's keys, sorted by name. If some are damaged, it
// returns the others with the error.
func (m *Member) Keys() ([]Key, error) {
	records, err := m.home().Keys()
	return describeKeys(records, m.Identity()), public(err)
}

// Child returns the public key at a path below the named key, in the scheme's form.
func (m *Member) Child(name string, path derive.Path) ([]byte, error) {
	_, own, err := m.home().ConfirmedShare(name)
	if err != nil {
		return nil, public(err)
	}
	child, _, err := own.Descend(path)
	if err != nil {
		return nil, public(err)
	}
	return own.Scheme.PublicKey(child), nil
}

// Forget removes this home's share of the named key, or its participant key of that
// name, for good. It first gives up the key's saved tasks. Bans and locks stay, for
// a backup that is restored later. The key's wallets stay only with this home's other
// keys that sign in them. The other members are not told.
func (m *Member) Forget(ctx context.Context, key string, options Options) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	k, err := m.home().Key(key)
	if err == nil {
		err = task.CancelAll(ctx, m.home(), k.Name, options.inner())
	}
	if err == nil || errors.Is(err, ErrNoKey) {
		err = m.home().Forget(key)
	}
	return public(err)
}
