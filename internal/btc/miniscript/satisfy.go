package miniscript

import (
	"bytes"
	"cmp"
	"slices"
)

// Assets are what a spender has. Each function returns nil for what is missing.
type Assets struct {
	Locks LockCheck
	// Key finds a key by its HASH160.
	Key func(hash []byte) []byte
	// Signature must return only a valid one.
	Signature func(key []byte) []byte
	// Preimage takes the name of a fragment, such as sha256. What it returns is checked.
	Preimage func(function string, digest []byte) []byte
}

// Satisfy returns the smallest witness for a decoded script that a stranger cannot
// change, without the script itself. It returns nil if the assets are not enough.
func (s *Script) Satisfy(assets Assets) [][]byte {
	sat, _ := solve(satisfier{Script: s, Assets: assets}, s.root)
	if sat == nil {
		return nil
	}
	return sat.appendTo([][]byte{}) // locks alone take no item
}

// Estimate returns a witness as long as that of [Script.Satisfy] once everyone has
// signed, or nil if the locks allow none. It prefers one with a signature by one of
// signers, which are places in [Script.Keys].
func (s *Script) Estimate(check LockCheck, signers []int) [][]byte {
	f := s.pretend(check)
	for _, place := range signers {
		f.preferred[place] = true
	}
	sat, _ := solve(f, s.root)
	return sat.appendTo(nil)
}

// HasHashes reports whether the script asks for a preimage anywhere.
func (s *Script) HasHashes() bool {
	return s.root.count(func(n *node) bool { return n.digest != nil }) > 0
}

// pretend has every signature and preimage, as zeros.
func (s *Script) pretend(check LockCheck) satisfier {
	key, signature := make([]byte, s.context.keySize()), make([]byte, s.context.signatureSize())
	return satisfier{s, Assets{Locks: check, Key: func([]byte) []byte { return key }, Signature: func([]byte) []byte { return signature }}, map[int]bool{}}
}

// A witness is some items, or two witnesses, so that joining copies nothing.
type witness struct {
	items        [][]byte
	below, above *witness
	// size counts a byte for the length of each item.
	size              int
	signed, preferred bool
}

func (w *witness) appendTo(items [][]byte) [][]byte {
	// A threshold makes a chain as long as its arguments, on the side of above.
	for ; w != nil; w = w.above {
		items = append(w.below.appendTo(items), w.items...)
	}
	return items
}

// A satisfier is the solver for witnesses.
type satisfier struct {
	*Script
	Assets
	// preferred is nil unless the satisfier pretends.
	preferred map[int]bool
}

func (satisfier) Items(items ...[]byte) *witness {
	w := &witness{items: items}
	for _, item := range items {
		w.size += 1 + len(item)
	}
	return w
}

func (satisfier) Both(below, above *witness) *witness {
	if below == nil || above == nil {
		return nil
	}
	return &witness{
		below: below, above: above, size: below.size + above.size,
		signed: below.signed || above.signed, preferred: below.preferred || above.preferred,
	}
}

// rank puts first an option without a signature: a stranger could put it in the place of any other.
func (w *witness) rank() int {
	switch {
	case !w.signed:
		return 0
	case w.preferred:
		return 1
	}
	return 2
}

func (satisfier) Either(a, b *witness) *witness {
	if a == nil || b != nil && cmp.Or(cmp.Compare(b.rank(), a.rank()), cmp.Compare(b.size, a.size)) < 0 {
		return b
	}
	return a
}

func (f satisfier) Threshold(k int, sats, dsats []*witness) *witness {
	var able, unfailing []int
	for i, sat := range sats {
		if dsats[i] == nil { // it lacks the key of a pkh()
			unfailing = append(unfailing, i)
		} else if sat != nil {
			able = append(able, i)
		}
	}
	slices.SortStableFunc(able, func(i, j int) int {
		return cmp.Or(cmp.Compare(sats[i].rank(), sats[j].rank()), cmp.Compare(sats[i].size-dsats[i].size, sats[j].size-dsats[j].size))
	})
	// One without a signature must not be left out, since a stranger could exchange it for another.
	if able = append(unfailing, able...); len(able) < k || len(able) > k && sats[able[k]] != nil && !sats[able[k]].signed {
		return nil
	}
	parts := slices.Clone(dsats)
	for _, i := range able[:k] {
		parts[i] = sats[i]
	}
	return stacked(f, parts)
}

func (f satisfier) Basic(n *node) (sat, dsat *witness) {
	switch n.fragment {
	case older, after:
		if f.Locks(n.lock()) == nil {
			sat = f.Items()
		}
		return sat, nil
	case pkK:
		return f.signature(n.firstKey, f.keys[n.firstKey]), f.Items(nil)
	case pkH:
		key := f.Key(f.keys[n.firstKey])
		if key == nil {
			return nil, nil
		}
		return f.Both(f.signature(n.firstKey, key), f.Items(key)), f.Items(nil, key)
	case multi, multiA:
		return f.multisig(n)
	default:
		return f.preimage(n), nil // anything else dissatisfies a hash, so a stranger could change it
	}
}

func (f satisfier) signature(place int, key []byte) *witness {
	signature := f.Signature(key)
	if signature == nil {
		return nil
	}
	w := f.Items(signature)
	w.signed, w.preferred = true, f.preferred[place]
	return w
}

func (f satisfier) preimage(n *node) *witness {
	if f.preferred != nil {
		return f.Items(make([]byte, preimageSize))
	}
	preimage := f.Preimage(names[n.fragment], n.digest)
	if len(preimage) != preimageSize || !bytes.Equal(hashes[n.fragment].sum(preimage), n.digest) {
		return nil
	}
	return f.Items(preimage)
}

func (f satisfier) multisig(n *node) (sat, dsat *witness) {
	var items [][]byte
	if n.fragment == multi {
		items = [][]byte{nil} // CHECKMULTISIG takes one item too many
	}
	missing, preferred := int(n.number), false
	for place := n.firstKey; place < n.endKey; place++ {
		var signature []byte
		if missing > 0 { // either kind fails with a signature too many
			signature = f.Signature(f.keys[place])
		}
		if signature != nil {
			missing--
		}
		if signature != nil || n.fragment == multiA {
			items = append(items, signature)
		}
		preferred = preferred || f.preferred[place]
	}
	if n.fragment == multiA {
		slices.Reverse(items) // the first key takes the top of the stack
	}
	if missing == 0 {
		sat = f.Items(items...)
		sat.signed, sat.preferred = true, preferred
	}
	return sat, f.Items(make([][]byte, itemCount.ofBasic(n))...)
}
