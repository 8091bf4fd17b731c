package miniscript

// A solver gives a meaning to BIP-379's table of satisfactions. T stands for
// witnesses, or for some measure of them. Its zero value means that there is none.
type solver[T any] interface {
	// basic is for a key, a lock, a hash or a multisig.
	basic(n *node) (sat, dsat T)
	items(items ...[]byte) T
	both(below, above T) T
	either(a, b T) T
	// threshold satisfies k of the subexpressions, and dissatisfies the others.
	threshold(k int, sats, dsats []T) T
}

// solve leaves out the options that are not canonical, which no script that passes checkWhole needs.
func solve[T any](s solver[T], n *node) (sat, dsat T) {
	if n.fragment > always && len(n.subs) == 0 {
		return s.basic(n)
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
		return none, s.items()
	case always:
		return s.items(), none
	case andOr:
		return s.either(s.both(sats[y], sats[x]), s.both(sats[z], dsats[x])), s.both(dsats[z], dsats[x])
	case andV:
		return s.both(sats[y], sats[x]), none
	case andB:
		return s.both(sats[y], sats[x]), s.both(dsats[y], dsats[x])
	case orB:
		return s.either(s.both(dsats[y], sats[x]), s.both(sats[y], dsats[x])), s.both(dsats[y], dsats[x])
	case orC, orD: // the second argument of or_c() has no dissatisfaction
		return s.either(sats[x], s.both(sats[y], dsats[x])), s.both(dsats[y], dsats[x])
	case orI:
		choose := func(of []T) T { return s.either(s.both(of[x], s.items(yes)), s.both(of[y], s.items(no))) }
		return choose(sats), choose(dsats)
	case thresh:
		return s.threshold(n.needed(), sats, dsats), stacked(s, dsats)
	case wrapD:
		return s.both(sats[x], s.items(yes)), s.items(no)
	case wrapV:
		return sats[x], none
	case wrapJ:
		return sats[x], s.items(no)
	default:
		return sats[x], dsats[x]
	}
}

// stacked puts the first part on top.
func stacked[T any](s solver[T], parts []T) T {
	all := s.items()
	for _, part := range parts {
		all = s.both(part, all)
	}
	return all
}
