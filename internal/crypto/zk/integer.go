package zk

import (
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// A committing is the part that all proofs of a range share. The prover commits
// to the witness and to its mask under the verifier's parameters. By the strong
// RSA assumption a response then stands for one integer, in every equation.
type committing struct {
	bits              int // of the mask and the response
	witness, mask     bignum.Nat
	blind, maskBlind  bignum.Nat
	commitment, first []byte
}

func commit(verifier *paillier.Pedersen, witness bignum.Nat, bits int, random *hedge.Stream) *committing {
	c := &committing{
		bits: bits, witness: witness, mask: paillier.RandomBits(random, bits),
		blind: paillier.RandomBits(random, blindBits), maskBlind: paillier.RandomBits(random, blindBits+SlackBits),
	}
	c.commitment = verifier.N.Encode(verifier.Commit(witness, c.blind))
	c.first = verifier.N.Encode(verifier.Commit(c.mask, c.maskBlind))
	return c
}

// respond erases the secrets that it drew.
func (c *committing) respond(e bignum.Nat) (z, w []byte) {
	defer c.blind.Erase()
	return respond(c.bits, c.mask, e, c.witness), respond(blindBits+SlackBits, c.maskBlind, e, c.blind)
}

// A committed is the verifier's side, with the response z already in range.
type committed struct {
	checker                 *checker
	name                    string
	verifier                *paillier.Pedersen
	commitment, first, z, w bignum.Nat
}

func (c *checker) committed(name string, verifier *paillier.Pedersen, bits int, commitment, first, z, w []byte) committed {
	return committed{
		checker: c, name: name, verifier: verifier,
		commitment: c.unit("the commitment to "+name, verifier.N.Ring, commitment),
		first:      c.unit("the commitment to the mask of "+name, verifier.N.Ring, first),
		z:          c.integer(name, bits, z),
		w:          c.integer("the blinding of "+name, blindBits+SlackBits, w),
	}
}

// check tests S^z · T^w = first · commitment^e.
func (c committed) check(e bignum.Nat) {
	n := c.verifier.N
	c.checker.equation("the commitment to "+c.name, func() bool {
		return c.verifier.Commit(c.z, c.w).Equal(n.Mul(c.first, n.Power(c.commitment, e))).Bool()
	})
}

// The sizes of responses, and bounds on encoded fields.
const (
	scalarResponseBits = ScalarBits + SlackBits
	maskResponseBits   = MaskBits + SlackBits

	// committedSize is that of a committing's four fields, less the response.
	committedSize  = 2*paillier.ModulusSize + (blindBits+SlackBits)/8 + 4*fieldFraming
	pointSize      = 33 + fieldFraming
	nonceSize      = paillier.ModulusSize + fieldFraming
	ciphertextSize = paillier.CiphertextSize + fieldFraming
)
