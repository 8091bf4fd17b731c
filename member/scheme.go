package member

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/payload"
	frost "github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/share"
)

// A Purpose is the one kind of payload that a key signs.
type Purpose = payload.Purpose

// The purposes that a group can give its key.
const (
	PurposeMessage  Purpose = "message"
	PurposeBitcoin  Purpose = "bitcoin"
	PurposeEthereum Purpose = "ethereum"
	PurposeSolana   Purpose = "solana"
	PurposeSSH      Purpose = "ssh"
)

const (
	schemeMuSig2  = "musig2"
	schemeDKLs    = "dkls23"
	schemeCGGMP   = "cggmp24"
	schemeLindell = "lindell17"
)

// A scheme is a signing protocol on one curve.
type scheme struct {
	name  string
	curve curve.Name
	// suite verifies a Schnorr scheme's signatures. It is empty for ECDSA.
	suite frost.Suite
	// needsAll is set for MuSig2, whose members hold keys of their own and no shares of one.
	needsAll bool
	purposes []Purpose
}

// schemes lists the defaults first.
func schemes() []scheme {
	plain, wallet := []Purpose{PurposeMessage}, []Purpose{PurposeMessage, PurposeBitcoin}
	all := []scheme{{name: schemeMuSig2, curve: curve.Secp256k1, suite: frost.BIP340, needsAll: true, purposes: wallet}}
	for _, suite := range frost.Suites() {
		s := scheme{name: string(suite), curve: suite.Curve(), suite: suite, purposes: plain}
		switch suite {
		case frost.BIP340:
			s.purposes = wallet
		case frost.Ed25519:
			s.purposes = []Purpose{PurposeMessage, PurposeSolana, PurposeSSH}
		}
		all = append(all, s)
	}
	for _, name := range []string{schemeDKLs, schemeCGGMP, schemeLindell} {
		all = append(all,
			scheme{name: name, curve: curve.Secp256k1, purposes: []Purpose{PurposeMessage, PurposeBitcoin, PurposeEthereum}},
			scheme{name: name, curve: curve.P256, purposes: plain})
	}
	return all
}

// Schemes lists the schemes that [Member.Create] knows. The first is the default.
func Schemes() []string {
	var names []string
	for _, s := range schemes() {
		names = append(names, s.name)
	}
	return slices.Compact(names)
}

// Curves lists the curves that a scheme works on. The first is the default.
func Curves(scheme string) (curves []curve.Name, err error) {
	for _, s := range schemes() {
		if s.name == scheme {
			curves = append(curves, s.curve)
		}
	}
	if curves == nil {
		return nil, failf(BadInput, "this release has no scheme %q for groups; it has %s", scheme, listNames(Schemes()))
	}
	return curves, nil
}

// IsECDSA reports whether a scheme is known, and makes ECDSA signatures.
func IsECDSA(scheme string) bool {
	s, err := findScheme(scheme, "")
	return err == nil && s.isECDSA()
}

// findScheme takes the default curve if none is named.
func findScheme(name string, on curve.Name) (scheme, error) {
	curves, err := Curves(name)
	if err != nil {
		return scheme{}, err
	}
	for _, s := range schemes() {
		if s.name == name && s.curve == cmp.Or(on, curves[0]) {
			return s, nil
		}
	}
	var known []string
	for _, c := range curves {
		known = append(known, string(c))
	}
	return scheme{}, failf(BadInput, "%s works on %s, not on %.32q", name, listNames(known), on)
}

func (s scheme) isECDSA() bool { return s.suite == "" }

// publicKey converts a compressed key to the form that verifiers take.
func (s scheme) publicKey(compressed []byte) []byte {
	if s.isECDSA() {
		return bytes.Clone(compressed)
	}
	return s.suite.PublicKey(compressed)
}

func (s scheme) checkCurve(public *share.Public) error {
	if public.Curve() != s.curve {
		return failf(BadInput, "this is %s on %s, but the key is on %s", s.name, s.curve, public.Curve())
	}
	return nil
}

// mayBecome reports whether a key may go from one scheme to another, which it may
// only if its signatures stay the same.
func mayBecome(from, to string) bool { return from == to || IsECDSA(from) && IsECDSA(to) }
