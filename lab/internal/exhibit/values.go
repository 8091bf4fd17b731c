// Package exhibit has what the exhibits share: the values that the page shows,
// arithmetic in the shape of formulas, and a record of what the library reports.
//
// Nothing here hides its timing, since every key in the lab is a throwaway.
package exhibit

import (
	"encoding/binary"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/signature/bip340"
)

type (
	// A Point is in compressed form, or zeros for infinity.
	Point = [33]byte
	// A Word is a scalar, a hash or an x-only key.
	Word = [32]byte
)

// Signed is a BIP-340 signature on a digest, with its x-only key.
type Signed struct {
	PublicKey, Digest Word
	Signature         [64]byte
}

// Valid returns the library's verdict.
func (s *Signed) Valid() bool {
	return bip340.Verify(s.PublicKey[:], s.Digest[:], s.Signature[:]) == nil
}

// Located is a point with its coordinates scaled to [0, 1), for drawing.
type Located struct {
	Point Point
	X, Y  float64
}

// Locate places a point. Infinity goes to the origin.
func Locate(point secp256k1.Affine) Located {
	scale := func(coordinate Word) float64 { return float64(binary.BigEndian.Uint32(coordinate[:])) / (1 << 32) }
	return Located{point.Compressed(), scale(point.X()), scale(point.Y())}
}

// Decode parses a finite point that the page sent as field.
func Decode(field string, encoded Point) (point secp256k1.Affine, err error) {
	if err := point.SetCompressed(encoded[:]); err != nil {
		return point, fault.In(field, "This is not a point of the curve (%v).", err)
	}
	return point, nil
}
