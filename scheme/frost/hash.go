package frost

import (
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"crypto/subtle"
	"hash"
	"slices"
)

func sum(h hash.Hash, parts [][]byte) []byte {
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

func sumSHA256(parts ...[]byte) []byte { return sum(sha256.New(), parts) }

func sumSHA512(parts ...[]byte) []byte { return sum(sha512.New(), parts) }

func sumSHAKE256(parts ...[]byte) []byte {
	h, digest := sha3.NewSHAKE256(), make([]byte, 114)
	for _, part := range parts {
		_, _ = h.Write(part) // never fails
	}
	_, _ = h.Read(digest)
	return digest
}

// expandXMD is expand_message_xmd of RFC 9380 with SHA-256, for 48 bytes.
func expandXMD(domain string, parts ...[]byte) []byte {
	const size = 48
	tag := append([]byte(domain), byte(len(domain)))
	seed := sumSHA256(slices.Concat([][]byte{make([]byte, sha256.BlockSize)}, parts, [][]byte{{0, size, 0}, tag})...)
	first := sumSHA256(seed, []byte{1}, tag)
	subtle.XORBytes(seed, seed, first)
	second := sumSHA256(seed, []byte{2}, tag)
	out := slices.Concat(first, second[:size-sha256.Size])
	clear(seed)
	clear(first)
	clear(second)
	return out
}
