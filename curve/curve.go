// Package curve is the contract between prime-order groups and the protocols
// that are written once for all of them. Its subpackages k256, p256, ed25519,
// ristretto255 and ed448 each provide one [Group].
//
// Scalars and points are immutable values. The zero value of a scalar is 0, and
// that of a point is the identity. Compare both with Equal, never with ==.
//
// No branch or memory address depends on a scalar, except in functions with
// VarTime in their names. Parsers reveal whether and why they refused their
// input, and points to be parsed are taken to be public. This code has not been
// audited.
package curve

import "errors"

// A Name identifies a group in files and messages.
type Name string

// The groups that have an implementation.
const (
	Secp256k1    Name = "secp256k1"
	P256         Name = "p256"
	Ed25519      Name = "ed25519"
	Ristretto255 Name = "ristretto255"
	Ed448        Name = "ed448"
)

// Names lists every group.
func Names() []Name { return []Name{Secp256k1, P256, Ed25519, Ristretto255, Ed448} }

// The reasons for which a parser refuses its input.
var (
	ErrLength      = errors.New("curve: encoding has the wrong length")
	ErrScalarRange = errors.New("curve: scalar is not below the group order")
	ErrPoint       = errors.New("curve: not the canonical encoding of a point")
	ErrIdentity    = errors.New("curve: point is the identity")
	ErrSubgroup    = errors.New("curve: point is outside the prime-order subgroup")
)

// A Scalar is an integer modulo the order of a group. It prints as a placeholder,
// except from an unexported field, where package fmt calls no methods.
type Scalar[S any] interface {
	Add(S) S
	Sub(S) S
	Mul(S) S
	Neg() S
	// Invert returns the inverse, or zero for zero.
	Invert() S
	Equal(S) bool
	IsZero() bool
	// Bytes returns the canonical encoding: big-endian on secp256k1 and P-256,
	// little-endian elsewhere.
	Bytes() []byte
}

// A Point is an element of a group of prime order.
type Point[P, S any] interface {
	Add(P) P
	Sub(P) P
	Neg() P
	Double() P
	Mul(S) P
	Equal(P) bool
	IsIdentity() bool
	// Bytes returns the canonical compressed encoding, of fixed width. On
	// secp256k1 and P-256 that of the identity is all zeros.
	Bytes() []byte
}

// A Group makes scalars and points. Encodings are those of RFC 9591.
type Group[P Point[P, S], S Scalar[S]] interface {
	Name() Name
	ScalarSize() int
	PointSize() int
	// WideSize is the longest input of ReduceScalar. That many uniform bytes
	// give a uniform scalar.
	WideSize() int

	// NewScalar returns the scalar n.
	NewScalar(n uint64) S
	// ParseScalar accepts exactly what Scalar.Bytes returns, zero included.
	ParseScalar(b []byte) (S, error)
	// ReduceScalar reduces an integer in the group's byte order, such as a
	// hash. It panics on more than WideSize bytes.
	ReduceScalar(b []byte) S

	Generator() P
	// BaseMul returns k times the generator.
	BaseMul(k S) P
	// VarTimeMultiMul returns g*G + ks[0]*points[0] + ..., for public values.
	// It panics if the slices differ in length.
	VarTimeMultiMul(g S, ks []S, points []P) P

	// ParsePoint accepts exactly the canonical encodings of the elements of
	// the prime-order subgroup, other than the identity.
	ParsePoint(b []byte) (P, error)
	// ParsePoints is ParsePoint for many, and may be faster. It fails with the
	// error of the first encoding that is refused.
	ParsePoints(encodings [][]byte) ([]P, error)
	// EncodePoints is Point.Bytes for many, and may be faster.
	EncodePoints(points []P) [][]byte
}
