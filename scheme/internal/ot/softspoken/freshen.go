package softspoken

import (
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/scheme/internal/ot/internal/kernel"
)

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
