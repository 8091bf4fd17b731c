// Package edverify gives the answers of [ed25519.Verify], sooner for keys that sign often.
//
// A signer's peers and callers are few, and sign all day. Once a key has made enough valid
// signatures it gets a table of its multiples, after which verifying needs no doubling.
package edverify

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha512"
	"sync"

	"filippo.io/edwards25519"
)

const (
	// earnedAfter is a few times what a table costs, in verifications.
	earnedAfter = 32
	// maxKeys is above the size of any group, and holds the tables under 27 MB.
	maxKeys = 160
)

var (
	baseTable = sync.OnceValue(func() *table { return newTable(edwards25519.NewGeneratorPoint()) })
	frequent  signers
)

// Verify reports whether the signature is valid. All its arguments are public.
func Verify(key [ed25519.PublicKeySize]byte, message, signature []byte) bool {
	if negatedKey := frequent.table(key); negatedKey != nil {
		return verify(negatedKey, key, message, signature)
	}
	valid := ed25519.Verify(key[:], message, signature)
	if valid {
		frequent.count(key)
	}
	return valid
}

// verify compares R's encoding with that of S·B - k·A, as the standard library does.
func verify(negatedKey *table, key [ed25519.PublicKeySize]byte, message, signature []byte) bool {
	if len(signature) != ed25519.SignatureSize {
		return false
	}
	r, s := signature[:32], signature[32:]
	if _, err := new(edwards25519.Scalar).SetCanonicalBytes(s); err != nil {
		return false
	}
	h := sha512.New()
	h.Write(r)
	h.Write(key[:])
	h.Write(message)
	k, _ := new(edwards25519.Scalar).SetUniformBytes(h.Sum(make([]byte, 0, sha512.Size))) // fails only for another length

	sum := identity()
	baseTable().varTimeAddMultiple(&sum, s)
	negatedKey.varTimeAddMultiple(&sum, k.Bytes())
	encoded := sum.bytes()
	return bytes.Equal(encoded[:], r)
}

type signers struct {
	mu    sync.Mutex
	byKey map[[ed25519.PublicKeySize]byte]signer
}

type signer struct {
	signatures int
	negatedKey *table
}

func (s *signers) table(key [ed25519.PublicKeySize]byte) *table {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byKey[key].negatedKey
}

// count takes a key that has made a valid signature, and so is a point.
func (s *signers) count(key [ed25519.PublicKeySize]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, ok := s.byKey[key]
	if s.byKey == nil || !ok && len(s.byKey) >= maxKeys {
		s.byKey = map[[ed25519.PublicKeySize]byte]signer{}
	}
	if known.signatures++; known.signatures == earnedAfter {
		if point, err := new(edwards25519.Point).SetBytes(key[:]); err == nil {
			known.negatedKey = newTable(point.Negate(point))
		}
	}
	s.byKey[key] = known
}
