package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/bench/internal/libsecp"
	"github.com/tutti/tutti/signature/bip340"
)

const (
	signaturePool = 4096
	perSample     = 128
	batchSize     = 1024
)

var errDifferentSignatures = errors.New("the two sides made different signatures from the same inputs")

// signedMessages is a pool of signatures under distinct keys, made by the yardstick.
type signedMessages struct {
	secrets, aux, messages, publicKeys [][32]byte
	keyPairs                           []libsecp.KeyPair
	signatures                         [][64]byte
}

func newSignedMessages() (*signedMessages, error) {
	s := &signedMessages{
		secrets: randomBlocks(signaturePool), aux: randomBlocks(signaturePool), messages: randomBlocks(signaturePool),
		signatures: make([][64]byte, signaturePool),
	}
	var err error
	if s.keyPairs, s.publicKeys, err = libsecp.NewKeyPairs(s.secrets); err != nil {
		return nil, err
	}
	return s, libsecp.Sign(s.signatures, s.keyPairs, s.messages, s.aux)
}

func bip340Sign() (*contest, error) {
	s, err := newSignedMessages()
	if err != nil {
		return nil, err
	}
	keys := make([]*bip340.PrivateKey, signaturePool)
	for i := range keys {
		if keys[i], err = bip340.NewPrivateKey(s.secrets[i][:]); err != nil {
			return nil, err
		}
	}
	ours, theirs := make([][64]byte, perSample), make([][64]byte, perSample)
	return &contest{
		ours: side{perSample, func(n int) (err error) {
			messages, aux := inputsFor(s.messages, n, perSample), inputsFor(s.aux, n, perSample)
			for i, key := range inputsFor(keys, n, perSample) {
				if ours[i], err = key.SignWithoutSelfCheck(&aux[i], messages[i][:]); err != nil {
					return err
				}
			}
			return nil
		}},
		yardstick: side{perSample, func(n int) error {
			return libsecp.Sign(theirs, inputsFor(s.keyPairs, n, perSample),
				inputsFor(s.messages, n, perSample), inputsFor(s.aux, n, perSample))
		}},
		check: func(int) error { return sameSignatures(ours, theirs) },
	}, nil
}

func sameSignatures(ours, theirs [][64]byte) error {
	if !slices.Equal(ours, theirs) {
		return errDifferentSignatures
	}
	return nil
}

func bip340Verify() (*contest, error) {
	s, err := newSignedMessages()
	if err != nil {
		return nil, err
	}
	inputs := func(n int) (keys, messages [][32]byte, signatures [][64]byte) {
		return inputsFor(s.publicKeys, n, perSample), inputsFor(s.messages, n, perSample), inputsFor(s.signatures, n, perSample)
	}
	return &contest{
		ours: side{perSample, func(n int) error {
			keys, messages, signatures := inputs(n)
			for i := range keys {
				if err := bip340.Verify(keys[i][:], messages[i][:], signatures[i][:]); err != nil {
					return err
				}
			}
			return nil
		}},
		yardstick: side{perSample, func(n int) error { return libsecp.ParseAndVerify(inputs(n)) }},
	}, nil
}

// verification is the yardstick V: one verification with a parsed key.
func (s *signedMessages) verification() (side, error) {
	keys, err := libsecp.ParseKeys(s.publicKeys)
	return side{perSample, func(n int) error {
		return libsecp.Verify(inputsFor(keys, n, perSample), inputsFor(s.messages, n, perSample), inputsFor(s.signatures, n, perSample))
	}}, err
}

func bip340Batch() (*contest, error) {
	s, err := newSignedMessages()
	if err != nil {
		return nil, err
	}
	entries := make([]bip340.ParsedEntry, signaturePool)
	for i := range entries {
		key, err := bip340.ParsePublicKey(s.publicKeys[i][:])
		if err != nil {
			return nil, err
		}
		entries[i] = bip340.ParsedEntry{PublicKey: key, Message: s.messages[i][:], Signature: s.signatures[i][:]}
	}
	yardstick, err := s.verification()
	return &contest{
		ours: side{batchSize, func(n int) error {
			if invalid := bip340.VerifyParsedBatch(inputsFor(entries, n, batchSize), 1); len(invalid) > 0 {
				return fmt.Errorf("valid entries %v were rejected", invalid)
			}
			return nil
		}},
		yardstick: yardstick,
	}, err
}
