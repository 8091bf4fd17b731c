package member

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/musig2/rounds"
)

// A Purpose is the one kind of payload that a key signs. A plain message could
// be a transaction in disguise, so a wallet's key never signs one.
type Purpose string

// The purposes that a group can give its key.
const (
	PurposeMessage Purpose = "message"
	PurposeBitcoin Purpose = "bitcoin"
)

// A scheme connects a signing protocol's rounds to the rest of this package.
type scheme struct {
	name     string
	needsAll bool
	purposes []Purpose
	keygen   func(members, threshold int) keygen
	// signing checks a stored share against its public key before using it.
	signing func(share, publicKey, message []byte) (signing, error)
}

type keygen interface {
	ceremony.Suspender
	result() (share, publicKey []byte)
}

type signing interface {
	ceremony.Protocol
	Signature() []byte
}

func schemes() []scheme {
	return []scheme{{
		name:     "musig2",
		needsAll: true,
		purposes: []Purpose{PurposeMessage, PurposeBitcoin},
		keygen:   func(members, _ int) keygen { return musig2Keygen{rounds.NewKeygen(members)} },
		signing:  musig2Signing,
	}}
}

// Schemes lists the schemes that [Member.Create] knows. The first is the default.
func Schemes() []string {
	var names []string
	for _, s := range schemes() {
		names = append(names, s.name)
	}
	return names
}

func findScheme(name string) (scheme, error) {
	i := slices.Index(Schemes(), name)
	if i < 0 {
		return scheme{}, failf(BadInput, "this release has no scheme %q for groups; it has %s", name, listNames(Schemes()))
	}
	return schemes()[i], nil
}

type musig2Keygen struct{ *rounds.Keygen }

func (k musig2Keygen) result() (share, publicKey []byte) {
	key := k.Share().Key().XOnly()
	return k.Share().MarshalSecret(), key[:]
}

func musig2Signing(stored, publicKey, message []byte) (signing, error) {
	share, err := rounds.ParseShare(stored)
	if err != nil {
		return nil, err
	}
	if key := share.Key().XOnly(); !bytes.Equal(key[:], publicKey) {
		return nil, errors.New("the members' keys do not add up to the group's")
	}
	return rounds.NewSigning(share, nil, message), nil
}
