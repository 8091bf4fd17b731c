package descriptor

import (
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc"
)

// A Leaf is one script of a tree.
type Leaf struct {
	Script       []byte
	Hash         [32]byte
	Depth        int
	ControlBlock []byte
	// Threshold is the fewest signatures that spend by it. Keys are in the order
	// written, or for sortedmulti_a() in the script's.
	Threshold int
	Keys      []Key
	// Older is the least sequence of an input that spends by this leaf, and After the
	// least lock time of its transaction. Zero means that some way needs no such lock.
	Older, After uint32
}

// commit fills in the leaves and the root, and returns the x-only output key.
func (o *Output) commit(at position, t *tree) ([]byte, error) {
	var scripts *btc.Tree
	if t != nil {
		var err error
		if scripts, err = o.addLeaves(at, t, 0); err != nil {
			return nil, err
		}
	}
	c, err := btc.Commit(o.Key.PublicKey[1:], scripts)
	if err != nil {
		return nil, err
	}
	o.MerkleRoot = c.MerkleRoot
	for i := range o.Leaves {
		o.Leaves[i].Hash, o.Leaves[i].ControlBlock = c.LeafHashes[i], c.ControlBlocks[i]
	}
	return c.OutputKey, nil
}

func (o *Output) addLeaves(at position, t *tree, depth int) (*btc.Tree, error) {
	if t.leaf != nil {
		leaf := Leaf{Depth: depth, Threshold: t.leaf.signatures, Older: t.leaf.locks.Older, After: t.leaf.locks.After}
		var err error
		leaf.Script, leaf.Keys, err = at.script(t.leaf)
		o.Leaves = append(o.Leaves, leaf)
		return &btc.Tree{Version: byte(txscript.BaseLeafVersion), Script: leaf.Script}, err
	}
	left, err := o.addLeaves(at, t.left, depth+1)
	if err != nil {
		return nil, err
	}
	right, err := o.addLeaves(at, t.right, depth+1)
	return &btc.Tree{Left: left, Right: right}, err
}
