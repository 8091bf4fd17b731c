package paillier

import (
	"bytes"
	"math/big"
	"testing"

	"github.com/tutti/tutti/internal/crypto/bignum"
)

func FuzzParsersAgreeWithMathBig(f *testing.F) {
	for _, x := range []*big.Int{big.NewInt(2), bigP, plus(bigN, -1), bigN} {
		f.Add(bigN.Bytes(), x.FillBytes(make([]byte, ModulusSize)))
	}
	f.Fuzz(func(t *testing.T, modulus, value []byte) {
		m, x, one := new(big.Int).SetBytes(modulus), new(big.Int).SetBytes(value), big.NewInt(1)
		n, err := ParseModulus(modulus)
		if sound := len(modulus) == ModulusSize && m.BitLen() >= ModulusBits-1 && m.Bit(0) == 1; sound != (err == nil) {
			t.Fatal("a modulus:", err)
		}
		if err != nil {
			return
		}
		unit := len(value) == ModulusSize && x.Cmp(m) < 0 && new(big.Int).GCD(nil, nil, x, m).Cmp(one) == 0
		if parsed, err := n.ParseUnit(value); unit != (err == nil) || unit && !bytes.Equal(n.Encode(parsed), value) {
			t.Fatal("a unit:", err)
		}
		if _, err := ParsePedersen(n, value, value, bignum.Nat{}); (unit && mod(times(x, x), m).Cmp(one) != 0) != (err == nil) {
			t.Fatal("a base:", err)
		}
	})
}
