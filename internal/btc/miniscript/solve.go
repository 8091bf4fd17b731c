package miniscript

// A solver gives a meaning to BIP-379's table of satisfactions. T stands for
// witnesses, or for some measure of them. Its zero value means that there is none.
type solver[T any] interface {
	// Basic is for a key, a lock, a hash or a multisig.
	Basic(n *node) (sat, dsat T)
	Items(items ...[]byte) T
	Both(below, above T) T
	Either(a, b T) T
	// Threshold satisfies k of the subexpressions, and dissatisfies the others.
	Threshold(k int, sats, dsats []T) T
}

// solve leaves out the options that are not canonical, which no script that passes checkWhole needs.
func solve[T any](s solver[T], n *node) (sat, dsat T) {
	if n.fragment > always && len(n.subs) == 0 {
		return s.Basic(n)
	}
	sats, dsats := make([]T, len(n.subs)), make([]T, len(n.subs))
	for i, sub := range n.subs {
		sats[i], dsats[i] = solve(s, sub)
	}
	const x, y, z = 0, 1, 2
	var none T
	yes, no := []byte{1}, []byte{}
	switch n.fragment {
	case never:
		return none, s.Items()
	case always:
		return s.Items(), none
	case andOr:
		return s.Either(s.Both(sats[y], sats[x]), s.Both(sats[z], dsats[x])), s.Both(dsats[z], dsats[x])
	case andV:
		return s.Both(sats[y], sats[x]), none
	case andB:
		return s.Both(sats[y], sats[x]), s.Both(dsats[y], dsats[x])
	case orB:
		return s.Either(s.Both(dsats[y], sats[x]), s.Both(sats[y], dsats[x])), s.Both(dsats[y], dsats[x])
	case orC, orD: // the second argument of or_c() has no dissatisfaction
		return s.Either(sats[x], s.Both(sats[y], dsats[x])), s.Both(dsats[y], dsats[x])
	case orI:
		choose := func(of []T) T { return s.Either(s.Both(of[x], s.Items(yes)), s.Both(of[y], s.Items(no))) }
		return choose(sats), choose(dsats)
	case thresh:
		return s.Threshold(n.needed(), sats, dsats), stacked(s, dsats)
	case wrapD:
		return s.Both(sats[x], s.Items(yes)), s.Items(no)
	case wrapV:
		return sats[x], none
	case wrapJ:
		return sats[x], s.Items(no)
	default:
		return sats[x], dsats[x]
	}
}

// stacked puts the first part on top.
func stacked[T any](s solver[T], parts []T) T {
	all := s.Items()
	for _, part := range parts {
		all = s.Both(part, all)
	}
	return all
}
