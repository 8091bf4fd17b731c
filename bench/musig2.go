package main

import (
	"bytes"

	"github.com/tutti/tutti/bench/internal/libsecp"
	"github.com/tutti/tutti/scheme/musig2"
)

// musig2Groups is how many distinct groups take turns.
const musig2Groups = 64

// musig2Run times whole runs, from encoded keys to a verified signature. Both
// sides get the same randomness, so they must end with the same signature.
func musig2Run(signers int) func() (*contest, error) {
	return func() (*contest, error) {
		secrets := randomBlocks(musig2Groups * signers)
		keyPairs, _, err := libsecp.NewKeyPairs(secrets)
		if err != nil {
			return nil, err
		}
		keys, encodedKeys := make([]*musig2.SecretKey, len(secrets)), make([][33]byte, len(secrets))
		for i := range keys {
			if keys[i], err = musig2.NewSecretKey(secrets[i][:]); err != nil {
				return nil, err
			}
			encodedKeys[i] = keys[i].PublicKey()
		}

		runs := max(1, 24/signers)
		seats := runs * signers
		messages, randomness := randomBlocks((warmUpSamples+samples)*runs), randomBlocks((warmUpSamples+samples)*seats)
		ours, theirs := make([][64]byte, runs), make([][64]byte, runs)
		return &contest{
			ours: side{runs, func(n int) (err error) {
				for i := range runs {
					run := n*runs + i
					ours[i], err = signTogether(inputsFor(keys, run, signers), inputsFor(randomness, run, signers), messages[run][:])
					if err != nil {
						return err
					}
				}
				return nil
			}},
			yardstick: side{runs, func(n int) error {
				return libsecp.SignTogether(theirs, inputsFor(keyPairs, n, seats), inputsFor(encodedKeys, n, seats),
					inputsFor(randomness, n, seats), inputsFor(messages, n, runs))
			}},
			check:  func(int) error { return sameSignatures(ours, theirs) },
			bytes:  signers * (len(musig2.PublicNonce{}) + len(musig2.Partial{})),
			rounds: 2,
		}, nil
	}
}

// signTogether is one run in one shared session. Every partial is checked against
// its signer's key and nonce, and Aggregate verifies the signature.
func signTogether(signers []*musig2.SecretKey, randomness [][32]byte, message []byte) (signature [64]byte, err error) {
	publicKeys := make([]musig2.PublicKey, len(signers))
	for i, signer := range signers {
		publicKeys[i] = signer.PublicKey()
	}
	key, err := musig2.AggregateKeys(publicKeys)
	if err != nil {
		return signature, err
	}

	secretNonces, nonces := make([]*musig2.SecretNonce, len(signers)), make([]musig2.PublicNonce, len(signers))
	for i, signer := range signers {
		inputs := musig2.NonceInputs{SecretKey: signer, AggregateKey: key.XOnly(), Message: message}
		if secretNonces[i], nonces[i], err = musig2.GenerateNonce(bytes.NewReader(randomness[i][:]), publicKeys[i], inputs); err != nil {
			return signature, err
		}
	}
	session, err := musig2.NewSession(key, nonces, message)
	if err != nil {
		return signature, err
	}

	partials := make([]musig2.Partial, len(signers))
	for i, signer := range signers {
		if partials[i], err = session.Sign(secretNonces[i], signer); err != nil {
			return signature, err
		}
	}
	return session.Aggregate(partials)
}
