package dkls

import (
	"crypto/sha256"
	"encoding/hex"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
)

// A run cannot be stored, so its seeded messages are pinned. If one changes, signers of two releases may not agree.
func TestMessagesAreFrozen(t *testing.T) {
	g := newGroup(t, curve.Secp256k1, 2, 2)
	for _, want := range []struct{ links, hash string }{
		{"new", "423db2d6a70357bea1f53e0045cdf8a89d84c0f5ad64b4e2ead233a3d65a9eb7"},
		{"kept", "0124bbeb358b226eed81cce8515ab4334608295c8f9f2ec88983298aaca3afaf"},
	} {
		r, all := g.start(0, 1), sha256.New()
		for round := roundLink; round <= roundSign; round++ {
			all.Write(wire.Marshal(r.Through(round).Inboxes))
		}
		r.mustVerify(t, g.curve, g.key, someDigest)
		if got := hex.EncodeToString(all.Sum(nil)); got != want.hash {
			t.Errorf("with %s links, the messages hash to %s", want.links, got)
		}
	}
}
