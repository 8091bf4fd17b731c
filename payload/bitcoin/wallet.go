package bitcoin

import (
	"bytes"
	"errors"
	"slices"

	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc/miniscript"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// A wallet finds scripts in a descriptor.
type wallet struct {
	*descriptor.Descriptor
	// known means that the signer has this descriptor too. Another one can derive the same
	// inputs, and yet give the keys other paths for change, where the signer never looks.
	known  bool
	sample *descriptor.Output
	// cost is that of deriving one index of all branches.
	cost     int
	work     *budget
	derived  map[uint32]bool
	byScript map[string]*located
	// scan is how many indices are searched for a script that comes without a path.
	scanned, scan uint32
}

type located struct {
	*descriptor.Output
	branch int
	index  uint32
	// places are the owner's, once searched, which takes as long as deriving the output.
	places   []descriptor.Place
	searched bool
}

func newWallet(d *descriptor.Descriptor, network descriptor.Network, work *budget) (w *wallet, err error) {
	if network == descriptor.Mainnet && d.HasTestKeys() {
		return nil, errors.New("the descriptor has a tpub, which is not for mainnet; name its network")
	}
	w = &wallet{Descriptor: d, work: work, derived: map[uint32]bool{}, byScript: map[string]*located{}}
	if w.sample, err = d.Derive(0, 0); err != nil {
		return nil, err
	}
	for _, key := range keysOf(w.sample) {
		w.cost += (1 + len(key.Path)) * d.Branches()
	}
	w.cost += bulk(w.sample) * d.Branches()
	w.scan = w.indicesWithin(maxDerivations / 4)
	return w, nil
}

// recognize takes the IDs that the signer knows. w is nil without a descriptor.
func (w *wallet) recognize(ids []string) {
	if w != nil {
		w.known = slices.Contains(ids, w.ID())
	}
}

func (w *wallet) indicesWithin(derivations int) uint32 {
	if !w.Ranged() {
		return 1
	}
	return uint32(max(1, min(descriptor.SearchRange, derivations/w.cost)))
}

// reach is how many indices [FindCoins] searches. It is the whole of [descriptor.SearchRange]
// for any key's default wallet, and less only for a descriptor with more keys than that can have.
func (w *wallet) reach() uint32 { return w.indicesWithin(maxDerivations) }

// keysOf lists every key of an output, with the participants of its aggregates.
func keysOf(out *descriptor.Output) []descriptor.Key {
	keys := slices.Clone(out.Keys)
	if out.Key.PublicKey != nil {
		keys = append(keys, out.Key)
	}
	for _, leaf := range out.Leaves {
		keys = append(keys, leaf.Keys...)
	}
	for _, key := range keys {
		keys = append(keys, key.Participants...)
	}
	return keys
}

// bulk counts as steps of derivation what an output's scripts have beyond the few opcodes around each key.
func bulk(out *descriptor.Output) int {
	const opcodesPerKey, opcodesPerStep = 8, 4
	length := miniscript.Length(out.WitnessScript) - opcodesPerKey*len(out.Keys)
	for _, leaf := range out.Leaves {
		length += miniscript.Length(leaf.Script) - opcodesPerKey*len(leaf.Keys)
	}
	return max(0, length) / opcodesPerStep
}

// locate returns nil if it does not find the script. It tries the last step of
// each hint as the index, and then the first indices.
func (w *wallet) locate(script []byte, hints []psbt.Derivation) (*located, error) {
	if len(script) != len(w.sample.Script) || script[0] != w.sample.Script[0] {
		return nil, nil
	}
	for _, hint := range hints {
		if last := len(hint.Path) - 1; w.Ranged() && w.byScript[string(script)] == nil && last >= 0 && hint.Path[last] < firstHardened {
			if err := w.derive(hint.Path[last]); err != nil {
				return nil, err
			}
		}
	}
	for ; w.byScript[string(script)] == nil && w.scanned < w.scan; w.scanned++ {
		if err := w.derive(w.scanned); err != nil {
			return nil, err
		}
	}
	return w.byScript[string(script)], nil
}

func (w *wallet) derive(index uint32) error {
	if w.derived[index] {
		return nil
	}
	if err := w.work.spend(w.cost); err != nil {
		return err
	}
	for branch := range w.Branches() {
		out, err := w.Derive(branch, index)
		if err != nil {
			return err
		}
		w.byScript[string(out.Script)] = &located{Output: out, branch: branch, index: index}
	}
	w.derived[index] = true
	return nil
}

func (s side) hints(m *psbt.Map) []psbt.Derivation {
	return append(m.Derivations(s.derivation), m.Derivations(s.tapDerivation)...)
}

// update writes what a signer needs to know about a script, as BIP-174's updater does.
func (s side) update(m *psbt.Map, out *descriptor.Output) {
	if !txscript.IsPayToTaproot(out.Script) {
		for _, key := range keysOf(out) {
			m.SetDerivation(s.derivation, psbt.Derivation{Key: key.PublicKey, Fingerprint: key.Fingerprint, Path: key.Origin})
		}
		if out.WitnessScript != nil {
			m.Set(s.witnessScript, nil, out.WitnessScript)
		}
		if out.RedeemScript != nil {
			m.Set(s.redeemScript, nil, out.RedeemScript)
		}
		return
	}
	if out.Type == descriptor.Taproot {
		m.Set(s.internalKey, nil, out.Key.PublicKey[1:])
	}
	leavesOf := map[string][][32]byte{}
	for _, leaf := range out.Leaves {
		for _, key := range keysOf(&descriptor.Output{Leaves: []descriptor.Leaf{leaf}}) {
			if id := string(key.PublicKey[1:]); !slices.Contains(leavesOf[id], leaf.Hash) {
				leavesOf[id] = append(leavesOf[id], leaf.Hash)
			}
		}
	}
	for _, key := range keysOf(out) {
		xOnly := key.PublicKey[1:]
		m.SetDerivation(s.tapDerivation, psbt.Derivation{Key: xOnly, LeafHashes: leavesOf[string(xOnly)], Fingerprint: key.Fingerprint, Path: key.Origin})
		if len(key.Participants) > 0 {
			aggregate := psbt.Aggregate{Key: key.Base}
			for _, participant := range key.Participants {
				aggregate.Participants = append(aggregate.Participants, participant.PublicKey)
			}
			m.SetAggregate(s.participants, aggregate)
		}
	}
}

func updateInput(m *psbt.Map, out *descriptor.Output) {
	inputSide.update(m, out)
	for _, leaf := range out.Leaves {
		m.SetLeaf(psbt.Leaf{ControlBlock: leaf.ControlBlock, Script: leaf.Script, Version: byte(txscript.BaseLeafVersion)})
	}
	if len(out.MerkleRoot) > 0 {
		m.Set(psbt.InTapMerkleRoot, nil, out.MerkleRoot)
	}
}

func updateOutput(m *psbt.Map, out *descriptor.Output) {
	outputSide.update(m, out)
	var tree []byte
	for _, leaf := range out.Leaves {
		tree = psbt.AppendTreeLeaf(tree, byte(leaf.Depth), byte(txscript.BaseLeafVersion), leaf.Script)
	}
	if tree != nil {
		m.Set(psbt.OutTapTree, nil, tree)
	}
}

// childrenIn lists the owner's children that can sign for an output of a descriptor.
func (o *owner) childrenIn(at *located) (children []child, err error) {
	if at == nil {
		return nil, nil
	}
	if err := o.work.spend(len(keysOf(at.Output)) + bulk(at.Output)); err != nil {
		return nil, err
	}
	if !at.searched {
		at.places, at.searched = at.Find(o.Key), true
	}
	for _, place := range at.places {
		if place.Participant {
			continue
		}
		c, err := o.child(place.Path)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(c.key[1:], place.Key.PublicKey[1:]) {
			children = append(children, c)
		}
	}
	return children, nil
}
