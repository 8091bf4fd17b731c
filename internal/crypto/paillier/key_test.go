package paillier

import (
	"math/big"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/internal/crypto/bignum"
)

func TestKeysAgreeWithMathBig(t *testing.T) {
	random := stream(t)
	draw := func(bits int) *big.Int { return toBig(RandomBits(random, bits)) }
	for _, c := range []struct{ m, nonce, x *big.Int }{
		{big.NewInt(0), big.NewInt(1), big.NewInt(0)},
		{plus(bigN, -1), plus(bigN, -1), plus(power(768), -1)},
		{bigP, draw(3064), big.NewInt(1)},
		{draw(1792), draw(3064), draw(256)},
	} {
		want := encrypt(c.m, c.nonce)
		scaled := exp(want, c.x, bigN2)
		m, nonce, x, ciphertext := nat(c.m), nat(c.nonce), nat(c.x), nat(want)
		for view, key := range views {
			wantEqual(t, view+" encrypts", key.Encrypt(m, nonce), want)
			wantEqual(t, view+" scales", key.Scale(ciphertext, x), scaled)
			wantEqual(t, view+" shifts", key.Shift(ciphertext, x), mod(times(want, plus(times(c.x, bigN), 1)), bigN2))
			wantEqual(t, view+" scales and adds", key.Affine(ciphertext, x, m, nonce), mod(times(scaled, want), bigN2))
		}
		wantEqual(t, "the plaintext", owner.Decrypt(ciphertext), c.m)
		wantEqual(t, "the nonce", owner.N.NthRoot(ciphertext), c.nonce)
	}
}

func TestNegate(t *testing.T) {
	c := nat(encrypt(big.NewInt(5), big.NewInt(7)))
	wantEqual(t, "the plaintext", owner.Decrypt(peer.Negate(c)), plus(bigN, -5))
	wantEqual(t, "the owner's ciphertext", owner.Negate(c), toBig(peer.Negate(c)))
}

func TestScalars(t *testing.T) {
	t.Run("secp256k1", func(t *testing.T) { testScalars(t, k256.Group{}) })
	t.Run("p256", func(t *testing.T) { testScalars(t, p256.Group{}) })
}

func testScalars[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	order := plus(new(big.Int).SetBytes(g.NewScalar(1).Neg().Bytes()), 1)
	half := new(big.Int).Rsh(bigN, 1)
	for _, size := range []*big.Int{big.NewInt(0), big.NewInt(1), order, power(1792), half} {
		for _, m := range []*big.Int{size, new(big.Int).Neg(size)} {
			wantEqual(t, "a signed plaintext", FromScalar(DecryptScalar(g, owner, nat(encrypt(m, big.NewInt(1))))), mod(m, order))
		}
	}
	random := stream(t)
	for _, bits := range []int{0, 8, 64, 256, 264, 512, 768, 2320} {
		for _, x := range []bignum.Nat{RandomBits(random, bits), nat(plus(power(uint(bits)), -1))} {
			wantEqual(t, "a reduction", FromScalar(ToScalar(g, x)), mod(toBig(x), order))
		}
	}
}
