package cggmp

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
)

func TestNothingRepeatsEvenIfASessionDoes(t *testing.T) {
	const size = paillier.ModulusSize
	seen := adversary.Fresh{}
	for seed := range 2 {
		signing := group()[0].NewSigning([]int{0, 1, 2}, nil, someDigest)
		out := cosigntest.Must(signing.Round(ceremony.Session{ID: [32]byte{1}, Rand: cosigntest.Rand(seed)}, roundCommit, nil))
		p := drive.EngineOf(signing.Driver).(*k256Party)
		err := seen.Add(fmt.Sprintf("run %d, message", seed), out.Broadcast)
		// Encryption hides these, so a repeat need not show in any message.
		for which := range 2 {
			v := p.value(which)
			err = errors.Join(err, seen.Add(fmt.Sprintf("run %d, value %d", seed, which), v.scalar.Bytes(), v.blind.Bytes(), v.nonce.Bytes(size)))
			for peer := range p.others(p.Self) {
				w := p.witness(peer, which)
				name := fmt.Sprintf("run %d, product %d with %d", seed, which, peer)
				err = errors.Join(err, seen.Add(name, w.Y.Bytes(zk.MaskBits/8), w.NonceD.Bytes(size), w.NonceY.Bytes(size)))
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
