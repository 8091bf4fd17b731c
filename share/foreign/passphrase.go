package foreign

import (
	"fmt"
	"hash"

	"golang.org/x/crypto/pbkdf2"
	"golang.org/x/crypto/scrypt"
)

// A file chooses what opening it costs, up to these limits.
const (
	maxIterations = 10_000_000
	maxScryptWork = 1 << 23 // N·r·p, which takes up to 1 GiB
	maxScryptRP   = 1 << 10
)

// A stretcher derives a key of some size from a passphrase.
type stretcher func(phrase []byte, size int) ([]byte, error)

func newPBKDF2(salt []byte, iterations int64, newHash func() hash.Hash) (stretcher, error) {
	if iterations < 1 || iterations > maxIterations {
		return nil, fmt.Errorf("the key asks for %d rounds of PBKDF2, and Tutti does from 1 to %d: encrypt it again", iterations, maxIterations)
	}
	return func(phrase []byte, size int) ([]byte, error) {
		return pbkdf2.Key(phrase, salt, int(iterations), size, newHash), nil
	}, nil
}

func newScrypt(salt []byte, n, r, p int64) (stretcher, error) {
	if n < 2 || n&(n-1) != 0 || r < 1 || p < 1 || r > maxScryptRP/p || n > maxScryptWork/(r*p) {
		return nil, fmt.Errorf("the key asks for scrypt with N=%d, r=%d and p=%d, which is invalid or costs more than N=1048576, r=8 and p=1: encrypt it again", n, r, p)
	}
	return func(phrase []byte, size int) ([]byte, error) {
		return scrypt.Key(phrase, salt, int(n), int(r), int(p), size)
	}, nil
}

// withPassphrase asks once, and erases the answer.
func withPassphrase(passphrase func() ([]byte, error), open func(phrase []byte) (parsedKey, error)) (parsedKey, error) {
	if passphrase == nil {
		return open(nil)
	}
	phrase, err := passphrase()
	if err != nil {
		return parsedKey{}, err
	}
	defer clear(phrase)
	return open(phrase)
}
