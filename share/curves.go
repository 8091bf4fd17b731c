package share

import (
	"crypto/sha3"
	"fmt"
	"io"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/curve/ed448"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/curve/ristretto255"
)

// arithmetic leads from the exported types, which know their curve by name
// only, to the generic code.
type arithmetic interface {
	ScalarSize() int
	PointSize() int

	validate(r record, findKey bool) (*Public, error)
	checkSecret(p *Public, index int, secret []byte) error
	whole(secret []byte, chainCode [32]byte) (*Share, error)
	shiftPublic(p *Public, tweak []byte) (*Public, error)
	shiftSecret(s *Share, tweak []byte) ([]byte, error)
	deal(rand io.Reader, whole *Share, holders, threshold int) ([]*Share, error)
	combine(shares []*Share) (*Share, error)
	newEngine(*setup) engine
}

// group carries the generic code as methods.
type group[P curve.Point[P, S], S curve.Scalar[S]] struct{ curve.Group[P, S] }

func arithmeticOf(name curve.Name) (arithmetic, error) {
	switch name {
	case curve.Secp256k1:
		return group[k256.Point, k256.Scalar]{k256.Group{}}, nil
	case curve.P256:
		return group[p256.Point, p256.Scalar]{p256.Group{}}, nil
	case curve.Ed25519:
		return group[ed25519.Point, ed25519.Scalar]{ed25519.Group{}}, nil
	case curve.Ristretto255:
		return group[ristretto255.Point, ristretto255.Scalar]{ristretto255.Group{}}, nil
	case curve.Ed448:
		return group[ed448.Point, ed448.Scalar]{ed448.Group{}}, nil
	}
	return nil, fmt.Errorf("%w %.32q", ErrCurve, name)
}

// scalarFrom stretches a digest to a uniform scalar.
func (g group[P, S]) scalarFrom(digest [32]byte) S {
	wide := sha3.SumSHAKE256(digest[:], g.WideSize())
	defer clear(wide)
	return g.ReduceScalar(wide)
}

func (g group[P, S]) parseScalars(encodings [][]byte) ([]S, error) {
	scalars := make([]S, len(encodings))
	for i, encoding := range encodings {
		var err error
		if scalars[i], err = g.ParseScalar(encoding); err != nil {
			return nil, err
		}
	}
	return scalars, nil
}

func encodeScalars[S curve.Scalar[S]](scalars []S) [][]byte {
	encodings := make([][]byte, len(scalars))
	for i, scalar := range scalars {
		encodings[i] = scalar.Bytes()
	}
	return encodings
}
