package member

import (
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	frost "github.com/tutti/tutti/scheme/frost/rounds"
	musig2 "github.com/tutti/tutti/scheme/musig2/rounds"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

// A Purpose is the one kind of payload that a key signs. A plain message could
// be a transaction in disguise, so a wallet's key never signs one.
type Purpose string

// The purposes that a group can give its key.
const (
	PurposeMessage Purpose = "message"
	PurposeBitcoin Purpose = "bitcoin"
	PurposeSolana  Purpose = "solana"
	PurposeSSH     Purpose = "ssh"
)

// A scheme connects a signing protocol's rounds to the rest of this package.
type scheme struct {
	name string
	// suite has the scheme's curve, and verifies its signatures.
	suite frost.Suite
	// needsAll is set for MuSig2, whose members hold keys of their own and no shares of one.
	needsAll bool
	purposes []Purpose
}

func schemes() []scheme {
	wallet := []Purpose{PurposeMessage, PurposeBitcoin}
	all := []scheme{{name: "musig2", suite: "frost-bip340", needsAll: true, purposes: wallet}}
	for _, suite := range frost.Suites() {
		s := scheme{name: string(suite), suite: suite, purposes: []Purpose{PurposeMessage}}
		switch suite {
		case "frost-bip340":
			s.purposes = wallet
		case "frost-ed25519":
			s.purposes = append(s.purposes, PurposeSolana, PurposeSSH)
		}
		all = append(all, s)
	}
	return all
}

// Schemes lists the schemes that [Member.Create] knows. The first is the default.
func Schemes() []string {
	var names []string
	for _, s := range schemes() {
		names = append(names, s.name)
	}
	return names
}

// CurveOf returns the curve that a scheme works on.
func CurveOf(scheme string) (curve.Name, error) {
	s, err := findScheme(scheme)
	if err != nil {
		return "", err
	}
	return s.suite.Curve(), nil
}

func findScheme(name string) (scheme, error) {
	i := slices.Index(Schemes(), name)
	if i < 0 {
		return scheme{}, failf(BadInput, "this release has no scheme %q for groups; it has %s", name, listNames(Schemes()))
	}
	return schemes()[i], nil
}

// A keygen makes shares: of a new key, or anew of an old one.
type keygen interface {
	ceremony.Suspender
	// result has no share for a member who leaves.
	result() (share, compressedKey []byte)
}

type musig2Keygen struct{ *musig2.Keygen }

func (k musig2Keygen) result() (share, compressedKey []byte) {
	key := k.Share().Key().Plain()
	return k.Share().MarshalSecret(), key[:]
}

type sharing interface {
	ceremony.Suspender
	Share() *share.Share
	Public() *share.Public
}

type thresholdKeygen struct{ sharing }

func (k thresholdKeygen) result() (stored, compressedKey []byte) {
	if own := k.Share(); own != nil {
		stored = own.MarshalSecret()
	}
	return stored, k.Public().Key()
}

// keygen returns the protocol that a roster calls for. dealt is the old share
// that this member brings, if it brings one.
func (s scheme) keygen(r roster, dealt []byte) (keygen, error) {
	o := r.Offer
	switch {
	case s.needsAll:
		return musig2Keygen{musig2.NewKeygen(o.Seats)}, nil
	case o.Source == nil:
		return thresholdKeygen{share.NewKeygen(s.suite.Curve(), o.Seats, o.Threshold)}, nil
	}
	old, err := share.ParsePublic(o.Source.Public)
	var own *share.Share
	if err == nil && len(dealt) > 0 {
		own, err = share.Parse(dealt)
	}
	if err != nil {
		return nil, err
	}
	if o.Source.Origin == Refreshed {
		return thresholdKeygen{share.NewRefresh(own)}, nil
	}
	var roles []share.Role
	for party, seat := range r.parties() {
		role := share.Role{Dealer: seat.Dealer - 1, Holder: party}
		if party >= len(r.Seats) {
			role.Holder = -1
		}
		roles = append(roles, role)
	}
	return thresholdKeygen{share.NewReshare(old, own, roles, o.Threshold)}, nil
}

type signing interface {
	ceremony.Protocol
	Signature() []byte
}

// A holding is a member's parsed share.
type holding struct {
	scheme    scheme
	key       []byte // compressed
	chainCode [32]byte
	signing   func(signers []int, tweak, message []byte) signing
	// share is nil for MuSig2.
	share *share.Share
}

func (s scheme) open(stored []byte) (*holding, error) {
	if !s.needsAll {
		own, err := share.Parse(stored)
		if err != nil {
			return nil, err
		}
		return s.hold(own)
	}
	own, err := musig2.ParseShare(stored)
	if err != nil {
		return nil, err
	}
	key := own.Key().Plain()
	return &holding{
		scheme: s, key: key[:], chainCode: derive.MuSig2ChainCode(),
		signing: func(_ []int, tweak, message []byte) signing { return musig2.NewSigning(own, tweak, message) },
	}, nil
}

func (s scheme) hold(own *share.Share) (*holding, error) {
	if err := s.checkCurve(own.Public()); err != nil {
		return nil, err
	}
	return &holding{
		scheme: s, key: own.Public().Key(), chainCode: own.Public().ChainCode(), share: own,
		signing: func(signers []int, tweak, message []byte) signing {
			return frost.NewSigning(s.suite, own, signers, tweak, message)
		},
	}, nil
}

func (s scheme) checkCurve(public *share.Public) error {
	if public.Curve() != s.suite.Curve() {
		return failf(BadInput, "%s works on %s, but the key is on %s", s.name, s.suite.Curve(), public.Curve())
	}
	return nil
}

// child returns the public key at a path, in the scheme's form, and the tweak that leads there.
func (h *holding) child(path derive.Path) (publicKey, tweak []byte, err error) {
	key := h.key
	if len(path) > 0 {
		if key, tweak, err = derive.Child(h.scheme.suite.Curve(), h.key, h.chainCode, path); err != nil {
			return nil, nil, failf(BadInput, "no key at the path %s: %w", path, err)
		}
	}
	return h.scheme.suite.PublicKey(key), tweak, nil
}

func (h *holding) xpub() string {
	if h.scheme.suite.Curve() != curve.Name("secp256k1") {
		return ""
	}
	return derive.XPub(h.key, h.chainCode)
}
