// Package smallnum is modular arithmetic on numbers small enough to follow by hand.
package smallnum

import (
	"encoding/binary"
	"io"
	"math/bits"
)

// A Modulus is below 2³¹, so that no product overflows.
type Modulus int

// Sum adds terms of any sign, and returns a number from 0 to m − 1.
func (m Modulus) Sum(terms ...int) (sum int) {
	for _, term := range terms {
		sum = int(((int64(sum)+int64(term))%int64(m) + int64(m)) % int64(m))
	}
	return sum
}

// Mul returns a·b.
func (m Modulus) Mul(a, b int) int { return m.Sum(int(int64(a) * int64(b) % int64(m))) }

// Power returns base to an exponent that is not negative.
func (m Modulus) Power(base, exponent int) int {
	return int(Power(int64(base), int64(exponent), int64(m)))
}

// Inverse returns 1/a, or 0 if there is none.
func (m Modulus) Inverse(a int) int { return int(Inverse(int64(a), int64(m))) }

// Mod returns a number from 0 to n − 1. Like the functions below, it takes any n up to 2⁶².
func Mod(a, n int64) int64 { return (a%n + n) % n }

// Mul returns a·b modulo n.
func Mul(a, b, n int64) int64 {
	high, low := bits.Mul64(uint64(Mod(a, n)), uint64(Mod(b, n)))
	return int64(bits.Rem64(high, low, uint64(n)))
}

// Power is [Modulus.Power] modulo n.
func Power(base, exponent, n int64) int64 {
	power := int64(1)
	for ; exponent > 0; exponent, base = exponent/2, Mul(base, base, n) {
		if exponent%2 == 1 {
			power = Mul(power, base, n)
		}
	}
	return power
}

// Inverse is [Modulus.Inverse] modulo n.
func Inverse(a, n int64) int64 {
	remainder, next, factor, nextFactor := n, Mod(a, n), int64(0), int64(1)
	for next != 0 {
		quotient := remainder / next
		remainder, next = next, remainder-quotient*next
		factor, nextFactor = nextFactor, factor-quotient*nextFactor
	}
	if remainder != 1 {
		return 0
	}
	return Mod(factor, n)
}

// Draw returns count numbers from least to most.
func Draw(rand io.Reader, count, least, most int) ([]int, error) {
	numbers := make([]int, count)
	for i := range numbers {
		var wide [8]byte
		if _, err := io.ReadFull(rand, wide[:]); err != nil {
			return nil, err
		}
		numbers[i] = least + int(binary.BigEndian.Uint64(wide[:])%uint64(most-least+1))
	}
	return numbers, nil
}
