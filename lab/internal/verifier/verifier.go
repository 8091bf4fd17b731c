// Package verifier is the lab's second opinion: btcec, and none of Tutti's
// arithmetic.
package verifier

import (
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/lab/internal/bridge"
)

// signed is not package exhibit's, which would bring in Tutti's curve.
type signed struct {
	PublicKey, Digest [32]byte
	Signature         [64]byte
}

type verdict struct{ Valid bool }

// Methods returns the interface Verifier of the page's api.ts.
func Methods() bridge.Methods {
	return bridge.Methods{"verify": bridge.Pure(verify), "solo": bridge.Pure(solo)}
}

func verify(s signed) (verdict, error) {
	valid, _ := independent.VerifyBIP340(s.PublicKey[:], s.Digest[:], s.Signature[:])
	return verdict{valid}, nil
}

func solo(request struct{ Digest [32]byte }) (signed, error) {
	publicKey, signature, err := independent.SoloBIP340(request.Digest)
	return signed{publicKey, request.Digest, signature}, err
}

// WarmUp has btcec unpack its tables and the browser compile its arithmetic,
// ahead of the first real call. It keeps no result.
func WarmUp(call bridge.Caller) {
	// If this fails, so will the first real call, which can say why.
	sample, _ := solo(struct{ Digest [32]byte }{})
	for range 4 {
		call("verify", bridge.Marshal(sample))
	}
}
