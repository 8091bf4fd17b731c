package exhibit

import (
	"io"
	"slices"

	"github.com/tutti/tutti/scheme/musig2"
)

// NewSecrets draws count secret keys.
func NewSecrets(rand io.Reader, count int) ([]*musig2.SecretKey, error) {
	secrets := make([]*musig2.SecretKey, count)
	for i := range secrets {
		var err error
		if secrets[i], err = musig2.GenerateKey(rand); err != nil {
			return nil, err
		}
	}
	return secrets, nil
}

// PublicKeys returns the key of each secret.
func PublicKeys(secrets []*musig2.SecretKey) []musig2.PublicKey {
	keys := make([]musig2.PublicKey, len(secrets))
	for i, secret := range secrets {
		keys[i] = secret.PublicKey()
	}
	return keys
}

// IsSorted reports whether KeySort would leave keys as they are.
func IsSorted(keys []musig2.PublicKey) bool { return slices.Equal(keys, musig2.SortKeys(keys)) }

// NewNonces runs the first round for each signer, before any message is known.
func NewNonces(rand io.Reader, secrets []*musig2.SecretKey) ([]*musig2.SecretNonce, []musig2.PublicNonce, error) {
	hidden, public := make([]*musig2.SecretNonce, len(secrets)), make([]musig2.PublicNonce, len(secrets))
	for i, secret := range secrets {
		var err error
		hidden[i], public[i], err = musig2.GenerateNonce(rand, secret.PublicKey(), musig2.NonceInputs{SecretKey: secret})
		if err != nil {
			return nil, nil, err
		}
	}
	return hidden, public, nil
}

// Halves splits a pair of nonces into its points.
func Halves(pair [66]byte) [2]Point { return [2]Point{Point(pair[:33]), Point(pair[33:])} }

// JoinHalves undoes [Halves].
func JoinHalves(halves [2]Point) musig2.PublicNonce {
	return musig2.PublicNonce(append(halves[0][:], halves[1][:]...))
}
