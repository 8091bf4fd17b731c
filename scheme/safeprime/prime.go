// Package safeprime finds the safe primes that Paillier keys are made from.
//
// Finding one takes seconds, so call [Search] ahead of time, keep each prime
// with [Prime.MarshalSecret], and load it with [Parse]. A prime must serve only
// one key: two moduli that share a factor are both broken. A [Prime] can
// therefore be read just once. Whoever stores its bytes must delete them on use.
package safeprime

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/secnonce"
)

// primeBits is the exact size of a prime. Its top two bits are set, so that the
// product of two has exactly twice as many.
const primeBits = 1536

const size = primeBits / 8

var (
	// ErrSpent means that a prime was already moved out, or never had a value.
	ErrSpent = errors.New("safeprime: the prime is already spent")
	// errSize means that data is not 192 bytes with the top two bits set.
	errSize = errors.New("safeprime: not a 1536-bit number with its top two bits set")
	// ErrNotSafe means that p or (p-1)/2 is composite.
	ErrNotSafe = errors.New("safeprime: not a safe prime")
)

// A Prime is a secret p for which (p-1)/2 is prime too. The zero Prime is spent.
type Prime struct {
	cell *secnonce.Cell[bignum.Nat]
}

func newPrime(p bignum.Nat) *Prime { return &Prime{secnonce.New(&p)} }

// Parse reads what [Prime.MarshalSecret] wrote, and checks it in full. Even for
// chosen data, it accepts a wrong number with a probability below 2^-128.
func Parse(data []byte) (*Prime, error) {
	if !hasSize(data) {
		return nil, errSize
	}
	p := bignum.FromBytes(data)
	if !bignum.IsSafePrime(p) {
		p.Erase()
		return nil, ErrNotSafe
	}
	return newPrime(p), nil
}

// Restore is [Parse] with only the size checked, for this module's own
// authenticated storage.
func Restore(permit custody.Permit, data []byte) (*Prime, error) {
	permit.Require()
	if !hasSize(data) {
		return nil, errSize
	}
	return newPrime(bignum.FromBytes(data)), nil
}

func hasSize(data []byte) bool { return len(data) == size && data[0]>>6 == 3 }

// MarshalSecret moves the prime into 192 big-endian bytes. That spends p and all
// its copies, and later calls return [ErrSpent].
func (p *Prime) MarshalSecret() ([]byte, error) {
	if p == nil {
		return nil, ErrSpent
	}
	value := secnonce.Spend(p.cell)
	if value == nil {
		return nil, ErrSpent
	}
	defer value.Erase()
	return value.Bytes(size), nil
}

// Format prints a placeholder under every verb.
func (Prime) Format(f fmt.State, _ rune) { fmt.Fprint(f, "[secret prime]") }
