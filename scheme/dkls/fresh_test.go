package dkls

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/adversary"
	"github.com/tutti/tutti/internal/lockstep"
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
