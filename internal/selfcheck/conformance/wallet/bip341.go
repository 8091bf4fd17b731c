package wallet

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

type bip341Output struct {
	Given struct {
		InternalPubkey hexBytes
		ScriptTree     *scriptTree
	}
	Intermediary struct {
		LeafHashes []hexBytes
		MerkleRoot hexBytes
	}
	Expected struct {
		ScriptPubKey            hexBytes
		BIP350Address           string
		ScriptPathControlBlocks []hexBytes
	}
}

// A scriptTree is a leaf as an object, or two trees as a list.
type scriptTree btc.Tree

func (t *scriptTree) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		var halves []*scriptTree
		if err := json.Unmarshal(data, &halves); err != nil {
			return err
		}
		if len(halves) != 2 {
			return errors.New("a branch of a script tree must have two halves")
		}
		t.Left, t.Right = (*btc.Tree)(halves[0]), (*btc.Tree)(halves[1])
		return nil
	}
	var leaf struct {
		Script      hexBytes
		LeafVersion byte
	}
	err := json.Unmarshal(data, &leaf)
	t.Script, t.Version = leaf.Script, leaf.LeafVersion
	return err
}

func runBIP341(data []byte) ([]conformance.Case, error) {
	var file struct {
		ScriptPubKey    []bip341Output
		KeyPathSpending []bip341Transaction
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	var spends []bip341Spend
	for _, tx := range file.KeyPathSpending {
		for _, spend := range tx.InputSpending {
			spend.tx = &tx
			spends = append(spends, spend)
		}
	}
	return append(group("scriptPubKey", file.ScriptPubKey, 7, judgeOutput), group("keyPathSpending", spends, 7, judgeSpend)...), nil
}

func judgeOutput(v bip341Output) conformance.Case {
	const layout = "script %x, address %s, root %x, leaves %x, control blocks %x"
	expected := fmt.Sprintf(layout, v.Expected.ScriptPubKey, v.Expected.BIP350Address, v.Intermediary.MerkleRoot, v.Intermediary.LeafHashes, v.Expected.ScriptPathControlBlocks)
	return agrees("", expected, func() (string, error) {
		c, err := btc.Commit(v.Given.InternalPubkey, (*btc.Tree)(v.Given.ScriptTree))
		if err != nil {
			return "", err
		}
		out, err := outputOf(fmt.Sprintf("rawtr(%x)", c.OutputKey), 0, 0)
		if err != nil {
			return "", err
		}
		address, err := out.Address(descriptor.Mainnet)
		return fmt.Sprintf(layout, out.Script, address, c.MerkleRoot, c.LeafHashes, c.ControlBlocks), err
	})
}
