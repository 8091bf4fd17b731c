package box

import (
	"bytes"
	"testing"
	"testing/cryptotest"
)

func TestARepeatingGeneratorRepeatsNoNonce(t *testing.T) {
	nonce := func() []byte {
		cryptotest.SetGlobalRandom(t, 1)
		return Seal(&[32]byte{}, nil, nil)[:nonceSize]
	}
	if bytes.Equal(nonce(), nonce()) {
		t.Fatal("the nonce repeats")
	}
}
