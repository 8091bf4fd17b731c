package vole

import (
	"encoding/binary"
	"math/bits"
)

//go:generate go run -C ../internal/asmgen ./field -out ../../vole/kernels_amd64.s

// An element is a 256-bit integer, least significant word first. The loops over
// rows use it in place of a curve's scalar because it lives in registers,
// encodes without allocating, and lets a sum of products be reduced once.
type element struct{ w0, w1, w2, w3 uint64 }

// A field is constant-time arithmetic modulo an order between 2^255 and 2^256.
// The assembly relies on its layout.
type field struct {
	order element
	// negInverse is -1/order modulo 2^64.
	negInverse uint64
}

// fields are those for which the dimensions were derived: the scalars of
// secp256k1 and of P-256.
var fields = [...]field{
	{element{0xbfd25e8cd0364141, 0xbaaedce6af48a03b, 0xfffffffffffffffe, 0xffffffffffffffff}, 0x4b0dff665588b13f},
	{element{0xf3b9cac2fc632551, 0xbce6faada7179e84, 0xffffffffffffffff, 0xffffffff00000000}, 0xccd1c8aaee00bc4f},
}

// load reads the first 32 bytes of b, big-endian.
func load(b []byte) element {
	_ = b[scalarSize-1]
	return element{
		binary.BigEndian.Uint64(b[24:]), binary.BigEndian.Uint64(b[16:]),
		binary.BigEndian.Uint64(b[8:]), binary.BigEndian.Uint64(b),
	}
}

func (x element) store(b []byte) {
	_ = b[scalarSize-1]
	binary.BigEndian.PutUint64(b[24:], x.w0)
	binary.BigEndian.PutUint64(b[16:], x.w1)
	binary.BigEndian.PutUint64(b[8:], x.w2)
	binary.BigEndian.PutUint64(b, x.w3)
}

// times returns x if bit is 1, and zero if it is 0.
func (x element) times(bit uint64) element {
	return element{x.w0 & -bit, x.w1 & -bit, x.w2 & -bit, x.w3 & -bit}
}

func (x element) plus(y element) (z element, carry uint64) {
	z.w0, carry = bits.Add64(x.w0, y.w0, 0)
	z.w1, carry = bits.Add64(x.w1, y.w1, carry)
	z.w2, carry = bits.Add64(x.w2, y.w2, carry)
	z.w3, carry = bits.Add64(x.w3, y.w3, carry)
	return z, carry
}

func (x element) minus(y element) (z element, borrow uint64) {
	z.w0, borrow = bits.Sub64(x.w0, y.w0, 0)
	z.w1, borrow = bits.Sub64(x.w1, y.w1, borrow)
	z.w2, borrow = bits.Sub64(x.w2, y.w2, borrow)
	z.w3, borrow = bits.Sub64(x.w3, y.w3, borrow)
	return z, borrow
}

// mulAdd returns the lowest word of x*word + y, and the other four.
func (x *element) mulAdd(word uint64, y element) (low uint64, high element) {
	h0, l0 := bits.Mul64(x.w0, word)
	h1, l1 := bits.Mul64(x.w1, word)
	h2, l2 := bits.Mul64(x.w2, word)
	h3, l3 := bits.Mul64(x.w3, word)
	var c uint64
	l1, c = bits.Add64(l1, h0, 0)
	l2, c = bits.Add64(l2, h1, c)
	l3, c = bits.Add64(l3, h2, c)
	h3, _ = bits.Add64(h3, 0, c)
	low, c = bits.Add64(l0, y.w0, 0)
	high.w0, c = bits.Add64(l1, y.w1, c)
	high.w1, c = bits.Add64(l2, y.w2, c)
	high.w2, c = bits.Add64(l3, y.w3, c)
	high.w3, _ = bits.Add64(h3, 0, c)
	return low, high
}

// A sum is low + high*2^256 + top*2^512, not yet reduced.
type sum struct {
	low, high element
	top       uint64
}

func (s *sum) add(x element) {
	var carry uint64
	s.low, carry = s.low.plus(x)
	s.high, carry = s.high.plus(element{w0: carry})
	s.top += carry
}

func (s *sum) addProduct(x, y *element) {
	var r element
	s.low.w0, r = x.mulAdd(y.w0, s.low)
	s.low.w1, r = x.mulAdd(y.w1, r)
	s.low.w2, r = x.mulAdd(y.w2, r)
	s.low.w3, r = x.mulAdd(y.w3, r)
	var carry uint64
	s.high, carry = s.high.plus(r)
	s.top += carry
}

// canonical reports whether all the 32-byte integers in b are below the order.
func (f *field) canonical(b []byte) bool {
	all := uint64(1)
	for ; len(b) > 0; b = b[scalarSize:] {
		_, below := load(b).minus(f.order)
		all &= below
	}
	return all == 1
}

// reduceOnce reduces x + carry*2^256, which must be below twice the order.
func (f *field) reduceOnce(x element, carry uint64) element {
	x, borrow := x.minus(f.order)
	x, _ = x.plus(f.order.times(borrow &^ carry))
	return x
}

func (f *field) add(x, y element) element { return f.reduceOnce(x.plus(y)) }

func (f *field) sub(x, y element) element {
	x, borrow := x.minus(y)
	x, _ = x.plus(f.order.times(borrow))
	return x
}

// shift is a step of Montgomery reduction: it divides by 2^64 in the field. An
// integer of n words is at most the order after n steps.
func (f *field) shift(x element) element {
	_, x = f.order.mulAdd(x.w0*f.negInverse, x)
	return x
}

// dotGeneric returns (x[0]*y[0] + x[1]*y[1]) / 2^256.
func (f *field) dotGeneric(x, y *[inputs]element) element {
	var s sum
	s.addProduct(&x[0], &y[0])
	s.addProduct(&x[1], &y[1])
	return f.add(f.reduceOnce(s.high, s.top), f.shift(f.shift(f.shift(f.shift(s.low)))))
}

// sampleSize uniform bytes give an element within 2^-128 of uniform.
const sampleSize = scalarSize + 16

// sampleGeneric reads the first 48 bytes of b, big-endian, and divides that
// by 2^128 in the field, which is as uniform as the remainder and cheaper.
func (f *field) sampleGeneric(b []byte) element {
	low := element{w0: binary.BigEndian.Uint64(b[40:]), w1: binary.BigEndian.Uint64(b[32:])}
	return f.add(f.reduceOnce(load(b), 0), f.shift(f.shift(low)))
}
