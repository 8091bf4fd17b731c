package paillier

import (
	"math/big"
	"testing"

	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stream(t *testing.T) *hedge.Stream { return hedge.Expand(new([32]byte), t.Name()) }

func nat(x *big.Int) bignum.Nat   { return bignum.FromBytes(x.Bytes()) }
func toBig(x bignum.Nat) *big.Int { return new(big.Int).SetBytes(x.Bytes(x.Bits() / 8)) }

func plus(x *big.Int, n int64) *big.Int { return new(big.Int).Add(x, big.NewInt(n)) }
func times(x, y *big.Int) *big.Int      { return new(big.Int).Mul(x, y) }
func mod(x, m *big.Int) *big.Int        { return new(big.Int).Mod(x, m) }
func exp(x, e, m *big.Int) *big.Int     { return new(big.Int).Exp(x, e, m) }
func power(bits uint) *big.Int          { return new(big.Int).Lsh(big.NewInt(1), bits) }

var (
	bigP, bigQ = new(big.Int).SetBytes(fixedprimes.Bytes(0)), new(big.Int).SetBytes(fixedprimes.Bytes(1))
	bigN       = times(bigP, bigQ)
	bigN2      = times(bigN, bigN)

	owner = must(NewKey(must(NewModulus(nat(bigP), nat(bigQ)))))
	peer  = must(NewKey(must(ParseModulus(bigN.Bytes()))))
	views = map[string]*Key{"the owner": owner, "a peer": peer}
)

// encrypt is the textbook's, and takes negative plaintexts.
func encrypt(m, nonce *big.Int) *big.Int {
	return mod(times(plus(times(m, bigN), 1), exp(nonce, bigN, bigN2)), bigN2)
}

func wantEqual(t *testing.T, what string, got bignum.Nat, want *big.Int) {
	t.Helper()
	if toBig(got).Cmp(want) != 0 {
		t.Errorf("%s: got %.40s, want %.40s", what, toBig(got).Text(16), want.Text(16))
	}
}
