package pair

import (
	"bytes"
	"crypto/ed25519"
	"testing"
	"testing/cryptotest"
)

const alice, bob, carol = 1, 2, 3

func identity(seed byte) [32]byte {
	return [32]byte(ed25519.NewKeyFromSeed(new([32]byte{seed})[:])[ed25519.SeedSize:])
}

func between(self, peer byte) *Pair {
	p, err := New(&[32]byte{self}, identity(peer))
	if err != nil {
		panic(err)
	}
	return p
}

func TestPairOpensOnlyWhatThePeerSealed(t *testing.T) {
	sealed := between(alice, bob).Seal(nil, []byte("hello"))
	if opened, err := between(bob, alice).Open(bytes.Clone(sealed)); string(opened) != "hello" || bytes.Equal(sealed, between(alice, bob).Seal(nil, opened)) {
		t.Fatal(opened, err)
	}
	for name, p := range map[string]*Pair{"reflected": between(alice, bob), "another sender": between(bob, carol), "another recipient": between(carol, alice)} {
		if _, err := p.Open(bytes.Clone(sealed)); err == nil {
			t.Errorf("%s: it opens", name)
		}
	}
	for size := range sealed {
		if _, err := between(bob, alice).Open(bytes.Clone(sealed[:size])); err == nil {
			t.Errorf("%d bytes open", size)
		}
	}
	for _, peer := range [][32]byte{identity(alice), {}, {1}, {2}} { // itself, small orders, no point
		if _, err := New(&[32]byte{alice}, peer); err == nil {
			t.Errorf("a pair with %x", peer)
		}
	}
}

func FuzzOpen(f *testing.F) {
	receiver := between(bob, alice)
	f.Add(between(alice, bob).Seal(nil, []byte("hello")))
	f.Fuzz(func(t *testing.T, sealed []byte) {
		if opened, err := receiver.Open(bytes.Clone(sealed)); err == nil && string(opened) != "hello" {
			t.Fatalf("a forgery opens as %q", opened)
		}
	})
}

func TestARepeatingGeneratorRepeatsNoNonce(t *testing.T) {
	seal := func() []byte {
		cryptotest.SetGlobalRandom(t, 1)
		return between(alice, bob).Seal(nil)
	}
	if bytes.Equal(seal(), seal()) {
		t.Fatal("the nonce repeats")
	}
}
