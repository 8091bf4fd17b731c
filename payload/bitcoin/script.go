package bitcoin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/miniscript"
	"github.com/tutti/tutti/internal/btc/psbt"
)

// A lockingScript is the script of a leaf or of wsh().
type lockingScript struct {
	// conditions is nil for a script that is not understood, and then unreadable says why.
	conditions *miniscript.Script
	unreadable error
	// tail ends each witness: the script, and for a leaf its control block.
	tail [][]byte
	// own lists the places of the keys that the owner signs with.
	own []int
}

func readScript(context miniscript.Context, tail ...[]byte) lockingScript {
	conditions, err := miniscript.Decode(tail[0], context)
	return lockingScript{conditions: conditions, unreadable: err, tail: tail}
}

func (l *lockingScript) errUnreadable() error {
	return fmt.Errorf("the key is in a script that cannot be signed for: %w", l.unreadable)
}

// candidates has each child under both forms that a script can have of it: its key, and that key's hash.
type candidates map[string]child

func newCandidates(children []child, context miniscript.Context) candidates {
	all := candidates{}
	for _, c := range slices.Backward(children) {
		key := c.key
		if context == miniscript.Tapscript {
			key = key[1:]
		}
		all[string(key)], all[string(address.Hash160(key))] = c, c
	}
	return all
}

func (all candidates) anyIn(script []byte) bool {
	for tokens := txscript.MakeScriptTokenizer(0, script); tokens.Next(); {
		if _, found := all[string(tokens.Data())]; found {
			return true
		}
	}
	return false
}

// signers returns the candidates whose signatures can help to spend, and what keeps one of the others from it.
func (l *lockingScript) signers(all candidates, locks miniscript.LockCheck) (signers []child, obstacle error) {
	obstacles, seen := l.conditions.Obstacles(locks), map[string]bool{}
	for place, key := range l.conditions.Keys() {
		c, found := all[string(key)]
		switch {
		case !found || seen[string(c.key)]:
		case obstacles[place] != nil:
			obstacle = cmp.Or(obstacle, obstacles[place])
		default:
			seen[string(c.key)], signers, l.own = true, append(signers, c), append(l.own, place)
		}
	}
	return signers, obstacle
}

// witnessSize is that of the smallest witness under the locks, by the owner's keys if it has any. It is 0 if there is none.
func (l *lockingScript) witnessSize(locks miniscript.LockCheck) int {
	if l.conditions == nil {
		return 0
	}
	if witness := l.complete(l.conditions.Estimate(locks, l.own)); witness != nil {
		return witness.SerializeSize()
	}
	return 0
}

func (l *lockingScript) complete(items [][]byte) wire.TxWitness {
	if items == nil {
		return nil
	}
	return slices.Concat(items, l.tail)
}

var preimageFields = map[string]psbt.Type{"sha256": psbt.InSHA256, "hash256": psbt.InHash256, "ripemd160": psbt.InRIPEMD160, "hash160": psbt.InHash160}

// assets has all that an input offers to any of its scripts, which is all but the signatures.
func (t *transaction) assets(index int) miniscript.Assets {
	m, byHash := &t.packet.Inputs[index], map[string][]byte{}
	fields, size := []psbt.Type{psbt.InPartialSig, psbt.InBIP32Derivation}, 33
	if txscript.IsPayToTaproot(t.coins[index].PkScript) {
		fields, size = []psbt.Type{psbt.InTapScriptSig, psbt.InTapBIP32Derivation}, 32
	}
	for _, field := range fields {
		for _, f := range m.All(field) {
			key := f.Key[:min(size, len(f.Key))] // a leaf's hash may follow
			byHash[string(address.Hash160(key))] = key
		}
	}
	return miniscript.Assets{
		Locks: t.lockCheck(index),
		Key:   func(hash []byte) []byte { return byHash[string(hash)] },
		Preimage: func(function string, digest []byte) []byte {
			preimage, _ := m.Get(preimageFields[function], digest)
			return preimage
		},
	}
}

// satisfy asks once for each key's signature, since that verifies it.
func (l *lockingScript) satisfy(assets miniscript.Assets, signature func(key []byte) []byte) wire.TxWitness {
	if l.conditions == nil {
		return nil
	}
	asked := map[string][]byte{}
	assets.Signature = func(key []byte) []byte {
		if _, done := asked[string(key)]; !done {
			asked[string(key)] = signature(key)
		}
		return asked[string(key)]
	}
	return l.complete(l.conditions.Satisfy(assets))
}

// errIncomplete is for an input whose scripts all lack something.
func errIncomplete(index int, scripts ...*lockingScript) error {
	if slices.ContainsFunc(scripts, func(l *lockingScript) bool { return l.conditions != nil && l.conditions.HasHashes() }) {
		return fmt.Errorf("input %d: %w, or the preimage of a hash in its script", index, psbt.ErrIncomplete)
	}
	return fmt.Errorf("input %d: %w", index, psbt.ErrIncomplete)
}

// scriptLength counts the opcodes and pushes of the scripts that an input gives.
func scriptLength(m *psbt.Map) int {
	length := miniscript.Length(m.Value(psbt.InWitnessScript))
	for _, l := range m.Leaves() {
		length += miniscript.Length(l.Script)
	}
	return length
}
