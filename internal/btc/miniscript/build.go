package miniscript

import (
	"errors"
	"fmt"
)

const (
	maxMulti  = 20
	maxMultiA = 999 // BIP-387
	maxDepth  = 400
)

var errTooDeep = fmt.Errorf("the script is nested more than %d deep", maxDepth)

// A builder makes the nodes of a script, and keeps the first error. After that
// its nodes have no types, and both readers find nothing more.
type builder struct {
	Script
	err error
	// malleable is the first such flaw. It waits, since a wrong type or a missing signature matters more.
	malleable error
}

func (b *builder) fail(err error) *node {
	if b.err == nil {
		b.err = err
	}
	return new(node)
}

func (b *builder) join(f fragment, subs ...*node) *node { return b.add(&node{fragment: f, subs: subs}) }

// add gives a node its types.
func (b *builder) add(n *node) *node {
	if b.err != nil {
		return n
	}
	if err := errors.Join(n.checkNumber(b.context), n.checkArguments()); err != nil {
		return b.fail(err)
	}
	n.has, n.locks = n.correctness(b.context)|n.malleability(), n.lockKinds()
	if b.malleable == nil {
		b.malleable = n.checkMalleability()
	}
	return n
}

func (n *node) checkNumber(c Context) error {
	k := int64(n.number)
	switch n.fragment {
	case older, after:
		if k == 0 {
			return fmt.Errorf("%s(0) locks nothing", names[n.fragment])
		}
	case thresh:
		if k < 1 || k > int64(len(n.subs)) {
			return fmt.Errorf("thresh() has the threshold %d and %d arguments, and needs 1 ≤ threshold ≤ arguments", k, len(n.subs))
		}
	case multi, multiA:
		if (n.fragment == multi) != (c == WSH) {
			return errors.New("multi() and sortedmulti() are for wsh(), and multi_a() and sortedmulti_a() are for tr()")
		}
		if most := [...]int{WSH: maxMulti, Tapscript: maxMultiA}[c]; k < 1 || k > int64(n.keyCount()) || n.keyCount() > most {
			return fmt.Errorf("%v has the threshold %d and %d keys, and needs 1 ≤ threshold ≤ keys ≤ %d", n.fragment, k, n.keyCount(), most)
		}
	default:
	}
	return nil
}

// checkWhole holds what [Script.Satisfy] relies on.
func (b *builder) checkWhole() error {
	switch basic := b.root.has & basicTypes; {
	case basic != base:
		return fmt.Errorf("a whole script must have BIP-379's type B, and this has %v%s", basic, remedies[[2]properties{basic, base}])
	case !b.root.has.all(signed):
		return errors.New("the script has a way that needs no signature, so anyone could spend by it")
	}
	return b.malleable
}
