// Package secnonce holds secret nonces so that each can be read once.
//
// It is internal because serialising a nonce is what makes reuse possible: only
// the sealed store of detached runs and the vector runners may do it.
package secnonce

import (
	"fmt"
	"sync/atomic"

	"github.com/tutti/tutti/curve/secp256k1"
)

// Size is the length of BIP-327's secnonce: two scalars and the signer's key.
const Size = 97

// Secret is MuSig2's nonce.
type Secret struct {
	Scalars [2][32]byte
	Signer  [33]byte
	// Points caches the public nonce. It is infinity after Import.
	Points [2]secp256k1.Affine
}

// Handle is the cell of a MuSig2 nonce.
type Handle = Cell[Secret]

// Cell refers to a secret until it is spent. Its copies are spent with it.
type Cell[T any] struct {
	// The atomic pointer also keeps fmt, which prints unexported fields by
	// reflection, from reaching the secret.
	cell *atomic.Pointer[T]
}

// New takes ownership of secret.
func New[T any](secret *T) *Cell[T] {
	h := &Cell[T]{cell: new(atomic.Pointer[T])}
	h.cell.Store(secret)
	return h
}

// Issued reports whether h came from New or Import, spent or not.
func Issued[T any](h *Cell[T]) bool { return h != nil && h.cell != nil }

// Spend returns the secret to its first caller, who must erase it, and nil to
// every other.
func Spend[T any](h *Cell[T]) *T {
	if !Issued(h) {
		return nil
	}
	return h.cell.Swap(nil)
}

// Erase overwrites the secret.
func (s *Secret) Erase() { *s = Secret{} }

// Export spends h and returns it in BIP-327's layout, or false if h was
// already spent.
func Export(h *Handle) (secnonce [Size]byte, ok bool) {
	secret := Spend(h)
	if secret == nil {
		return secnonce, false
	}
	defer secret.Erase()
	copy(secnonce[:32], secret.Scalars[0][:])
	copy(secnonce[32:64], secret.Scalars[1][:])
	copy(secnonce[64:], secret.Signer[:])
	return secnonce, true
}

// Import reverses Export. The caller must ensure that the same bytes are never
// imported twice. Signing validates them.
func Import(secnonce [Size]byte) *Handle {
	defer clear(secnonce[:])
	return New(&Secret{
		Scalars: [2][32]byte{[32]byte(secnonce[:32]), [32]byte(secnonce[32:64])},
		Signer:  [33]byte(secnonce[64:]),
	})
}

// Format prints a placeholder under every verb.
func (Cell[T]) Format(f fmt.State, _ rune) { fmt.Fprint(f, "[secret nonce]") }
