package cggmp

import (
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
)

// wantRefusal has signer 1 of a pair alter one round. Signer 0 must name it at once, and stay stopped.
func wantRefusal(t *testing.T, r *adversary.Recording, round int, change edit, causes ...error) {
	t.Helper()
	victim, in := r.After(0, round), r.Inbox(0, round)
	change(&in[1].Broadcast)
	out, err := r.Deliver(victim, 0, round, in)
	for _, cause := range causes {
		wantFailure(t, err, cause, ceremony.Blamed, 1)
	}
	for later := round; later <= roundClose; later++ {
		_, err := r.Deliver(victim, 0, later, r.Inbox(0, later))
		wantFailure(t, err, drive.ErrOutOfOrder, ceremony.Aborted)
	}
	switch victim := victim.(type) {
	case *Signing:
		if out.Broadcast != nil || victim.Signature() != nil {
			t.Fatal("it signs on")
		}
	case pausingPresigning:
		if victim.run.Presignature() != nil {
			t.Fatal("it keeps a presignature")
		}
	}
}

func TestCiphertextsMustBeUnits(t *testing.T) {
	r := pairSigning()
	for name, bad := range modulitest.NonUnits(1) {
		t.Run(name, func(t *testing.T) {
			for which := range 2 {
				wantRefusal(t, r, roundCommit, editing(func(m *committing) { m.Ciphertexts[which] = bad }), ceremony.ErrMalformed, paillier.ErrUnit)
				wantRefusal(t, r, roundMultiply, editing(func(m *multiplying) { m.Products[0][which].F = bad }), ceremony.ErrMalformed, paillier.ErrUnit)
				wantRefusal(t, r, roundMultiply, editing(func(m *multiplying) { m.Products[0][which].D = modulitest.NonUnits(0)[name] }), ceremony.ErrMalformed, paillier.ErrUnit)
			}
		})
	}
}

func TestMalformedMessages(t *testing.T) {
	identity, order := make([]byte, cosign.PointSize), cosigntest.Order(curve.Secp256k1).Bytes()
	longer := func(data *[]byte) { *data = append(*data, 0) }
	for round, edits := range map[int][]edit{
		roundCommit: {
			editing(func(m *committing) { m.Proofs = m.Proofs[:0] }),
			editing(func(m *committing) { m.Proofs = append(m.Proofs, m.Proofs[0]) }),
			editing(func(m *committing) { m.ElGamal[0] = identity }),
		},
		roundMultiply: {
			editing(func(m *multiplying) { m.Products = m.Products[:0] }),
			editing(func(m *multiplying) { m.Products = append(m.Products, m.Products[0]) }),
			editing(func(m *multiplying) { m.Gamma = identity }),
		},
		roundReveal: {
			editing(func(m *revealing) { m.Delta = order }),
			editing(func(m *revealing) { m.DeltaPoint = identity }),
			editing(func(m *revealing) { m.ChiPoint = identity }),
		},
		roundClose: {longer, func(data *[]byte) { *data = order }},
	} {
		for _, change := range edits {
			wantRefusal(t, pairSigning(), round, change, ceremony.ErrMalformed)
		}
	}
	for round := roundCommit; round < roundClose; round++ {
		wantRefusal(t, pairSigning(), round, longer, ceremony.ErrMalformed, wire.ErrMalformed)
	}
	wantRefusal(t, pairPresigning(), roundClose, longer, ceremony.ErrMalformed)
}

func TestEncryptedNoncesNeedRangeProofs(t *testing.T) {
	r := pairSigning()
	cheater, session := inside(r, 1, roundCommit), r.Session(1, roundCommit)
	for which := range 2 {
		v, key := cheater.value(which), cheater.holders[1].Key
		encrypting := func(x bignum.Nat) edit {
			return editing(func(m *committing) {
				c := key.Encrypt(x, v.nonce)
				m.Ciphertexts[which] = key.N2.Encode(c)
				m.Proofs[0][which] = cheater.encryption(1, 0, c, cheater.views[1].commitments[which]).
					Prove(moduli.Context(session, "encryption", 1, 0, which), x, v.nonce, v.blind, modulitest.Random())
			})
		}
		honest := paillier.FromScalar(v.scalar)
		wantRefusal(t, r, roundCommit, encrypting(modulitest.Beyond(curve.Secp256k1, honest, 512)), errEncryption, zk.ErrRange)
		wantRefusal(t, r, roundCommit, encrypting(honest.Add(one)), errEncryption, zk.ErrEquation)
		wantRefusal(t, r, roundCommit, editing(func(m *committing) { m.Proofs[0][which] = zk.EncryptionProof{} }), errEncryption)
	}
}

func TestProductsNeedAffineProofs(t *testing.T) {
	r := pairSigning()
	cheater := inside(r, 1, roundCommit)
	for which := range 2 {
		with := func(change func(*zk.AffineWitness)) edit {
			w := cheater.witness(0, which)
			change(&w)
			return editing(func(m *multiplying) {
				m.Products[0][which] = cheater.product(r.Session(1, roundMultiply), 0, which, w, modulitest.Random())
			})
		}
		wantRefusal(t, r, roundMultiply, with(func(w *zk.AffineWitness) { w.X = modulitest.Beyond(curve.Secp256k1, w.X, 512) }), errProduct, zk.ErrRange)
		wantRefusal(t, r, roundMultiply, with(func(w *zk.AffineWitness) { w.Y = modulitest.Beyond(curve.Secp256k1, w.Y, 2048) }), errProduct, zk.ErrRange)
		// This proof is sound, for another public share.
		wantRefusal(t, r, roundMultiply, with(func(w *zk.AffineWitness) { w.X = w.X.Add(one) }), errProduct, zk.ErrEquation)
		wantRefusal(t, r, roundMultiply, editing(func(m *multiplying) { m.Products[0][which].Proof = zk.AffineProof{} }), errProduct)
	}
}

func TestMasksAreLongAndDistinct(t *testing.T) {
	sweep.Slow(t)
	p, seen := inside(trioSigning(), 0, 0), map[string]bool{}
	for peer := range p.others(0) {
		for which := range 2 {
			mask := p.witness(peer, which).Y
			if bits := mask.VarTimeBitLen(); bits > 1280 || bits < 1260 {
				t.Errorf("a mask has %d bits", bits)
			}
			seen[string(mask.Bytes(160))] = true
		}
	}
	if len(seen) != 4 {
		t.Error("a mask is used twice")
	}
}

func TestPointsMustMatchTheCommitments(t *testing.T) {
	r := pairSigning()
	wantRefusal(t, r, roundMultiply, editing(func(m *multiplying) { addGenerator(&m.Gamma) }), errNoncePoint)
	wantRefusal(t, r, roundMultiply, editing(func(m *multiplying) { addOne(&m.Proof.U) }), errNoncePoint)
	wantRefusal(t, r, roundReveal, editing(func(m *revealing) { addGenerator(&m.DeltaPoint) }), errNoncePoint)
}

func TestSumsMustMatch(t *testing.T) {
	for _, r := range []*adversary.Recording{pairSigning(), pairPresigning()} {
		wantRefusal(t, r, roundReveal, editing(func(m *revealing) { addOne(&m.Delta) }), errSum)
		wantRefusal(t, r, roundReveal, editing(func(m *revealing) { addGenerator(&m.ChiPoint) }), errSum)
		// With S moved along, only the sum of the Δ shows that δ is off.
		wantRefusal(t, r, roundReveal, editing(func(m *revealing) {
			addOne(&m.Delta)
			m.ChiPoint = cosigntest.Must(k256Group.ParsePoint(m.ChiPoint)).Add(cosigntest.Must(k256Group.ParsePoint(groupKey()))).Bytes()
		}), errSum)
		ours := cosigntest.Must(cosign.Decode[revealing](0, r.Inbox(0, roundReveal)[0].Broadcast))
		cancelling := cosigntest.Must(k256Group.ParseScalar(ours.Delta)).Neg()
		wantRefusal(t, r, roundReveal, editing(func(m *revealing) { m.Delta = cancelling.Bytes() }), errSum)
	}
}

func TestPartialsMustMatchThePresignature(t *testing.T) {
	r := pairSigning()
	wantRefusal(t, r, roundClose, addOne, errPartial)

	// A signer's own partial meets only the check of the whole signature.
	in := r.Inbox(0, roundClose)
	addOne(&in[0].Broadcast)
	_, err := r.Replay(0, roundClose, in)
	wantFailure(t, err, cosign.ErrSignature, ceremony.Aborted)
}

// No signer can bring these about, so the test reaches inside.
func TestDegenerateNoncesBlameNobody(t *testing.T) {
	r := pairSigning()
	_, err := inside(r, 0, roundReveal).presigned(k256.Scalar{})
	wantFailure(t, err, errDegenerate, ceremony.Aborted)
	zeroR := cosigntest.Must(k256Group.ParsePoint(append([]byte{2}, cosigntest.Order(curve.Secp256k1).Bytes()...)))
	for _, nonce := range []k256.Point{{}, zeroR} {
		p := inside(r, 0, roundMultiply)
		p.views[0].gamma, p.views[1].gamma = k256.Point{}, nonce
		_, err = p.reveal(r.Session(0, roundReveal), modulitest.Random())
		wantFailure(t, err, errDegenerate, ceremony.Aborted)
	}
}
