package wire

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// SigningDomain begins every off-chain message. A transaction would
// take its first byte for version 127, so no signature serves for both.
const SigningDomain = "\xffsolana offchain"

// The formats of version 0. Version 1 has only the last.
const (
	shortASCII = iota
	shortUTF8
	longUTF8
)

// An OffChain message is text that no validator takes.
type OffChain struct {
	Version int
	// Application is 32 bytes in base58 that only the long form of version 0 has.
	Application string
	Text        []byte
}

func isOffChain(data []byte) bool { return bytes.HasPrefix(data, []byte(SigningDomain)) }

func parseOffChain(encoded []byte) (*Signable, error) {
	r := &reader{rest: encoded[len(SigningDomain):]}
	switch version := r.byte("off-chain version"); {
	case r.err != nil:
		return nil, r.err
	case version == 0:
		// Solana's command line and its JavaScript library each have their own version 0.
		short, shortErr := parseShortV0(encoded, *r)
		long, longErr := parseLongV0(encoded, *r)
		return either(short, shortErr, long, longErr, "an off-chain message without signers (%w) nor one with them (%w)")
	case version != 1:
		return nil, fmt.Errorf("off-chain version: it is %d, and only 0 and 1 are known", version)
	}
	signers := readSigners(r)
	if !slices.IsSortedFunc(signers, func(a, b Account) int { return bytes.Compare(a.Key, b.Key) }) {
		r.fail("signers", "version 1 lists them in the order of their bytes")
	}
	return OffChain{Version: 1}.finish(r, encoded, signers, longUTF8, len(r.rest))
}

func parseShortV0(encoded []byte, r reader) (*Signable, error) {
	format, length := r.byte("format"), r.uint16("text length")
	return OffChain{}.finish(&r, encoded, nil, format, length)
}

func parseLongV0(encoded []byte, r reader) (*Signable, error) {
	application, format, signers, length := r.account("application domain"), r.byte("format"), readSigners(&r), r.uint16("text length")
	return OffChain{Application: application.Name}.finish(&r, encoded, signers, format, length)
}

func readSigners(r *reader) (signers []Account) {
	count := r.byte("signer count")
	if count == 0 {
		r.fail("signer count", "it is 0")
	}
	for i := 1; i <= count && r.err == nil; i++ {
		field := fmt.Sprint("signer ", i)
		signer := r.account(field)
		if slices.Contains(Names(signers), signer.Name) {
			r.fail(field, "%s is listed twice", signer.Name)
		}
		signers = append(signers, signer)
	}
	return signers
}

func (m OffChain) finish(r *reader, encoded []byte, signers []Account, format, length int) (*Signable, error) {
	if format > longUTF8 {
		r.fail("format", "it is %d, and only 0, 1 and 2 are known", format)
	}
	m.Text = r.bytes("text", length)
	r.end()
	switch {
	case length == 0 || length > math.MaxUint16:
		r.fail("text", "it has %d bytes, and must have 1 to %d", length, math.MaxUint16)
	case format != longUTF8 && len(encoded) > packetSize:
		r.fail("size", "it has %d bytes, and the limit of format %d is %d", len(encoded), format, packetSize)
	case !utf8.Valid(m.Text):
		r.fail("text", "it is not UTF-8")
	case format == shortASCII && bytes.ContainsFunc(m.Text, func(c rune) bool { return c < ' ' || c > '~' }):
		r.fail("text", "format 0 takes only printable ASCII")
	}
	if r.err != nil {
		return nil, r.err
	}
	return &Signable{Bytes: encoded, Signers: signers, Signatures: make([][]byte, len(signers)), OffChain: &m}, nil
}
