package ceremony

import (
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
)

// An ID names a party: it is the Ed25519 public key of its [Identity].
type ID [ed25519.PublicKeySize]byte

// String returns the ID in hex.
func (id ID) String() string { return hex.EncodeToString(id[:]) }

// An Identity signs one party's letters. It never signs anything else.
type Identity struct {
	id ID
	// These are closures so that no formatting by reflection reaches the key.
	sign  func(digest [32]byte) [ed25519.SignatureSize]byte
	hedge func(rand io.Reader) io.Reader
}

// NewIdentity derives an identity from a secret, uniformly random seed.
func NewIdentity(seed [32]byte) *Identity {
	key := ed25519.NewKeyFromSeed(seed[:])
	hedgeKey := transcript.Derive(&seed, "tutti/identity/hedge")
	return &Identity{
		id:    ID(key.Public().(ed25519.PublicKey)),
		hedge: func(rand io.Reader) io.Reader { return hedge.Stirring(rand, hedgeKey[:]) },
		sign: func(digest [32]byte) [ed25519.SignatureSize]byte {
			return [ed25519.SignatureSize]byte(ed25519.Sign(key, digest[:]))
		},
	}
}

// ID returns the public half of the identity.
func (i *Identity) ID() ID { return i.id }

// String shows the public half only.
func (i *Identity) String() string { return fmt.Sprintf("Identity(%s)", i.id) }
