package softspoken

import (
	"encoding/binary"

	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/scheme/internal/ot/internal/kernel"
)

// The hashes of seeds and rows run thousands of times, so they skip the general
// encoder. Their fields have fixed widths, and follow a salt made from a tag.

// expandSeeds fills each column of matrix from its seed.
func expandSeeds(matrix *[matrixSize]byte, context [32]byte, seed func(column int) *[32]byte) {
	salt := transcript.Sum("tutti/softspoken/column", context[:])
	const size = 32 + 1 + 32
	var inputs [columns * size]byte
	for i := range columns {
		input := inputs[i*size:][:size]
		*(*[32]byte)(input) = salt
		input[32] = byte(i)
		*(*[32]byte)(input[33:]) = *seed(i)
	}
	var keys [columns][32]byte
	kernel.HashEach(keys[:], inputs[:])
	kernel.Expand(matrix[:], keys[:])
	clear(inputs[:])
	clear(keys[:])
}

// hashRows breaks the correlation between rows, in one compression for each.
func hashRows(keys *[Count][32]byte, exchange [32]byte, rows *[Count][columns / 8]byte) {
	salt := transcript.Sum("tutti/softspoken/row", exchange[:])
	const size = 32 + 2 + columns/8
	var inputs [Count * size]byte
	for j := range rows {
		input := inputs[j*size:][:size]
		*(*[32]byte)(input) = salt
		binary.BigEndian.PutUint16(input[32:], uint16(j))
		*(*[columns / 8]byte)(input[34:]) = rows[j]
	}
	kernel.HashEach(keys[:], inputs[:])
	clear(inputs[:])
}

// A challenge is the hash of the context and of every column.
type challenge [32]byte

func newChallenge(context [32]byte, corrections []byte) challenge {
	return transcript.Sum("tutti/softspoken/challenge", context[:], corrections)
}

// weights returns the coefficients of the check's universal hash. That of the
// masking element is one, so that no challenge can cancel the mask.
func (c challenge) weights() (weights [columnSize / elementSize][elementSize]byte) {
	last := len(weights) - 1
	for j := range last {
		sum := transcript.Sum("tutti/softspoken/weight", c[:], transcript.Int(j))
		weights[j] = [elementSize]byte(sum[:])
	}
	weights[last][0] = 1
	return weights
}

// exchange hashes the context and the whole message, the columns by way of c.
func (c challenge) exchange(responses []byte) [32]byte {
	return transcript.Sum("tutti/softspoken/transcript", c[:], responses)
}

// Freshen mixes a salt of the sender's into the keys and the transcript. Without
// one, a repeated context and a replayed message would repeat every key.
func (s *Sent) Freshen(salt [32]byte) { freshen(&s.Transcript, salt, &s.Keys[0], &s.Keys[1]) }

// Freshen follows [Sent.Freshen].
func (r *Received) Freshen(salt [32]byte) { freshen(&r.Transcript, salt, &r.Keys) }

func freshen(exchange *[32]byte, salt [32]byte, sets ...*[Count][32]byte) {
	if *exchange == [32]byte{} {
		return // erased, and must stay recognisably so
	}
	*exchange = transcript.Sum("tutti/softspoken/fresh", exchange[:], salt[:])
	var inputs [Count * 64]byte
	defer clear(inputs[:])
	for _, keys := range sets {
		for j, key := range keys {
			*(*[32]byte)(inputs[64*j:]), *(*[32]byte)(inputs[64*j+32:]) = *exchange, key
		}
		kernel.HashEach(keys[:], inputs[:])
	}
}
