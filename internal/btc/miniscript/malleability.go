package miniscript

import "fmt"

// malleability is BIP-379's second table of types.
func (n *node) malleability() properties {
	x, y, z := n.operands()
	switch n.fragment {
	case never, pkK, pkH, multi, multiA:
		return signed | expressive
	case always, older, after:
		return forced
	case andOr:
		return z&(x|y)&signed | (z & (forced | expressive)).when(x.all(signed) || y.all(forced))
	case andV:
		return (x|y)&signed | forced.when(x.all(signed) || y.all(forced))
	case andB:
		return (x|y)&signed | expressive.when((x & y).all(expressive|signed)) |
			forced.when((x&y).all(forced) || x.all(signed|forced) || y.all(signed|forced))
	case orB:
		return x&y&signed | expressive
	case orC:
		return x&y&signed | forced
	case orD:
		return x&y&signed | y&(forced|expressive)
	case orI:
		return x&y&(signed|forced) | expressive.when(x.all(expressive) && y.all(forced) || y.all(expressive) && x.all(forced))
	case thresh:
		unsigned := n.lacking(signed)
		return signed.when(unsigned < n.needed()) | expressive.when(unsigned == 0)
	case wrapA, wrapS, wrapN:
		return x & (signed | forced | expressive)
	case wrapC:
		return signed | x&(forced|expressive)
	case wrapD:
		return x&signed | expressive
	case wrapV:
		return x&signed | forced
	case wrapJ:
		return x&signed | expressive.when(x.all(forced))
	default: // a hash
		return 0
	}
}

// checkMalleability looks at the node alone, and not at its subexpressions.
func (n *node) checkMalleability() error {
	const consequence = "so a stranger could change the witness (the script is malleable)"
	var mayFail []*node
	unsignedAllowed := 1
	switch n.fragment {
	case andOr:
		mayFail, unsignedAllowed = n.subs[:1], 2
	case orC, orD:
		mayFail = n.subs[:1]
	case orB, thresh:
		mayFail, unsignedAllowed = n.subs, n.needed()
	case orI:
	default:
		return nil
	}
	for i, sub := range mayFail {
		if !sub.has.all(expressive) {
			return fmt.Errorf("argument %d of %v can fail in more than one way, %s", i+1, n.fragment, consequence)
		}
	}
	if n.lacking(signed) > unsignedAllowed {
		return fmt.Errorf("%v has a choice between branches that need no signature, %s", n.fragment, consequence)
	}
	return nil
}
