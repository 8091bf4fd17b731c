package cggmp

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

// FuzzEvidence stops at the proofs of 128 rounds, which take seconds and have targets of their own.
func FuzzEvidence(f *testing.F) {
	r := trioSigning()
	third := r.Inbox(0, roundReveal)
	cosigntest.Edit(&third[1].Broadcast, func(m *revealing) { addGenerator(&m.ChiPoint) })
	judge := inside(r, 0, roundMultiply)
	judge.believe(third)
	short := wire.Marshal(evidence{Sum: make(zk.DecryptionProof, 1), Products: []zk.PublicAffineProof{make(zk.PublicAffineProof, 1), {}}})
	f.Add(short)
	f.Add(wire.Marshal(evidence{Sum: make(zk.DecryptionProof, zk.Rounds), Products: make([]zk.PublicAffineProof, 2)}))
	f.Fuzz(func(t *testing.T, data []byte) {
		err := judge.Finish(r.Session(0, roundClose), []ceremony.Message{{}, {Broadcast: bytes.Clone(data)}, {Broadcast: short}})
		if !errors.Is(err, zk.ErrInterrupted) && adversary.Names(err, 1) != nil {
			t.Fatal(err)
		}
	})
}
