package foreign

import (
	"bytes"
	"fmt"
	"slices"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/secp256k1"
)

// A tssPoint is a point as tss-lib writes it. Early versions left out Curve.
type tssPoint struct {
	Curve  curve.Name
	Coords []decimal
}

func parsePoint[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], p tssPoint, name string) (point P, err error) {
	if p.Curve != "" && p.Curve != g.Name() {
		return point, fmt.Errorf("%s names the curve %.20q, where only %s can be imported", name, p.Curve, g.Name())
	}
	if len(p.Coords) != 2 {
		return point, fmt.Errorf("%s has %d coordinates instead of 2", name, len(p.Coords))
	}
	for _, coordinate := range p.Coords {
		if err := coordinate.checkRandom("a coordinate of " + name); err != nil {
			return point, err
		}
	}
	compress := compressSecp256k1
	if g.Name() == curve.Ed25519 {
		compress = compressEd25519
	}
	x, xFits := p.Coords[0].bigEndian()
	y, yFits := p.Coords[1].bigEndian()
	encoding, onCurve := compress(x, y)
	if !xFits || !yFits || !onCurve {
		return point, fmt.Errorf("%s is not a point on %s", name, g.Name())
	}
	if point, err = g.ParsePoint(encoding); err != nil {
		return point, fmt.Errorf("%s: %w", name, err)
	}
	return point, nil
}

// Compression drops one coordinate, so both functions check it first.

func compressSecp256k1(x, y [32]byte) (encoding []byte, onCurve bool) {
	encoding = append([]byte{2 | y[31]&1}, x[:]...)
	var point secp256k1.Affine
	return encoding, point.SetCompressed(encoding) == nil && point.Y() == y
}

func compressEd25519(x, y [32]byte) (encoding []byte, onCurve bool) {
	var coordinates [2]field.Element
	for i, value := range [][]byte{x[:], y[:]} {
		slices.Reverse(value)
		if element, err := coordinates[i].SetBytes(value); err != nil || !bytes.Equal(element.Bytes(), value) {
			return nil, false
		}
	}
	fx, fy := &coordinates[0], &coordinates[1]
	point, err := new(edwards25519.Point).SetExtendedCoordinates(fx, fy, new(field.Element).One(), new(field.Element).Multiply(fx, fy))
	if err != nil {
		return nil, false
	}
	return point.Bytes(), true
}
