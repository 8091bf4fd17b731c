package keyder

import (
	"bytes"
	"errors"
	"slices"

	"filippo.io/nistec"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/secp256k1"
)

const uncompressedSize = 65

// Compress returns a public key as Tutti writes it. Only an uncompressed point changes.
func Compress(on curve.Name, point []byte) ([]byte, error) {
	if len(point) != uncompressedSize {
		return bytes.Clone(point), nil
	}
	compressed := slices.Concat([]byte{2 | point[64]&1}, point[1:33])
	// X9.62's hybrid form begins with 06 or 07, by the parity of y.
	isMarked := point[0] == 4 || point[0] == 4|compressed[0]
	if !isMarked || !bytes.Equal(Uncompress(on, compressed), slices.Concat([]byte{4}, point[1:])) {
		return nil, errors.New("the public key is damaged: it is not a point on its curve")
	}
	return compressed, nil
}

// Uncompress returns 04, x and y, or nil for what is no point of secp256k1 or P-256.
func Uncompress(on curve.Name, compressed []byte) []byte {
	var point secp256k1.Affine
	if on == curve.Secp256k1 && point.SetCompressed(compressed) == nil {
		x, y := point.X(), point.Y()
		return slices.Concat([]byte{4}, x[:], y[:])
	}
	if point, err := nistec.NewP256Point().SetBytes(compressed); on == curve.P256 && err == nil {
		return point.Bytes()
	}
	return nil
}
