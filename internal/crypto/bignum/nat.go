// Package bignum is constant-time arithmetic on large unsigned integers.
//
// Only lengths may leak: limb counts, and the bit length of a modulus or divisor.
// Each exception has VarTime in its name. Results are fresh values, arguments
// may have any lengths and are never changed, and everything but Erase is safe
// for concurrent use.
package bignum

import (
	"fmt"
	"math/bits"
)

const limbBits = 64

// A Nat is a natural number with an announced size, which is public and does
// not depend on its value. The zero Nat is 0. Copies share their limbs.
type Nat struct {
	limbs []uint64 // least significant first
}

func limbsFor(size int) int { return (size + limbBits - 1) / limbBits }

// FromBytes reads a big-endian number, whose announced size follows len(b).
func FromBytes(b []byte) Nat {
	z := make([]uint64, limbsFor(8*len(b)))
	for i := range b {
		z[i/8] |= uint64(b[len(b)-1-i]) << (i % 8 * 8)
	}
	return Nat{z}
}

// FromUint64 returns n in one limb.
func FromUint64(n uint64) Nat { return Nat{[]uint64{n}} }

// Bytes returns the low size bytes of x, big-endian.
func (x Nat) Bytes(size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[size-1-i] = byte(x.limb(i/8) >> (i % 8 * 8))
	}
	return b
}

// Bits returns the announced size.
func (x Nat) Bits() int { return len(x.limbs) * limbBits }

// VarTimeBitLen returns the true size, and leaks it.
func (x Nat) VarTimeBitLen() int {
	for i := len(x.limbs) - 1; i >= 0; i-- {
		if x.limbs[i] != 0 {
			// bits.Len64 may index a table by the top bits, which stay secret.
			length := i * limbBits
			for top := x.limbs[i]; top != 0; top >>= 1 {
				length++
			}
			return length
		}
	}
	return 0
}

// Truncate returns x mod 2^size in just enough limbs for size bits. It also widens.
func (x Nat) Truncate(size int) Nat {
	z := x.resized(limbsFor(size))
	if partial := size % limbBits; partial != 0 {
		z[len(z)-1] &= 1<<partial - 1
	}
	return Nat{z}
}

// Fits reports whether x < 2^size.
func (x Nat) Fits(size int) bool {
	excess := x.limb(size/limbBits) >> (size % limbBits)
	for i := size/limbBits + 1; i < len(x.limbs); i++ {
		excess |= x.limbs[i]
	}
	return isZero(excess).Bool()
}

// Add returns x + y, in one limb more than the longer.
func (x Nat) Add(y Nat) Nat {
	z := make([]uint64, max(len(x.limbs), len(y.limbs))+1)
	var carry uint64
	for i := range z {
		z[i], carry = bits.Add64(x.limb(i), y.limb(i), carry)
	}
	return Nat{z}
}

// Sub returns x - y, wrapping at the size of the longer.
func (x Nat) Sub(y Nat) Nat {
	z := make([]uint64, max(len(x.limbs), len(y.limbs)))
	var borrow uint64
	for i := range z {
		z[i], borrow = bits.Sub64(x.limb(i), y.limb(i), borrow)
	}
	return Nat{z}
}

// Mul returns x·y, in as many limbs as both have together.
func (x Nat) Mul(y Nat) Nat {
	z := make([]uint64, len(x.limbs)+len(y.limbs))
	for i, limb := range y.limbs {
		z[i+len(x.limbs)] = addProduct(z[i:i+len(x.limbs)], x.limbs, limb)
	}
	return Nat{z}
}

// Lsh returns x·2^n, grown to fit. n is public.
func (x Nat) Lsh(n int) Nat {
	z := make([]uint64, len(x.limbs)+limbsFor(n))
	whole, partial := n/limbBits, n%limbBits
	for i := range z {
		z[i] = x.limb(i-whole)<<partial | x.limb(i-whole-1)>>(limbBits-partial)
	}
	return Nat{z}
}

// Rsh returns x/2^n, without the limbs that are shifted out whole. n is public.
func (x Nat) Rsh(n int) Nat {
	z := make([]uint64, max(len(x.limbs)-n/limbBits, 0))
	for i := range z {
		z[i] = x.window(n+i*limbBits, limbBits)
	}
	return Nat{z}
}

// Erase overwrites x, and so its copies, with zero.
func (x Nat) Erase() { clear(x.limbs) }

// Format prints a placeholder under every verb.
func (Nat) Format(f fmt.State, _ rune) { fmt.Fprint(f, "[number]") }

// limb is zero outside the announced size.
func (x Nat) limb(i int) uint64 {
	if uint(i) < uint(len(x.limbs)) {
		return x.limbs[i]
	}
	return 0
}

// window returns up to 64 bits of x, from bit start upward.
func (x Nat) window(start, width int) uint64 {
	i, partial := start/limbBits, start%limbBits
	return (x.limb(i)>>partial | x.limb(i+1)<<(limbBits-partial)) & (1<<width - 1)
}

func (x Nat) resized(limbs int) []uint64 {
	z := make([]uint64, limbs)
	copy(z, x.limbs)
	return z
}
