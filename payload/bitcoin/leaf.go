package bitcoin

import (
	"cmp"
	"fmt"

	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc/miniscript"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
)

// A leaf is a script that is proved to be in an input's tree.
type leaf struct {
	psbt.Leaf
	lockingScript
	hash [32]byte
	root []byte
}

// leaves checks each control block against the script that is spent.
func (t *transaction) leaves(index int) (leaves []leaf, err error) {
	for i, claimed := range t.packet.Inputs[index].Leaves() {
		block, err := txscript.ParseControlBlock(claimed.ControlBlock)
		if err != nil || byte(block.LeafVersion) != claimed.Version ||
			txscript.VerifyTaprootLeafCommitment(block, t.coins[index].PkScript[2:], claimed.Script) != nil {
			return nil, psbt.InTapLeafScript.Errorf(index, "the control block of script %d does not lead to the output that is spent", i)
		}
		l := leaf{Leaf: claimed, hash: txscript.NewTapLeaf(block.LeafVersion, claimed.Script).TapHash(), root: block.RootHash(claimed.Script)}
		l.unreadable = fmt.Errorf("its leaf version 0x%02x has no meaning yet", claimed.Version)
		if block.LeafVersion == txscript.BaseLeafVersion {
			l.lockingScript = readScript(miniscript.Tapscript, claimed.Script, claimed.ControlBlock)
			if l.conditions == nil { // nobody signs such a leaf, but it can be finalised
				l.conditions = miniscript.DecodeLocks(claimed.Script, miniscript.Tapscript)
			}
		}
		leaves = append(leaves, l)
	}
	return leaves, nil
}

// leafSignings signs each leaf in which a child can help to spend under the transaction's locks.
func (s *spend) leafSignings(index int, leaves []leaf, children []child) (signings []signing, err error) {
	var obstacle error
	seen, candidates := map[[32]byte]bool{}, newCandidates(children, miniscript.Tapscript)
	for i := range leaves {
		l := &leaves[i]
		if seen[l.hash] {
			continue
		}
		seen[l.hash] = true
		if l.conditions == nil {
			if candidates.anyIn(l.Script) {
				obstacle = cmp.Or(obstacle, l.errUnreadable())
			}
			continue
		}
		signers, err := l.signers(candidates, s.lockCheck(index))
		obstacle = cmp.Or(err, obstacle)
		for _, c := range signers {
			signings = append(signings, signing{Job: payload.Job{Path: c.path}, Key: c.key, LeafHash: l.hash[:], leaf: l})
		}
	}
	if len(signings) == 0 && obstacle != nil {
		return nil, psbt.InTapLeafScript.Errorf(index, "%w", obstacle)
	}
	return signings, nil
}
