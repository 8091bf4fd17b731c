package bitcoin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/signature/ecdsa"
)

// A signing is a job with its place in the PSBT.
type signing struct {
	payload.Job
	Input int
	// Key is the compressed key at the job's path, before any Taproot tweak.
	Key []byte
	// LeafHash is nil unless the signature is for a script path.
	LeafHash []byte
	HashType txscript.SigHashType

	leaf *leaf
	// script is nil unless the input is wsh().
	script *witnessScript
}

type input struct {
	// signings is empty for an input that the key does not sign.
	signings []signing
	// inWallet means that the request's descriptor derives its script.
	inWallet bool
	// joint means that it was named to [spend.SignJointly].
	joint bool
}

func (s *spend) readInputs() error {
	s.inputs = make([]input, len(s.coins))
	if s.owner == nil {
		return nil
	}
	if len(s.tx.TxOut) == 0 {
		return errors.New("the transaction has no outputs")
	}
	for i := range s.inputs {
		read := s.readInput
		if s.packet.Inputs[i].IsFinal() {
			read = s.checkFinal
		}
		if err := read(i); err != nil {
			return err
		}
		s.signings = append(s.signings, s.inputs[i].signings...)
	}
	return nil
}

func (s *spend) readInput(index int) error {
	m, script, in := &s.packet.Inputs[index], s.coins[index].PkScript, &s.inputs[index]
	children, err := s.owner.claimed(m, inputSide, index, script)
	if err != nil {
		return err
	}
	if s.wallet != nil {
		at, err := s.wallet.locate(script, inputSide.hints(m))
		if err != nil {
			return err
		}
		found, err := s.owner.childrenIn(at)
		if err != nil {
			return err
		}
		if in.inWallet = len(found) > 0; in.inWallet {
			updateInput(m, at.Output)
		}
		children = append(children, found...)
	}
	if len(children) == 0 {
		children = s.owner.searchCoin(m, script)
	}
	claimed := len(children) > 0 || s.owner.isListedAggregate(m)
	children = append(children, s.owner.named)
	switch {
	case s.owner.isTaproot() && txscript.IsPayToTaproot(script):
		in.signings, err = s.taprootSignings(index, children, claimed)
	case !s.owner.isTaproot() && !txscript.IsPayToWitnessPubKeyHash(script):
		in.signings, err = s.scriptHashSignings(index, children, claimed)
	case !s.owner.isTaproot():
		in.signings, err = s.keyHashSignings(index, children)
	}
	if err != nil {
		return err
	}
	if claimed && len(in.signings) == 0 {
		return s.explainUnsigned(index, children)
	}
	return s.complete(index)
}

// explainUnsigned is for an input that names the key, which yet cannot sign for it.
func (s *spend) explainUnsigned(index int, children []child) error {
	m, spent, field := &s.packet.Inputs[index], s.coins[index], s.owner.derivationField(inputSide)
	has := func(xOnly []byte) bool {
		return slices.ContainsFunc(children, func(c child) bool { return bytes.Equal(c.key[1:], xOnly) })
	}
	switch {
	case !spent.known && s.owner.isTaproot():
		return psbt.InWitnessUTXO.Errorf(index, "it is missing, so the amount and script of this key's coin are unknown")
	case !spent.known:
		return errNoPrevious(index)
	case !s.owner.isTaproot():
		return field.Errorf(index, "the script that is spent is neither wpkh() of the key at its path, nor wsh() of a script that has it")
	case txscript.IsPayToTaproot(spent.PkScript) && has(spent.PkScript[2:]):
		return psbt.InWitnessUTXO.Errorf(index, "its output key lacks BIP-341's tweak, and a group signs for no such key")
	case has(m.Value(psbt.InTapInternalKey)):
		return psbt.InTapMerkleRoot.Errorf(index, "it is missing or wrong, or the coin is another key's: with the internal key it does not make the script that is spent")
	}
	return field.Errorf(index, "the input names this key, but no unhardened path leads to a key of the script that is spent, or of a leaf that is given")
}

func errNoPrevious(index int) error {
	return psbt.InNonWitnessUTXO.Errorf(index, "it is missing; a wpkh() or wsh() input needs its whole previous transaction, or the fee could be a lie")
}

func (s *spend) keyHashSignings(index int, children []child) ([]signing, error) {
	for _, c := range children {
		if !bytes.Equal(s.owner.plainScript(c), s.coins[index].PkScript) {
			continue
		}
		return []signing{{Job: payload.Job{Path: c.path, Hash: ecdsa.DoubleSHA256}, Key: c.key}}, nil
	}
	return nil, nil
}

// taprootSignings takes the key path if it can, and otherwise every leaf that the transaction unlocks.
func (s *spend) taprootSignings(index int, children []child, claimed bool) (signings []signing, err error) {
	m := &s.packet.Inputs[index]
	for _, l := range m.Leaves() { // each child is sought in each script
		if err := s.owner.work.spend(1 + len(children)*(1+len(l.Script)>>12)); err != nil {
			return nil, psbt.InTapLeafScript.Errorf(index, "%w", err)
		}
	}
	leaves, err := s.leaves(index)
	if err != nil && claimed {
		return nil, err
	}
	root := m.Value(psbt.InTapMerkleRoot)
	if root == nil && len(leaves) > 0 {
		root = leaves[0].root
	}
	for _, c := range children {
		if bytes.Equal(taprootScript(c.key[1:], root), s.coins[index].PkScript) {
			return []signing{{Job: payload.Job{Path: c.path, Taproot: true, MerkleRoot: root}, Key: c.key}}, nil
		}
	}
	return s.leafSignings(index, leaves, children)
}

// complete gives an input's signings their messages.
func (s *spend) complete(index int) (err error) {
	for i := range s.inputs[index].signings {
		signing := &s.inputs[index].signings[i]
		signing.Input = index
		if signing.HashType, err = s.hashType(index); err != nil {
			return err
		}
		if !s.owner.isTaproot() {
			signing.Message = s.segWitMessage(index, signing.HashType, signing.script)
		} else if signing.Message, err = s.taprootSighash(index, signing.HashType, signing.leaf); err != nil {
			return err
		}
	}
	return nil
}

// pathsText names the children that sign one input, since a script can have several.
func pathsText(signings []signing) string {
	const most = 4
	paths := make([]derive.Path, len(signings))
	for i, signing := range signings {
		paths[i] = signing.Path
	}
	slices.SortFunc(paths, slices.Compare)
	paths = slices.CompactFunc(paths, slices.Equal)
	var texts []string
	for _, path := range paths[:min(most, len(paths))] {
		texts = append(texts, originText(path))
	}
	if len(paths) > most {
		texts = append(texts, fmt.Sprintf("%d more", len(paths)-most))
	}
	return strings.Join(texts, " and ")
}

func (s *spend) allSignings(holds func(hashType) bool) bool {
	return !slices.ContainsFunc(s.signings, func(signing signing) bool { return !holds(signing.HashType) })
}
