package descriptor

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc"
)

// An Output is a descriptor at one branch and index: a script, and what it takes to spend from it.
type Output struct {
	Type   Type
	Script []byte
	// Key is the key of wpkh(), the internal key of tr(), or the output key of rawtr().
	// It is zero for wsh(), which has WitnessScript and its Keys instead.
	Key           Key
	WitnessScript []byte
	Keys          []Key
	// RedeemScript is the witness program that sh(wsh()) hashes.
	RedeemScript []byte
	// MerkleRoot is empty where there is no script tree.
	MerkleRoot []byte
	// Leaves are in the order written, which is the depth-first order of BIP-371.
	Leaves []Leaf
}

// Derive returns the output at a branch of <;> and an index of the wildcard.
// Where the descriptor has no such choice, the argument must be 0.
func (d *Descriptor) Derive(branch int, index uint32) (*Output, error) {
	switch {
	case branch != 0 && d.branches == 1:
		return nil, fmt.Errorf("the descriptor has no <;>, and so no branch %d", branch)
	case branch < 0 || branch >= d.branches:
		return nil, fmt.Errorf("the descriptor has the branches 0 to %d, and no branch %d", d.branches-1, branch)
	case index != 0 && !d.ranged:
		return nil, fmt.Errorf("the descriptor has no /*, and so no index %d", index)
	case index >= firstHardened:
		return nil, fmt.Errorf("the index %d is above the last, %d", index, firstHardened-1)
	}
	at := position{branch, index}
	if d.kind.hasWitnessScript() {
		return at.scriptHash(d)
	}
	key, err := at.key(d.key)
	if err != nil {
		return nil, err
	}
	out := &Output{Type: d.kind, Key: key}
	version, program := byte(txscript.OP_1), key.PublicKey[1:]
	switch d.kind {
	case WPKH:
		version, program = txscript.OP_0, address.Hash160(key.PublicKey)
	case Taproot:
		if program, err = out.commit(at, d.tree); err != nil {
			return nil, err
		}
	default:
	}
	out.Script, err = txscript.NewScriptBuilder().AddOp(version).AddData(program).Script()
	return out, err
}

func (at position) scriptHash(d *Descriptor) (*Output, error) {
	script, keys, err := at.script(d.script)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(script)
	out := &Output{Type: d.kind, WitnessScript: script, Keys: keys, Script: append([]byte{txscript.OP_0, txscript.OP_DATA_32}, hash[:]...)}
	if d.kind == NestedWSH {
		out.RedeemScript = out.Script
		out.Script, err = txscript.NewScriptBuilder().AddOp(txscript.OP_HASH160).AddData(address.Hash160(out.RedeemScript)).AddOp(txscript.OP_EQUAL).Script()
	}
	return out, err
}

// Address returns the output's address on a network.
func (o *Output) Address(network Network) (string, error) {
	params, err := btc.Params(network)
	if err != nil {
		return "", err
	}
	_, addresses, _, err := txscript.ExtractPkScriptAddrs(o.Script, params)
	if err != nil || len(addresses) != 1 {
		return "", errors.New("the script has no address")
	}
	return addresses[0].EncodeAddress(), nil
}

// A Network is a Bitcoin chain.
type Network string

// The networks. Testnet stands for versions 3 and 4, whose addresses are alike.
const (
	Mainnet Network = "mainnet"
	Testnet Network = "testnet"
	Signet  Network = "signet"
	Regtest Network = "regtest"
)

// ParseNetwork reads a network's name in either letter case.
func ParseNetwork(name string) (Network, error) {
	network := Network(strings.ToLower(strings.TrimSpace(name)))
	_, err := btc.Params(network)
	return network, err
}
