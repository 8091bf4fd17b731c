package bitcoin

import (
	"bytes"

	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/share/derive"
)

// Coins at a path that nobody would search are as good as lost, or held to ransom.
const (
	maxChangeBranch = 20
	maxChangeSteps  = 4
)

const doubtLostInWallet = "is the descriptor's, but at a path where no wallet would look"

type output struct {
	// change means that the output is proved to stay with the key, at path.
	change bool
	path   derive.Path
	// inDescriptor is for change that others may have keys for too.
	inDescriptor bool
	// at takes the place of path for change that is proved without a key.
	at *located
	// doubt says why an output that involves the key is not change.
	doubt string
	// claimed means that the output would be change if the signer knew the descriptor.
	claimed bool
}

// A source says which wallets hold every coin that the key signs for. Change must return to one
// of them: its owner watches no other. One coin is not enough, since anyone can plant one.
type source struct {
	// descriptor is the requester's word, and could have a leaf of the requester's.
	// It gives away nothing new only if everything that is signed for already obeys it.
	descriptor    bool
	defaultWallet bool
	// script is set if all the coins are at one address.
	script []byte
}

func (s *spend) readSource() source {
	if len(s.signings) == 0 {
		return source{defaultWallet: true}
	}
	from := source{descriptor: true, defaultWallet: true, script: s.coins[s.signings[0].Input].PkScript}
	for _, signing := range s.signings {
		hasScripts := signing.leaf != nil || signing.script != nil || len(signing.MerkleRoot) > 0
		from.descriptor = from.descriptor && s.inputs[signing.Input].inWallet
		from.defaultWallet = from.defaultWallet && !hasScripts && isOnDefaultBranch(signing.Path)
		if !bytes.Equal(from.script, s.coins[signing.Input].PkScript) {
			from.script = nil
		}
	}
	// The default wallet needs no descriptor, and one that differs could only lead change out of it.
	from.descriptor = from.descriptor && !from.defaultWallet
	return from
}

// doubtAbout is for an output that a child of the key spends alone. It is empty for change.
func (from source) doubtAbout(path derive.Path, script []byte) string {
	switch {
	case bytes.Equal(script, from.script):
	case !isOnDefaultBranch(path) || path[1] >= descriptor.SearchRange:
		return "is this key's at " + originText(path) + ", where no wallet would look"
	case !from.defaultWallet:
		return "is this key's at " + originText(path) + ", which is in another wallet than the coins that are spent"
	}
	return ""
}

func (s *spend) readOutputs() (err error) {
	s.outputs = make([]output, len(s.tx.TxOut))
	if s.owner == nil {
		return nil
	}
	from, bound := s.readSource(), s.allSignings(bindsOutputs)
	for i := range s.outputs {
		out := &s.outputs[i]
		if *out, err = s.readOutput(i, from); err != nil {
			return err
		}
		if (out.change || out.claimed) && !bound {
			*out = output{doubt: "is this key's, but the sighash type lets others replace outputs"}
		}
	}
	return nil
}

func (s *spend) readOutput(index int, from source) (out output, err error) {
	m, script := &s.packet.Outputs[index], s.tx.TxOut[index].PkScript
	children, err := s.owner.claimed(m, outputSide, index, script)
	if err != nil {
		return out, err
	}
	if children = append(children, s.owner.searchChange(m, script)...); len(children) > 0 {
		out.doubt = "names this key, but its script is not the key's alone, and no descriptor of all the key's inputs derives it"
		if s.wallet == nil {
			out.doubt += "; if it is a shared wallet's change, the request needs that wallet's descriptor"
		}
	}
	for _, c := range append(children, s.owner.named) {
		if !bytes.Equal(s.owner.plainScript(c), script) {
			continue
		}
		if out.doubt = from.doubtAbout(c.path, script); out.doubt == "" {
			return output{change: true, path: c.path}, nil
		}
	}
	if s.wallet == nil {
		return out, nil
	}
	at, err := s.wallet.locate(script, outputSide.hints(m))
	if err != nil {
		return out, err
	}
	if children, err = s.owner.childrenIn(at); err != nil || len(children) == 0 {
		return out, err
	}
	if !s.wallet.willFind(at) {
		return output{doubt: doubtLostInWallet}, nil
	}
	change := output{change: true, path: children[0].path}
	out.doubt = "is the descriptor's, but not all of the key's inputs are, so it may have scripts that they have not"
	if bytes.Equal(s.owner.plainScript(children[0]), script) {
		out.doubt = from.doubtAbout(children[0].path, script)
	}
	switch {
	case out.doubt == "":
		return change, nil
	case from.descriptor:
		change.inDescriptor = true
		return s.wallet.vouchFor(change), nil
	}
	return out, nil
}

// vouchFor is for change that rests on the descriptor alone.
func (w *wallet) vouchFor(change output) output {
	if w.known {
		return change
	}
	return output{claimed: true, doubt: "is what the requester calls change of the wallet with the ID " + w.ID() + ", which this signer does not know"}
}

// willFind looks at every key, since the key path needs them all to rebuild the tree.
func (w *wallet) willFind(at *located) bool {
	for _, key := range keysOf(at.Output) {
		if len(key.Path) > maxChangeSteps {
			return false
		}
		for i, step := range key.Path {
			if step >= maxChangeBranch && (i < len(key.Path)-1 || step != at.index) {
				return false
			}
		}
	}
	return at.index < w.reach()
}

func isOnDefaultBranch(path derive.Path) bool { return len(path) == 2 && path[0] <= 1 }
