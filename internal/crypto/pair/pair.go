// Package pair seals the frames between the service's signers.
package pair

import (
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/sha512"
	"errors"
	"fmt"

	"filippo.io/edwards25519"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
)

// A Pair seals messages between two identities, far more cheaply than a signed
// letter. They prove nothing to a third party, can be replayed, and open for
// whoever later steals either identity.
type Pair struct{ out, in cipher.AEAD }

// ErrNotAuthentic means that the peer did not seal a message for this identity.
var ErrNotAuthentic = errors.New("not sealed by this peer")

// agree is X25519 on Ed25519 keys.
func agree(seed *[32]byte, peer [32]byte) ([]byte, error) {
	point, err := new(edwards25519.Point).SetBytes(peer[:])
	if err != nil {
		return nil, err
	}
	scalar := sha512.Sum512(seed[:])
	defer clear(scalar[:])
	own, ownErr := ecdh.X25519().NewPrivateKey(scalar[:32])
	theirs, theirErr := ecdh.X25519().NewPublicKey(point.BytesMontgomery())
	if err := errors.Join(ownErr, theirErr); err != nil {
		return nil, err
	}
	return own.ECDH(theirs)
}

// New derives a key for each direction, from an Ed25519 seed and a peer's public key.
func New(seed *[32]byte, peer [32]byte) (*Pair, error) {
	key := ed25519.NewKeyFromSeed(seed[:])
	defer clear(key)
	self := [32]byte(key[ed25519.SeedSize:])
	shared, err := agree(seed, peer)
	if err != nil || peer == self {
		return nil, fmt.Errorf("%x is no identity to pair with", peer)
	}
	defer clear(shared)
	direction := func(from, to [32]byte) cipher.AEAD {
		key := transcript.Derive((*[32]byte)(shared), "tutti/pair", from[:], to[:])
		aead, _ := chacha20poly1305.NewX(key[:]) // fails only for another key length
		return aead
	}
	return &Pair{out: direction(self, peer), in: direction(peer, self)}, nil
}

// Seal appends a random nonce and the ciphertext of the joined parts to a copy of prefix.
func (p *Pair) Seal(prefix []byte, parts ...[]byte) []byte {
	head, size := len(prefix)+chacha20poly1305.NonceSizeX, p.out.Overhead()
	for _, part := range parts {
		size += len(part)
	}
	sealed := make([]byte, head, head+size)
	nonce := sealed[copy(sealed, prefix):]
	hedge.Read(nonce)
	for _, part := range parts {
		sealed = append(sealed, part...)
	}
	return p.out.Seal(sealed[:head], nonce, sealed[head:], nil)
}

// Open decrypts in place what the peer has sealed, or fails with [ErrNotAuthentic].
func (p *Pair) Open(sealed []byte) ([]byte, error) {
	const size = chacha20poly1305.NonceSizeX
	if len(sealed) >= size {
		if message, err := p.in.Open(sealed[size:size], sealed[:size], sealed[size:], nil); err == nil {
			return message, nil
		}
	}
	return nil, ErrNotAuthentic
}

// Format prints a placeholder.
func (Pair) Format(f fmt.State, _ rune) { fmt.Fprint(f, "pair.Pair(hidden)") }
