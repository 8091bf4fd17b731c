package member

import (
	"testing"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/request"
)

// These all use the same kind of share on secp256k1, but no proof covers one key under two of them.
func TestAKeyKeepsItsKindOfSignature(t *testing.T) {
	for from, others := range map[string][]string{
		"frost-bip340": {"frost-secp256k1", "dkls23", "cggmp24", "lindell17"},
		"dkls23":       {"frost-bip340", "frost-secp256k1"},
	} {
		g := newGroupFor(t, KeySpec{Scheme: from, Threshold: 2, Members: 2})
		alice, bob := g.members[0], g.members[1]
		k := keyOf(t, alice)
		for _, to := range others {
			_, err := alice.Reshare(t.Context(), keyName, Change{Scheme: to}, detached)
			wantError(t, err, BadInput, "only from one ECDSA scheme to another")

			// A proposer who skips that check is refused by the others, and by the vault.
			o, err := request.NextOffer(k, "alice", roster.Reshared, request.Change{})
			must(t, err)
			for scheme, fits := range map[string]bool{from: true, to: false} {
				o.Scheme = scheme
				r := request.New(alice.home(), work.Payload{Kind: request.KindProposal, Data: wire.Marshal(request.Invitation{Offer: o})}, o.Expires)
				if _, _, err := request.ReadProposal(keyOf(t, bob), r); fits != (err == nil) {
					t.Errorf("a proposal from %s to %s: %v", from, scheme, err)
				}
			}
			moved := *k
			moved.Roster.Offer.Scheme = to
			_, err = alice.home().StoreEpoch(&moved)
			wantError(t, public(err), Refused, ErrNameTaken.Error())
		}
	}
}
