package musig2

import (
	"encoding/binary"
	"io"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/taghash"
	"github.com/tutti/tutti/internal/crypto/secnonce"
)

var deterministicNonceHash = taghash.New("MuSig/deterministic/nonce")

// SignDeterministic does both rounds at once for a signer who keeps no state
// (DeterministicSign).
// Only the last signer to send a nonce can use it: others is the result of
// [AggregateNonces] over the nonces of all other signers, and may come from an
// untrusted party. Send out both results.
//
// Pass [crypto/rand.Reader] as rand wherever there is one: 32 bytes of it are
// mixed into the nonce. With nil, equal inputs repeat the nonce, so one correct
// and one miscomputed partial reveal the secret key. The partial is verified in
// a second, separately computed session, but that cannot catch a fault that
// strikes both, such as a corrupted key or message in memory.
func SignDeterministic(rand io.Reader, secret *SecretKey, key *Key, others AggregateNonce, message []byte) (PublicNonce, Partial, error) {
	if !secret.initialized() {
		return PublicNonce{}, Partial{}, uninitialized("secret key")
	}
	if !key.initialized() {
		return PublicNonce{}, Partial{}, uninitialized("aggregate key")
	}
	theirs, err := parseAggregate(others, ContributionOtherNonces)
	if err != nil {
		return PublicNonce{}, Partial{}, err
	}
	seed := secret.Bytes()
	defer clear(seed[:])
	if rand != nil {
		var random [32]byte
		if err := readRandom(rand, &random); err != nil {
			return PublicNonce{}, Partial{}, err
		}
		seed = maskKey(secret, &random)
	}
	keyX := key.XOnly()
	length := binary.BigEndian.AppendUint64(nil, uint64(len(message)))
	// The nonce and the challenge must see the same bytes, even if the caller
	// changes its buffer meanwhile.
	message = append([]byte{}, message...)
	nonce, err := deriveNonce(secret.public, func(half byte) [32]byte {
		return deterministicNonceHash.Sum(seed[:], others[:], keyX[:], length, message, []byte{half})
	})
	if err != nil {
		return PublicNonce{}, Partial{}, err
	}
	public := encodePair(&nonce.Points)
	sum := sumPairs([]secp256k1.Affine{nonce.Points[0], nonce.Points[1], theirs[0], theirs[1]})
	session := newSession(key, sum, message)

	// A wrong b or e satisfies the equation of the session that has it, so the
	// check starts again from the encoded nonces.
	points, err := parseNonces([]PublicNonce{public, PublicNonce(others)})
	if err != nil {
		nonce.Erase()
		return PublicNonce{}, Partial{}, ErrSelfCheck
	}
	checker := deriveSession(key, sumPairs(points), message)
	partial, err := session.sign((*SecretNonce)(secnonce.New(nonce)), secret, checker)
	if err != nil {
		return PublicNonce{}, Partial{}, err
	}
	return public, partial, nil
}
