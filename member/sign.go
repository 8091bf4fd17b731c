package member

import (
	"context"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/signing"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/signature/ecdsa"
)

// A Signature is the group's result. It was verified before it was returned.
type Signature struct {
	Scheme    string
	Curve     curve.Name
	PublicKey []byte
	// Message is empty for a [Digest].
	Message []byte
	// Bytes is r ‖ s for ECDSA, with low s.
	Bytes []byte
	// ECDSA is nil for the Schnorr schemes.
	ECDSA *ECDSADetails

	// More has the further signatures of a payload that needs several.
	More []*Signature
	// Output is the finished payload, or nil for a message.
	Output *payload.Output
}

// ECDSADetails is what the users of an ECDSA signature need beside r and s.
type ECDSADetails struct {
	Digest     [32]byte
	RecoveryID byte
	DER        []byte
}

func signatureOf(signed *work.Signed) *Signature {
	if signed == nil {
		return nil
	}
	var all []*Signature
	for i, j := range signed.Jobs {
		made := signed.Signatures[i]
		s := &Signature{Scheme: signed.Scheme.Name, Curve: signed.Scheme.Curve, PublicKey: j.PublicKey, Message: j.Message, Bytes: made.Bytes}
		if signed.Scheme.IsECDSA() {
			s.ECDSA = &ECDSADetails{Digest: j.Digest, RecoveryID: made.RecoveryID, DER: ecdsa.Signature(made.Bytes).DER()}
		}
		all = append(all, s)
	}
	all[0].More, all[0].Output = all[1:], signed.Output
	return all[0]
}

// Sign asks the group to sign a payload with the named key, and counts as this
// member's approval.
func (m *Member) Sign(ctx context.Context, key string, p Payload, options Options) (*Signature, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	signed, err := signing.Sign(ctx, m.home(), key, work.Payload(p), options.inner())
	return signatureOf(signed), public(err)
}

// SignAlone signs a message with a whole key, as a group of that scheme would.
// An exported Ed25519 key needs it: that is a scalar, and other tools want a seed.
func SignAlone(scheme string, whole *share.Share, p Payload) (*Signature, error) {
	signed, err := signing.Alone(scheme, whole, work.Payload(p))
	return signatureOf(signed), public(err)
}
