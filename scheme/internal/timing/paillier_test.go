package timing

import (
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

func keyOf(first, second int) *paillier.Key {
	p, q := bignum.FromBytes(fixedprimes.Bytes(first)), bignum.FromBytes(fixedprimes.Bytes(second))
	return must(paillier.NewKey(must(paillier.NewModulus(p, q))))
}

func paillierSubjects() []subject {
	key := keyOf(0, 1)
	peer := must(paillier.NewKey(must(paillier.ParseModulus(key.N.Bytes()))))
	residue := func(b []byte) bignum.Nat { return key.N.Reduce(bignum.FromBytes(b)) }
	zero := key.Encrypt(bignum.FromUint64(0), residue(publicBytes(secretSize)))
	// ciphertext is a fresh encryption of 0, more quickly than Encrypt makes one.
	ciphertext := func() bignum.Nat { return key.Scale(zero, bignum.FromBytes(publicBytes(8))) }
	table := peer.N.NewFixedBase(residue(publicBytes(secretSize)), paillier.ModulusBits)

	// The top bit stays set for both classes, so that length alone gives nothing away.
	exponentiate := func(exp func(x, e bignum.Nat) bignum.Nat) func([]byte) func() {
		return func(secret []byte) func() {
			x, e := residue(publicBytes(secretSize)), bignum.FromBytes(append([]byte{0x80}, secret[:31]...))
			return func() { sink = exp(x, e) }
		}
	}
	return []subject{
		{name: "paillier/decrypt-by-plaintext", prepare: func(secret []byte) func() {
			c := key.Shift(ciphertext(), residue(secret))
			return func() { sink = paillier.DecryptScalar(k256.Group{}, key, c) }
		}},
		{name: "paillier/decrypt-by-key", prepare: func(secret []byte) func() {
			const half = fixedprimes.Count / 2
			owner := keyOf(int(secret[0])%half, half+int(secret[1])%half)
			c := owner.N2.Reduce(bignum.FromBytes(publicBytes(paillier.CiphertextSize)))
			return func() { sink = owner.Decrypt(c) }
		}},
		{name: "paillier/scale", prepare: func(secret []byte) func() {
			c, x := ciphertext(), bignum.FromBytes(secret[:32])
			return func() { sink = peer.Scale(c, x) }
		}},
		{name: "bignum/exp", prepare: exponentiate(peer.N.Exp)},
		{name: "bignum/fixed-base", prepare: func(secret []byte) func() {
			e := bignum.FromBytes(secret[:paillier.ModulusSize])
			return func() { sink = table.Exp(e) }
		}},
		{name: "bignum/divide", prepare: func(secret []byte) func() {
			x := bignum.FromBytes(secret)
			return func() { sink, _ = x.QuoRem(peer.N.Nat()) }
		}},
		{name: "control/bignum/exp", prepare: exponentiate(peer.N.VarTimeExp), control: true},
	}
}
