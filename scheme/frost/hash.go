package frost

import (
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"

	"github.com/tutti/tutti/internal/base/taghash/xmd"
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
	out := make([]byte, 48)
	xmd.Expand(out, domain, parts...)
	return out
}
