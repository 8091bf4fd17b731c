package member

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/dkls"
	frost "github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/scheme/lindell"
	musig2 "github.com/tutti/tutti/scheme/musig2/rounds"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

type signing interface {
	ceremony.Protocol
	Signature() []byte
}

// A holding is a member's parsed share.
type holding struct {
	scheme    scheme
	key       []byte // compressed
	chainCode [32]byte
	// share is nil for MuSig2.
	share  *share.Share
	musig2 *musig2.Share
	dkls   *dkls.Signer
	// These two are nil until the moduli are added.
	cggmp   *cggmp.Signer
	lindell *lindell.Signer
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
	return &holding{scheme: s, key: key[:], chainCode: derive.MuSig2ChainCode(), musig2: own}, nil
}

func (s scheme) hold(own *share.Share) (h *holding, err error) {
	if err := s.checkCurve(own.Public()); err != nil {
		return nil, err
	}
	h = &holding{scheme: s, key: own.Public().Key(), chainCode: own.Public().ChainCode(), share: own}
	if s.name == schemeDKLs {
		h.dkls, err = dkls.NewSigner(own)
	}
	return h, err
}

// addModuli checks and takes what a Paillier scheme stores beside the share.
func (h *holding) addModuli(stored []byte, guard lindell.Guard) (err error) {
	switch h.scheme.name {
	case schemeCGGMP:
		h.cggmp, err = cggmp.ParseSigner(h.share, stored)
	case schemeLindell:
		h.lindell, err = lindell.ParseSigner(h.share, stored, guard)
	}
	return err
}

func (h *holding) signing(signers []int, j job) signing {
	switch {
	case h.musig2 != nil:
		return musig2.NewSigning(h.musig2, j.tweak, j.message)
	case h.scheme.name == schemeCGGMP:
		return h.cggmp.NewSigning(signers, j.tweak, j.digest)
	case h.scheme.name == schemeLindell:
		return h.lindell.NewSigning(j.tweak, j.digest)
	case h.dkls != nil:
		return h.dkls.NewSigning(signers, j.tweak, j.digest)
	}
	return frost.NewSigning(h.scheme.suite, h.share, signers, j.tweak, j.message)
}

// descend returns the compressed key at a path, and the tweak that leads there.
func (h *holding) descend(path derive.Path) (key []byte, tweak *derive.Tweak, err error) {
	if len(path) == 0 {
		return h.key, nil, nil
	}
	if key, tweak, err = derive.Child(h.scheme.curve, h.key, h.chainCode, path); err != nil {
		return nil, nil, failf(BadInput, "no key at the path %s: %w", path, err)
	}
	return key, tweak, nil
}

func (h *holding) xpub() string {
	if h.scheme.curve != curve.Secp256k1 {
		return ""
	}
	xpub, _ := derive.XPub(h.key, h.chainCode) // the key was parsed with its share
	return xpub
}

func (h *holding) payloadKey() *payload.Key {
	key := &payload.Key{Algorithm: payload.BIP340, PublicKey: h.key, ChainCode: h.chainCode}
	switch {
	case h.scheme.isECDSA():
		key.Algorithm = payload.ECDSA
	case h.scheme.curve == curve.Ed25519:
		key.Algorithm = payload.Ed25519
	case h.musig2 != nil:
		for _, participant := range h.musig2.Key().Signers() {
			key.Participants = append(key.Participants, participant[:])
		}
	}
	return key
}
