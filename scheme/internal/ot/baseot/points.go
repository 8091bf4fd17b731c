package baseot

import (
	"fmt"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/transcript"
)

const pointSize = 33

type encodedPoint = [pointSize]byte

// parsePoints decodes a message of exactly count finite points.
func parsePoints(message []byte, count int) ([]secp256k1.Affine, error) {
	if len(message) != count*pointSize {
		return nil, ErrLength
	}
	encoded := make([]encodedPoint, count)
	for i := range encoded {
		encoded[i] = encodedPoint(message[i*pointSize:])
		if encoded[i] == (encodedPoint{}) {
			return nil, fmt.Errorf("%w: point %d", ErrIdentity, i)
		}
	}
	points, errs := make([]secp256k1.Affine, count), make([]error, count)
	secp256k1.Decompress(points, encoded, errs)
	for i, err := range errs {
		if err != nil {
			return nil, fmt.Errorf("%w: point %d: %w", ErrPoint, i, err)
		}
	}
	return points, nil
}

// encodeAndErase compresses points that may be secret, and leaves no other copy.
func encodeAndErase(points []secp256k1.Point) []encodedPoint {
	affine, encoded := make([]secp256k1.Affine, len(points)), make([]encodedPoint, len(points))
	secp256k1.Normalize(affine, points)
	for i := range affine {
		encoded[i] = affine[i].Compressed()
	}
	clear(points)
	clear(affine)
	return encoded
}

// An exchange is the hash of the context and both whole messages. Every key
// depends on it, which spares hashing eight kilobytes for each.
type exchange [32]byte

func newExchange(context *[32]byte, senderMessage, receiverMessage []byte) exchange {
	return transcript.Sum("tutti/baseot/v1/exchange", context[:], senderMessage, receiverMessage)
}

// key separates slots and branches even if the receiver makes their shared
// points equal.
func (e *exchange) key(slot, branch int, shared *encodedPoint) [32]byte {
	return transcript.Sum("tutti/baseot/v1/key", e[:], transcript.Int(slot), transcript.Int(branch), shared[:])
}
