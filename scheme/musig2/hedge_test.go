package musig2

import (
	"crypto/rand"
	"testing"
	"testing/cryptotest"
)

func TestASystemGeneratorThatRepeatsRepeatsNoNonce(t *testing.T) {
	secret := must(GenerateKey(seeded(1)))
	draw := func() PublicNonce {
		cryptotest.SetGlobalRandom(t, 1)
		_, public, err := GenerateNonce(rand.Reader, secret.PublicKey(), NonceInputs{SecretKey: secret})
		return must(public, err)
	}
	if first, second := draw(), draw(); first == second {
		t.Fatal("the nonce repeats")
	}
}
