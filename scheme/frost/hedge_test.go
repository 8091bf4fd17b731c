package frost

import (
	"bytes"
	"crypto/rand"
	"testing"
	"testing/cryptotest"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/frost/bip445"
	"github.com/tutti/tutti/scheme/frost/internal/frosttest"
)

func TestASystemGeneratorThatRepeatsRepeatsNoNonce(t *testing.T) {
	own := frosttest.Deal(curve.Secp256k1, 2, 2)[0]
	draw := func() (rfc, bip []byte) {
		cryptotest.SetGlobalRandom(t, 1)
		_, rfc, rfcErr := must(Secp256k1().NewSigner(own)).Commit(rand.Reader, nil)
		_, bip, bipErr := bip445.Commit(rand.Reader, bip445.NonceInputs{Signer: must(bip445.NewSigner(own))})
		return must(rfc, rfcErr), must(bip, bipErr)
	}
	rfc, bip := draw()
	if rfcAgain, bipAgain := draw(); bytes.Equal(rfc, rfcAgain) || bytes.Equal(bip, bipAgain) {
		t.Fatalf("RFC 9591 repeats: %v; BIP 445 repeats: %v", bytes.Equal(rfc, rfcAgain), bytes.Equal(bip, bipAgain))
	}
}
