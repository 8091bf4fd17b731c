// Package rounds runs MuSig2 over package ceremony: [Keygen] makes a group's
// key and [Signing] signs with it. It is apart from package musig2 so that
// those who bring their own transport link none of this.
//
// The group's key aggregates the parties' keys in BIP-327's sorted order, so
// that other MuSig2 software arrives at the same key.
package rounds

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/scheme/musig2"
)

const shareVersion = 1

// errDuplicateKey means that two parties have one key. BIP-327 allows that, but
// in a new group either one repeated the other's key or their random generators
// are broken, and nobody can tell which party is the copy.
var errDuplicateKey = errors.New("two members have the same MuSig2 key")

// A Share is one party's secret key with the public keys of its whole group.
type Share struct {
	secret *musig2.SecretKey
	keys   []musig2.PublicKey // by party
	party  []int              // the party behind each of key's signers
	key    *musig2.Key
}

func newShare(secret *musig2.SecretKey, keys []musig2.PublicKey) (*Share, error) {
	s := &Share{secret: secret, keys: keys}
	for party := range keys {
		s.party = append(s.party, party)
	}
	slices.SortFunc(s.party, func(a, b int) int { return bytes.Compare(keys[a][:], keys[b][:]) })
	sorted := musig2.SortKeys(keys)
	var err error
	if s.key, err = musig2.AggregateKeys(sorted); err != nil {
		return nil, s.blame(err)
	}
	if len(slices.Compact(sorted)) != len(keys) {
		return nil, errDuplicateKey
	}
	if !slices.Contains(keys, secret.PublicKey()) {
		return nil, musig2.ErrNotASigner
	}
	return s, nil
}

// blame turns musig2's signer positions into parties.
func (s *Share) blame(err error) error {
	bad, ok := errors.AsType[*musig2.ContributionError](err)
	if !ok || len(bad.Signers) == 0 {
		return err
	}
	var culprits []int
	for _, signer := range bad.Signers {
		culprits = append(culprits, s.party[signer])
	}
	return ceremony.Blame(fmt.Errorf("invalid %s: %w", bad.Contribution, bad.Err), culprits[0], culprits[1:]...)
}

// Key returns the group's aggregate key.
func (s *Share) Key() *musig2.Key { return s.key }

// SecretKey returns this party's own key, for signing outside a ceremony.
func (s *Share) SecretKey(permit custody.Permit) *musig2.SecretKey {
	permit.Require()
	return s.secret
}

type storedShare struct {
	_      struct{} `cbor:",toarray"`
	Secret [32]byte
	Keys   []musig2.PublicKey
}

// MarshalSecret encodes the share with its secret key in the clear.
func (s *Share) MarshalSecret() []byte {
	return wire.MarshalVersion(shareVersion, storedShare{Secret: s.secret.Bytes(), Keys: s.keys})
}

// ParseShare decodes a share, and checks that its secret belongs to its group.
func ParseShare(data []byte) (*Share, error) {
	var stored storedShare
	defer clear(stored.Secret[:])
	if err := wire.UnmarshalVersion(shareVersion, data, &stored); err != nil {
		return nil, err
	}
	if len(stored.Keys) > ceremony.MaxParties {
		return nil, fmt.Errorf("%w: more than %d keys", wire.ErrMalformed, ceremony.MaxParties)
	}
	secret, err := musig2.NewSecretKey(stored.Secret[:])
	if err != nil {
		return nil, err
	}
	return newShare(secret, stored.Keys)
}

// decode reads each party's broadcast as a T. On the wire that is the plain
// encoding that BIP-327 gives it.
func decode[T ~[32]byte | ~[33]byte | ~[66]byte](in []ceremony.Message) ([]T, error) {
	values := make([]T, len(in))
	var culprits []int
	for party, message := range in {
		if len(message.Broadcast) == len(values[party]) {
			values[party] = T(message.Broadcast)
		} else {
			culprits = append(culprits, party)
		}
	}
	if len(culprits) > 0 {
		return nil, ceremony.Blame(ceremony.ErrMalformed, culprits[0], culprits[1:]...)
	}
	return values, nil
}
