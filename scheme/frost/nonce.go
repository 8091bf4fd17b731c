package frost

import (
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/crypto/secnonce"
	"github.com/tutti/tutti/scheme/frost/internal/core"
)

// A Nonce is good for one attempt to sign. Its copies are spent with it, it
// prints as a placeholder, and only this module can serialise it.
type Nonce[P curve.Point[P, S], S curve.Scalar[S]] secnonce.Cell[core.Nonce[P, S]]

func (n *Nonce[P, S]) cell() *secnonce.Cell[core.Nonce[P, S]] {
	return (*secnonce.Cell[core.Nonce[P, S]])(n)
}

// Format prints a placeholder under every verb.
func (n Nonce[P, S]) Format(f fmt.State, verb rune) { n.cell().Format(f, verb) }

// Discard erases a nonce that will not be used.
func (n *Nonce[P, S]) Discard() { core.Discard(n.cell()) }

// Export spends the nonce and returns its scalars.
func (n *Nonce[P, S]) Export(permit custody.Permit) ([]byte, error) {
	permit.Require()
	return core.Export(n.cell())
}

// ImportNonce reverses [Nonce.Export]. The same bytes must never be imported twice.
func (s *Suite[P, S]) ImportNonce(permit custody.Permit, scalars []byte) (*Nonce[P, S], error) {
	permit.Require()
	cell, err := core.Import(s.group, scalars)
	return (*Nonce[P, S])(cell), err
}
