package batch

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
)

func multiple(k *secp256k1.Scalar) *secp256k1.Affine {
	return new(secp256k1.Affine).SetPoint(new(secp256k1.Point).ScalarBaseMult(k))
}

// trueClaim returns a claim whose equation is true under rule.
func trueClaim(seed uint64, rule NonceRule) (claim Claim) {
	var secret, nonce secp256k1.Scalar
	r := multiple(nonce.SetUint64(seed + 1000))
	wrongY := r.OddY()
	if rule == SquareY {
		wrongY = r.SquareY() ^ 1
	}
	nonce.CondNeg(&nonce, wrongY)
	claim.Key, claim.R = multiple(secret.SetUint64(seed+1)).Compressed(), r.X()
	claim.S.Mul(claim.E.SetUint64(seed+7), &secret).Add(&claim.S, &nonce)
	return claim
}

func decoderOf(claims []Claim) Decoder {
	return func(i int, claim *Claim) bool {
		*claim = claims[i]
		return true
	}
}

func TestNonceRules(t *testing.T) {
	var even, square []Claim
	var differing []int
	for i := range 40 {
		even, square = append(even, trueClaim(uint64(i), EvenY)), append(square, trueClaim(uint64(i), SquareY))
		if !even[i].S.Equal(&square[i].S) {
			differing = append(differing, i)
		}
	}
	if len(differing) == 0 {
		t.Fatal("the rules never differ")
	}
	for rule, claims := range map[NonceRule][]Claim{EvenY: even, SquareY: square} {
		if got := Invalid(len(claims), 1, rule, decoderOf(claims)); got != nil {
			t.Errorf("rule %d rejects %v", rule, got)
		}
		if got := Invalid(len(claims), 1, rule^1, decoderOf(claims)); !slices.Equal(got, differing) {
			t.Errorf("rule %d: got %v, want %v", rule^1, got, differing)
		}
	}
}

func TestEveryEntryIsDecodedOnce(t *testing.T) {
	for _, count := range []int{0, 1, 63, 64, 65, maxChunk, maxChunk + 1, 5*maxChunk + 3} {
		for _, workers := range []int{-1, 0, 1, 2, 7, 1000} {
			var calls atomic.Int64
			got := Invalid(count, workers, EvenY, func(int, *Claim) bool { calls.Add(1); return false })
			if int(calls.Load()) != count || !slices.IsSorted(got) || len(slices.Compact(got)) != count {
				t.Errorf("%d entries, %d workers: %d decoded, %d reported", count, workers, calls.Load(), len(got))
			}
		}
	}
}

// Someone who could change an input without changing the weights could choose
// errors that cancel under them.
func TestWeightsDependOnEveryInput(t *testing.T) {
	other := trueClaim(9, EvenY)
	changes := map[string]func(c *Claim){
		"nothing":        func(*Claim) {},
		"key":            func(c *Claim) { c.Key = other.Key },
		"key's sign":     func(c *Claim) { c.Key[0] ^= 1 },
		"r":              func(c *Claim) { c.R = other.R },
		"s":              func(c *Claim) { c.S = other.S },
		"e":              func(c *Claim) { c.E = other.E },
		"message":        func(c *Claim) { c.Message = []byte{1} },
		"message's size": func(c *Claim) { c.Message = []byte{1, 0} },
	}
	seen := map[[32]byte]string{}
	for name, change := range changes {
		for position := range 3 {
			if name == "nothing" && position > 0 {
				break
			}
			claims := []Claim{trueClaim(1, EvenY), trueClaim(2, EvenY), trueClaim(3, EvenY)}
			change(&claims[position])
			c := chunkPool.Get().(*chunk)
			c.verify(0, len(claims), EvenY, decoderOf(claims))
			for _, weight := range [][32]byte{c.scalars[2].Bytes(), c.scalars[4].Bytes()} {
				if earlier, repeated := seen[weight]; repeated {
					t.Errorf("changing %s and changing %s give the same weight", name, earlier)
				}
				if [4]byte(weight[:]) == [4]byte{} {
					t.Errorf("weight %x is short", weight)
				}
				seen[weight] = name
			}
		}
	}
}
