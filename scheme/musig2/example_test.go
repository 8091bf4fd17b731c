package musig2_test

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/signature/bip340"
)

// check stands in for error handling.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// newGroup plays every member. In real use each secret stays on its own machine.
func newGroup(size int) ([]*musig2.SecretKey, *musig2.Key) {
	secrets := make([]*musig2.SecretKey, size)
	keys := make([]musig2.PublicKey, size)
	for i := range size {
		secret, err := musig2.GenerateKey(rand.Reader)
		check(err)
		secrets[i], keys[i] = secret, secret.PublicKey()
	}
	key, err := musig2.AggregateKeys(keys)
	check(err)
	return secrets, key
}

// firstRound makes each signer's nonce. message is nil if not known yet.
func firstRound(secrets []*musig2.SecretKey, key *musig2.Key, message []byte) (kept []*musig2.SecretNonce, sent []musig2.PublicNonce) {
	for _, secret := range secrets {
		inputs := musig2.NonceInputs{SecretKey: secret, AggregateKey: key.XOnly(), Message: message}
		secretNonce, publicNonce, err := musig2.GenerateNonce(rand.Reader, secret.PublicKey(), inputs)
		check(err)
		kept, sent = append(kept, secretNonce), append(sent, publicNonce)
	}
	return kept, sent
}

// secondRound makes each signer's partial signature.
func secondRound(session *musig2.Session, secrets []*musig2.SecretKey, kept []*musig2.SecretNonce) (sent []musig2.Partial) {
	for i, secret := range secrets {
		partial, err := session.Sign(kept[i], secret)
		check(err)
		sent = append(sent, partial)
	}
	return sent
}

// Three signers make one BIP-340 signature.
func Example() {
	secrets, key := newGroup(3)
	message := []byte("pay the orchestra")

	secretNonces, publicNonces := firstRound(secrets, key, message)
	session, err := musig2.NewSession(key, publicNonces, message)
	check(err)
	signature, err := session.Aggregate(secondRound(session, secrets, secretNonces))
	check(err)

	publicKey := key.XOnly()
	fmt.Println("valid:", bip340.Verify(publicKey[:], message, signature[:]) == nil)
	// Output: valid: true
}

// With nonces exchanged in advance, signing takes one round once the message is
// known. Each nonce still serves one message only.
func Example_noncesAheadOfTheMessage() {
	secrets, key := newGroup(2)
	secretNonces, publicNonces := firstRound(secrets, key, nil)

	session, err := musig2.NewSession(key, publicNonces, []byte("decided later"))
	check(err)
	_, err = session.Aggregate(secondRound(session, secrets, secretNonces))
	fmt.Println("signed:", err == nil)

	another, err := musig2.NewSession(key, publicNonces, []byte("one more"))
	check(err)
	_, err = another.Sign(secretNonces[0], secrets[0])
	fmt.Println(err)
	// Output:
	// signed: true
	// musig2: secret nonce was already used; start again with new nonces
}

// An aggregator without a key collects the contributions, so that each signer
// talks to one party only, and it can name a signer who misbehaves.
func Example_aggregator() {
	secrets, key := newGroup(3)
	message := []byte("pay the orchestra")
	secretNonces, publicNonces := firstRound(secrets, key, message)

	aggregator, err := musig2.NewSession(key, publicNonces, message)
	check(err)

	// The signers receive only the 66-byte sum of the nonces.
	signers, err := musig2.NewSessionFromAggregate(key, aggregator.AggregateNonce(), message)
	check(err)
	partials := secondRound(signers, secrets, secretNonces)
	_, err = aggregator.Aggregate(partials)
	fmt.Println("signed:", err == nil)

	partials[1][31] ^= 1
	_, err = aggregator.Aggregate(partials)
	if blamed, ok := errors.AsType[*musig2.ContributionError](err); ok {
		fmt.Println("invalid", blamed.Contribution, "from", blamed.Signers)
	}
	// Output:
	// signed: true
	// invalid partial signature from [1]
}
