package cggmp

import (
	"testing"

	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
)

// A product's proof admits a mask below zero. A receiver who decrypted unsigned would
// publish a wrong share whenever the sum is negative, which tells of its nonce.
func TestANegativePlaintextGivesTheRightShare(t *testing.T) {
	const receiver = 0
	r := pairSigning()
	sender, own := inside(r, 1, roundCommit), inside(r, receiver, roundCommit)
	keys := own.holders[receiver]
	// A multiple of every order, less the mask, stands for minus the mask.
	orders := keys.Key.N.Nat().Mul(keys.Pedersen.N.Totient()).Mul(own.holders[1].Key.N.Nat())
	w := sender.witness(receiver, factorGamma)
	mask := paillier.ToScalar(k256Group, w.Y)
	w.Y = orders.Sub(w.Y)
	negative := sender.product(r.Session(1, roundMultiply), receiver, factorGamma, w, modulitest.Random())
	_, z := bignum.FromBytes(negative.Proof.Round.Z2).QuoRem(orders)
	negative.Proof.Round.Z2 = z.Bytes((zk.MaskBits + zk.SlackBits) / 8)
	if bits := keys.Key.Decrypt(bignum.FromBytes(negative.D)).VarTimeBitLen(); bits < 3000 {
		t.Fatalf("the plaintext has %d bits, and so is not below zero", bits)
	}

	in := r.Inbox(receiver, roundMultiply)
	cosigntest.Edit(&in[1].Broadcast, func(m *multiplying) { m.Products[0][factorGamma] = negative })
	out, err := r.Deliver(r.After(receiver, roundMultiply), receiver, roundMultiply, in)
	if err != nil {
		t.Fatal(err)
	}
	delta := func(revealed []byte) k256.Scalar {
		return cosigntest.Must(k256Group.ParseScalar(cosigntest.Must(cosign.Decode[revealing](receiver, revealed)).Delta))
	}
	if recorded := delta(r.Inbox(receiver, roundReveal)[receiver].Broadcast); !delta(out.Broadcast).Equal(recorded.Sub(mask).Sub(mask)) {
		t.Fatal("negating the mask does not lower the share by twice the mask")
	}
}
