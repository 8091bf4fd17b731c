package baseot

import "github.com/tutti/tutti/internal/base/transcript"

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
