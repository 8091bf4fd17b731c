package bip373

import (
	"bytes"
	"errors"
	"slices"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

type input struct {
	*Transaction
	index  int
	fields *psbt.Map
	coin   *wire.TxOut
	// derivations are parsed once, since every aggregate and signer looks through them.
	derivations []psbt.Derivation
}

func (t *Transaction) input(index int) *input {
	fields := &t.Packet.Inputs[index]
	return &input{t, index, fields, t.spent.FetchPrevOutput(t.unsigned.TxIn[index].PreviousOutPoint), fields.Derivations(psbt.InTapBIP32Derivation)}
}

// outputKey needs a Taproot coin.
func (in *input) outputKey() []byte { return in.coin.PkScript[2:] }

// A candidate is an aggregate key, or a child of one, that may occur in an input.
type candidate struct {
	key       *musig2.Key
	aggregate musig2.PublicKey
	derived   bool
}

func (in *input) findSessions() error {
	claims := in.fields.Aggregates(psbt.InMuSig2Participants)
	if in.fields.IsFinal() || len(claims) == 0 {
		return nil
	}
	if !txscript.IsPayToTaproot(in.coin.PkScript) {
		return psbt.InMuSig2Participants.Errorf(in.index, "the coin is not a Taproot output")
	}
	candidates := map[[32]byte]candidate{}
	for _, claim := range claims {
		if err := in.addCandidates(claim, candidates); err != nil {
			return err
		}
	}
	if err := in.addKeyPath(candidates); err != nil {
		return err
	}
	return in.addScriptPaths(candidates)
}

func (in *input) addCandidates(claim psbt.Aggregate, candidates map[[32]byte]candidate) error {
	if err := in.spend(in.index, len(claim.Participants)); err != nil {
		return err
	}
	participants := make([]musig2.PublicKey, len(claim.Participants))
	for i, participant := range claim.Participants {
		participants[i] = musig2.PublicKey(participant)
	}
	root, err := musig2.AggregateKeys(participants)
	if err != nil {
		return psbt.InMuSig2Participants.Errorf(in.index, "%w", err)
	}
	aggregate := root.Plain()
	if !bytes.Equal(aggregate[:], claim.Key) {
		return psbt.InMuSig2Participants.Errorf(in.index, "the participants, in this order, do not add up to the key %x", claim.Key)
	}
	candidates[root.XOnly()] = candidate{root, aggregate, false}
	children, err := in.children(claim.Key, derive.MuSig2ChainCode())
	if err != nil {
		return err
	}
	for _, child := range children {
		key, err := root.TweakPlain(child.tweak)
		if err != nil {
			return psbt.InTapBIP32Derivation.Errorf(in.index, "%w", err)
		}
		candidates[key.XOnly()] = candidate{key, aggregate, key.Plain() != aggregate}
	}
	return nil
}

// A child is its parent plus tweak·G.
type child struct {
	key   musig2.PublicKey
	tweak [32]byte
}

// children derives the keys whose origin names parent.
func (in *input) children(parent []byte, chainCode [32]byte) (children []child, err error) {
	fingerprint := btc.Fingerprint(parent)
	for _, claim := range in.derivations {
		if err := in.spend(in.index, 1); err != nil {
			return nil, err
		}
		if claim.Fingerprint != fingerprint {
			continue
		}
		if err := in.spend(in.index, len(claim.Path)); err != nil {
			return nil, err
		}
		key, tweak, err := derive.Child(curve.Secp256k1, parent, chainCode, claim.Path)
		switch {
		case errors.Is(err, derive.ErrHardened):
			return nil, psbt.InTapBIP32Derivation.Errorf(in.index, "the path to %x has a hardened step, which a key that is derived in public cannot have", claim.Key)
		case err != nil:
			return nil, psbt.InTapBIP32Derivation.Errorf(in.index, "%w", err)
		case !bytes.Equal(key[1:], claim.Key):
			return nil, psbt.InTapBIP32Derivation.Errorf(in.index, "the path %s leads to another key than %x", derive.Path(claim.Path), claim.Key)
		}
		children = append(children, child{musig2.PublicKey(key), [32]byte(tweak.Bytes())})
	}
	return children, nil
}

func (in *input) addKeyPath(candidates map[[32]byte]candidate) (err error) {
	if c, untweaked := candidates[[32]byte(in.outputKey())]; untweaked {
		return in.addSession(c, nil)
	}
	if !in.fields.Has(psbt.InTapInternalKey) {
		return nil
	}
	c, found := candidates[[32]byte(in.fields.Value(psbt.InTapInternalKey))]
	if !found {
		return nil
	}
	if c.key, err = c.key.TweakTaproot(in.fields.Value(psbt.InTapMerkleRoot)); err != nil || c.key.XOnly() != [32]byte(in.outputKey()) {
		return psbt.InTapInternalKey.Errorf(in.index, "with %s, it does not give the key of the coin", psbt.InTapMerkleRoot)
	}
	return in.addSession(c, nil)
}

// addSession takes a nil script for the key path.
func (in *input) addSession(c candidate, script []byte) (err error) {
	hashType, _ := in.fields.Uint32(psbt.InSighashType)
	s := &Session{Input: in.index, Aggregate: c.aggregate, Key: c.key, Derived: c.derived, HashType: txscript.SigHashType(hashType), in: in}
	hashed := len(script)
	if s.HashType&^txscript.SigHashAnyOneCanPay == txscript.SigHashSingle && in.index < len(in.unsigned.TxOut) {
		hashed += len(in.unsigned.TxOut[in.index].PkScript)
	}
	if err := in.spend(in.index, hashed/bytesPerStep); err != nil {
		return err
	}
	if script == nil {
		s.Sighash, err = txscript.CalcTaprootSignatureHash(in.hashes, s.HashType, in.unsigned, in.index, in.spent)
	} else {
		leaf := txscript.NewBaseTapLeaf(script)
		hash := leaf.TapHash()
		s.LeafHash = hash[:]
		s.Sighash, err = txscript.CalcTapscriptSignaturehash(in.hashes, s.HashType, in.unsigned, in.index, in.spent, leaf)
	}
	if err != nil {
		return psbt.InSighashType.Errorf(in.index, "%w", err)
	}
	if !slices.ContainsFunc(in.Sessions, s.isSame) { // one script can be in a tree twice
		in.Sessions = append(in.Sessions, s)
	}
	return in.spend(in.index, len(c.key.Signers()))
}

// addScriptPaths adds a session for each candidate in each script that the coin commits to.
func (in *input) addScriptPaths(candidates map[[32]byte]candidate) error {
	written := map[string]candidate{} // pk() has the key, and pkh() its hash
	for key, c := range candidates {
		written[string(key[:])], written[string(address.Hash160(key[:]))] = c, c
	}
	for _, claim := range in.fields.Leaves() {
		if err := in.spend(in.index, 1); err != nil {
			return err
		}
		if !in.commitsTo(claim) {
			return psbt.InTapLeafScript.Errorf(in.index, "the coin does not commit to this script")
		}
		for _, key := range keysIn(claim) {
			if c, found := written[string(key)]; found {
				if err := in.addSession(c, claim.Script); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (in *input) commitsTo(leaf psbt.Leaf) bool {
	block, err := txscript.ParseControlBlock(leaf.ControlBlock)
	return err == nil && byte(block.LeafVersion) == leaf.Version && txscript.VerifyTaprootLeafCommitment(block, in.outputKey(), leaf.Script) == nil
}

// keysIn lists what could be a key or its hash. It finds none in a script that has
// no meaning yet, or whose sighash depends on how it runs.
func keysIn(leaf psbt.Leaf) (keys [][]byte) {
	tokens := txscript.MakeScriptTokenizer(0, leaf.Script)
	for tokens.Next() {
		if tokens.Opcode() == txscript.OP_CODESEPARATOR {
			return nil
		}
		if tokens.Opcode() == txscript.OP_DATA_32 || tokens.Opcode() == txscript.OP_DATA_20 {
			keys = append(keys, tokens.Data())
		}
	}
	if tokens.Err() != nil || leaf.Version != byte(txscript.BaseLeafVersion) {
		return nil
	}
	return keys
}
