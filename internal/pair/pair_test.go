package ceremony_test

import (
	"bytes"
	"testing"

	"github.com/tutti/tutti/ceremony"
)

func TestPairOpensOnlyWhatThePeerSealed(t *testing.T) {
	alice, bob, carol := ceremony.NewIdentity([32]byte{1}), ceremony.NewIdentity([32]byte{2}), ceremony.NewIdentity([32]byte{3})
	pair := func(self, peer *ceremony.Identity) *ceremony.Pair {
		p, err := self.Pair(peer.ID())
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	sealed := pair(alice, bob).Seal(nil, []byte("hello"))
	if opened, err := pair(bob, alice).Open(bytes.Clone(sealed)); string(opened) != "hello" || bytes.Equal(sealed, pair(alice, bob).Seal(nil, opened)) {
		t.Fatal(opened, err)
	}
	for name, p := range map[string]*ceremony.Pair{"reflected": pair(alice, bob), "another sender": pair(bob, carol), "another recipient": pair(carol, alice)} {
		if _, err := p.Open(bytes.Clone(sealed)); err == nil {
			t.Errorf("%s: it opens", name)
		}
	}
	for size := range sealed {
		if _, err := pair(bob, alice).Open(bytes.Clone(sealed[:size])); err == nil {
			t.Errorf("%d bytes open", size)
		}
	}
	for _, peer := range []ceremony.ID{alice.ID(), {}, {1}, {2}} { // itself, small orders, no point
		if _, err := alice.Pair(peer); err == nil {
			t.Errorf("a pair with %s", peer)
		}
	}
}
