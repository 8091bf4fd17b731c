package bignum

import "math/bits"

// A Choice is a secret condition: 1 for true and 0 for false.
type Choice uint64

// Bool makes c fit for a branch, which leaks it.
func (c Choice) Bool() bool { return c == 1 }

// Not returns the opposite of c.
func (c Choice) Not() Choice { return c ^ 1 }

func (c Choice) mask() uint64 { return -uint64(c) }

func isZero(word uint64) Choice { return Choice((word | -word) >> 63).Not() }

func isBelow(a, b uint64) Choice {
	_, borrow := bits.Sub64(a, b, 0)
	return Choice(borrow)
}

// Equal reports whether x = y, whatever their announced sizes.
func (x Nat) Equal(y Nat) Choice {
	var difference uint64
	for i := range max(len(x.limbs), len(y.limbs)) {
		difference |= x.limb(i) ^ y.limb(i)
	}
	return isZero(difference)
}

// Less reports whether x < y.
func (x Nat) Less(y Nat) Choice {
	var borrow uint64
	for i := range max(len(x.limbs), len(y.limbs)) {
		_, borrow = bits.Sub64(x.limb(i), y.limb(i), borrow)
	}
	return Choice(borrow)
}

// IsZero reports whether x = 0.
func (x Nat) IsZero() Choice { return x.Equal(Nat{}) }

// Bit returns the bit of weight 2^i. i is public.
func (x Nat) Bit(i int) Choice { return Choice(x.window(i, 1)) }

// Select returns one of two values, in the size of the longer.
func Select(c Choice, ifOne, ifZero Nat) Nat {
	z := make([]uint64, max(len(ifOne.limbs), len(ifZero.limbs)))
	for i := range z {
		z[i] = ifOne.limb(i)&c.mask() | ifZero.limb(i)&^c.mask()
	}
	return Nat{z}
}
