// Package typed reads what learners type or paste. Its errors are sentences
// for the field that they name.
package typed

import (
	"crypto/sha256"

	"github.com/tutti/tutti/lab/internal/fault"
)

// MaxMessage is the most bytes of UTF-8 in a message.
const MaxMessage = 1 << 20

// Digest returns what is signed for a message: the SHA-256 of its UTF-8.
func Digest(field, message string) ([32]byte, error) {
	if len(message) > MaxMessage {
		return [32]byte{}, fault.In(field, "This message has %d bytes, and the lab signs at most %d (1 MiB).", len(message), MaxMessage)
	}
	return sha256.Sum256([]byte(message)), nil
}
