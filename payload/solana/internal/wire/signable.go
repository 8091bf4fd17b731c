// Package wire reads and writes the bytes of Solana's transactions and off-chain messages.
package wire

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
)

var emptySlot [ed25519.SignatureSize]byte

// ErrAmbiguous refuses input that has two valid readings.
var ErrAmbiguous = errors.New("the input is ambiguous: it can be read as two different Solana transactions or messages")

// A Signable is a message with the slots for its signatures.
type Signable struct {
	// Bytes is what is signed.
	Bytes []byte
	// Signers is empty for an off-chain message that any key may sign.
	Signers []Account
	// Signatures has an entry for each signer, nil until it has signed.
	Signatures [][]byte
	// Exactly one of these is set.
	Transaction *Message
	OffChain    *OffChain
}

// Parse takes a message with or without its signatures.
func Parse(data []byte) (*Signable, error) {
	switch {
	case isOffChain(data):
		return parseOffChain(data)
	case isEnvelope(data) && len(data) > packetSize:
		return parseSigned(data)
	case len(data) > 0 && data[0] == v1Prefix:
		return parseV1(data)
	case len(data) > packetSize:
		return nil, fmt.Errorf("size: it has %d bytes, and the limit is %d, or %d for v1", len(data), packetSize, v1Size)
	case len(data) > 0 && data[0] >= versionFlag:
		return parseMessage(data)
	}
	// No tag tells these two apart.
	bare, bareErr := parseMessage(data)
	whole, wholeErr := parseSigned(data)
	if bareErr != nil && isEnvelope(data) {
		return whole, wholeErr
	}
	return either(bare, bareErr, whole, wholeErr, "a message (%w) nor a transaction (%w)")
}

func either(a *Signable, aErr error, b *Signable, bErr error, neither string) (*Signable, error) {
	switch {
	case aErr == nil && bErr == nil:
		return nil, ErrAmbiguous
	case aErr == nil:
		return a, nil
	case bErr == nil:
		return b, nil
	}
	return nil, fmt.Errorf("it is neither "+neither, aErr, bErr)
}

// isEnvelope finds an off-chain message behind its signatures.
func isEnvelope(data []byte) bool {
	return len(data) > 0 && isOffChain(data[min(len(data), 1+int(data[0])*len(emptySlot)):])
}

// parseSigned takes one byte for the count. An envelope has just that, and no packet holds 128 signatures.
func parseSigned(data []byte) (*Signable, error) {
	r := &reader{rest: data}
	slots := r.signatures(r.byte("signature count"))
	if r.err != nil {
		return nil, r.err
	}
	parse := parseMessage
	if isOffChain(r.rest) {
		parse = parseOffChain
	}
	s, err := parse(r.rest)
	if err != nil {
		return nil, err
	}
	return s.with(slots)
}

// with accepts no slots at all, as some libraries write an unsigned transaction.
func (s *Signable) with(slots [][]byte) (*Signable, error) {
	if len(slots) != 0 && len(slots) != len(s.Signers) {
		return nil, fmt.Errorf("signature count: it is %d, and the header asks for %d", len(slots), len(s.Signers))
	}
	copy(s.Signatures, slots)
	return s, nil
}

// CheckSignatures verifies those that are there.
func (s *Signable) CheckSignatures() error {
	for i, signature := range s.Signatures {
		if signature != nil && !ed25519.Verify(s.Signers[i].Key, s.Bytes, signature) {
			return fmt.Errorf("signature %d: %s did not sign this message; it may have changed since", i+1, s.Signers[i].Name)
		}
	}
	return nil
}

// Encode writes the transaction or the envelope with these signatures.
func (s *Signable) Encode(signatures [][]byte) []byte {
	var slots []byte
	for _, signature := range signatures {
		if signature == nil {
			signature = emptySlot[:]
		}
		slots = append(slots, signature...)
	}
	if s.Transaction != nil && s.Transaction.Config != nil {
		return slices.Concat(s.Bytes, slots)
	}
	return slices.Concat([]byte{byte(len(signatures))}, slots, s.Bytes)
}
