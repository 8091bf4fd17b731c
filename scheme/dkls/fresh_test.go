package dkls

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

func TestNothingRepeatsEvenIfASessionDoes(t *testing.T) {
	g, seen := newGroup(t, curve.Secp256k1, 2, 3), adversary.Fresh{}
	for seed := range 2 {
		var r run
		var parties []ceremony.Protocol
		for _, signer := range g.signers {
			signing := signer.NewSigning([]int{0, 1, 2}, nil, someDigest)
			r.signings, parties = append(r.signings, signing), append(parties, signing)
		}
		r.Run = lockstep.Start([32]byte{1}, cosigntest.Rand(seed), parties...)
		for round := roundLink; round <= roundMultiply; round++ {
			in := r.Through(round).Inboxes
			err := seen.Add(fmt.Sprintf("run %d, round %d", seed, round), in[1][0].Broadcast, in[1][0].Direct, in[2][0].Direct)
			if err := errors.Join(r.Err(), err); err != nil {
				t.Fatal(err)
			}
		}
		p := r.party(0)
		if err := seen.Add(fmt.Sprintf("run %d, secrets", seed), p.nonce.Bytes(), p.mask.Bytes(), p.peers[0].factor.Bytes(), p.peers[1].factor.Bytes()); err != nil {
			t.Fatal(err)
		}
	}
}

// One nonce share in two signatures with different R would reveal the key.
func TestARepeatingGeneratorRepeatsNoNonce(t *testing.T) {
	t.Parallel()
	g, pair, seen := newGroup(t, curve.Secp256k1, 2, 2), []int{0, 1}, adversary.Fresh{}
	for run := range 2 {
		g.restart(0)
		g.restart(1)
		n := adversary.NewNetwork(1, g.signers[0].NewSigning(pair, nil, someDigest), g.signers[1].NewSigning(pair, nil, someDigest))
		own := n.Parties[0].Config.Rand
		n.Repeatable().Parties[0].Config.Rand = own // the peer repeats its hello
		if err := n.Run(); err != nil || !n.Parties[0].Run.Done() {
			t.Fatal(err, n.Parties[0].Err)
		}
		fields := cosigntest.Must(cosign.Decode[[]any](0, n.Parties[0].Sent[roundMultiply].Body))
		opened := cosigntest.Must(cosign.Decode[opening](0, fields[1].([]byte)))
		if err := seen.Add(fmt.Sprint("run ", run), opened.Nonce[:]); err != nil {
			t.Fatal(err)
		}
	}
}
