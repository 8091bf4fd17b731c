package member

import (
	"testing"

	"github.com/tutti/tutti/internal/base/wire"
)

// These all use the same kind of share on secp256k1, but no proof covers one key under two of them.
func TestAKeyKeepsItsKindOfSignature(t *testing.T) {
	for from, others := range map[string][]string{
		"frost-bip340": {"frost-secp256k1", schemeDKLs, schemeCGGMP, schemeLindell},
		schemeDKLs:     {"frost-bip340", "frost-secp256k1"},
	} {
		g := newGroupFor(t, KeySpec{Scheme: from, Threshold: 2, Members: 2})
		alice, bob := g.members[0], g.members[1]
		k := keyOf(t, alice)
		for _, to := range others {
			_, err := alice.Reshare(t.Context(), keyName, Change{Scheme: to}, detached)
			wantError(t, err, BadInput, "only from one ECDSA scheme to another")

			// A proposer who skips that check is refused by the others, and by the vault.
			o, err := k.nextOffer("alice", Reshared, Change{})
			must(t, err)
			for scheme, fits := range map[string]bool{from: true, to: false} {
				o.Scheme = scheme
				r := alice.newRequest(payloadBody{Kind: kindProposal, Data: wire.Marshal(proposal{Offer: o})}, o.Expires)
				if _, _, err := keyOf(t, bob).readProposal(r); fits != (err == nil) {
					t.Errorf("a proposal from %s to %s: %v", from, scheme, err)
				}
			}
			moved := *k
			moved.Roster.Offer.Scheme = to
			_, err = alice.store(&moved)
			wantError(t, err, Refused, ErrNameTaken.Error())
		}
	}
}
