package member

import (
	"crypto/rand"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/share"
)

// SignAlone signs a message with a whole key, as a group of that scheme would.
// An exported Ed25519 key needs it: that is a scalar, and other tools want a seed.
func SignAlone(schemeName string, whole *share.Share, payload Payload) (*Signature, error) {
	signature, err := signAlone(schemeName, whole, payload)
	if err != nil {
		return nil, classify(err)
	}
	return signature, nil
}

func signAlone(schemeName string, whole *share.Share, payload Payload) (*Signature, error) {
	if whole == nil || whole.Public().Threshold() != 1 || payload.Kind != PurposeMessage {
		return nil, failf(BadInput, "signing alone takes a whole key and a message")
	}
	s, err := findScheme(schemeName, whole.Public().Curve())
	if err != nil {
		return nil, err
	}
	alone := s
	if s.isECDSA() {
		alone.name = schemeDKLs // all make the same signatures, and this one needs no primes
	}
	h, err := alone.hold(whole)
	if err != nil {
		return nil, err
	}
	w, err := h.plan(payloadBody(payload))
	if err != nil {
		return nil, err
	}
	var seed [32]byte
	rand.Read(seed[:])
	self, protocol := ceremony.NewIdentity(seed), h.signing([]int{whole.Index()}, w.jobs[0])
	// A run of one party finishes as it starts.
	config := ceremony.Config{Channel: ceremony.NewChannel(seed[:]), Self: self, Parties: []ceremony.ID{self.ID()}}
	if _, _, err := ceremony.Start(config, protocol); err != nil {
		return nil, err
	}
	return s.verified(w.jobs[0], protocol.Signature())
}
