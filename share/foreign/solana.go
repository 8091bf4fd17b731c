package foreign

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share/internal/xkey"
)

// parseSolanaJSON reads the id.json of solana-keygen.
func parseSolanaJSON(text []byte) (parsedKey, error) {
	pair := make([]byte, 0, ed25519.PrivateKeySize)
	defer clear(pair[:cap(pair)])
	if json.Unmarshal(text, &pair) != nil {
		return parsedKey{}, errors.New("not a Solana key pair, which is a JSON array of numbers from 0 to 255")
	}
	if len(pair) != ed25519.PrivateKeySize {
		return parsedKey{}, fmt.Errorf("a Solana key pair has %d numbers, not %d", ed25519.PrivateKeySize, len(pair))
	}
	return solanaKeypair(pair), nil
}

// parseSolanaBase58 reads what browser wallets export. Its public half is its only checksum.
func parseSolanaBase58(text []byte) (parsedKey, error) {
	pair := make([]byte, ed25519.PrivateKeySize)
	defer clear(pair)
	if err := xkey.DecodeBase58(pair, text); err != nil {
		return parsedKey{}, fmt.Errorf("not a Solana key pair in Base58: %w", err)
	}
	return solanaKeypair(pair), nil
}

func solanaKeypair(pair []byte) parsedKey {
	key := fromSeed(curve.Ed25519, pair[:ed25519.SeedSize])
	key.public, key.origin.Form = bytes.Clone(pair[ed25519.SeedSize:]), SolanaKeypair
	return key
}

func fromSeed(c curve.Name, seed []byte) parsedKey {
	return parsedKey{curve: c, scalar: seedExpanders[c](seed)}
}
