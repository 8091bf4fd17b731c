package ecdsa

import (
	"bytes"
	"crypto/sha256"

	"golang.org/x/crypto/sha3"

	"github.com/tutti/tutti/curve"
)

const scalarSize = 32

// A Signature is r and then s, each as 32 big-endian bytes.
type Signature [64]byte

func (s *Signature) r() []byte { return s[:scalarSize] }
func (s *Signature) s() []byte { return s[scalarSize:] }

// IsLowS reports whether r and s are in range and s is at most half the group
// order. It does not verify the signature.
func IsLowS(c curve.Name, sig Signature) bool {
	low, err := LowS(c, sig)
	return err == nil && low == sig
}

// LowS returns whichever of (r, s) and (r, -s) has the lower s. Where that
// changes the signature, it also flips the low bit of its recovery id.
func LowS(c curve.Name, sig Signature) (Signature, error) {
	on, err := suiteOf(c)
	if err != nil {
		return Signature{}, err
	}
	return on.lowS(sig)
}

func (g group[P, S]) lowS(sig Signature) (Signature, error) {
	_, s, err := g.parseSignature(sig)
	if err != nil {
		return Signature{}, err
	}
	if negated := s.Neg().Bytes(); bytes.Compare(negated, sig.s()) < 0 {
		copy(sig.s(), negated)
	}
	return sig, nil
}

func (g group[P, S]) parseSignature(sig Signature) (r, s S, err error) {
	if r, err = g.ParseScalar(sig.r()); err != nil || r.IsZero() {
		return r, s, ErrRRange
	}
	if s, err = g.ParseScalar(sig.s()); err != nil || s.IsZero() {
		return r, s, ErrSRange
	}
	return r, s, nil
}

// A Hash turns a message into the digest that is signed.
type Hash int

// The hashes of plain ECDSA, Bitcoin and Ethereum.
const (
	SHA256 Hash = iota + 1
	DoubleSHA256
	Keccak256
)

// Sum reports whether the hash is one of the three.
func (h Hash) Sum(message []byte) (digest [32]byte, known bool) {
	switch h {
	case SHA256:
		return sha256.Sum256(message), true
	case DoubleSHA256:
		digest = sha256.Sum256(message)
		return sha256.Sum256(digest[:]), true
	case Keccak256:
		keccak := sha3.NewLegacyKeccak256()
		keccak.Write(message)
		return [32]byte(keccak.Sum(nil)), true
	}
	return digest, false
}
