// Package descriptor reads and writes Bitcoin output descriptors (BIP-380), and
// derives their scripts and addresses. The code is unaudited.
//
// It knows wpkh(), wsh(), sh(wsh()), tr() and rawtr(), multipath keys (BIP-389) and
// musig() (BIP-390). The script of wsh() and each leaf of a tree is miniscript
// (BIP-379), or a sorted multisig. Private keys are refused.
//
// Start with [Parse] or [Default], then call [Descriptor.Derive].
package descriptor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
)

// MaxSize is the most bytes that a descriptor's text may have.
const MaxSize = 128 << 10

// SearchRange is how many indices of each branch a wallet is searched at, and so where its
// change may go. It is also what Bitcoin Core watches of a descriptor that came without a range.
const SearchRange = 1000

const (
	maxKeys     = 1000 // participants included
	maxDepth    = 128  // BIP-341
	maxBranches = 16
	maxSteps    = 32 // in an origin, and again after a key

	firstHardened = 1 << 31
	maxOlder      = 1<<16 - 1 // BIP-68
)

// A Type is a descriptor's outermost function.
type Type string

// The types of descriptors.
const (
	WPKH    Type = "wpkh"
	Taproot Type = "tr"
	WSH     Type = "wsh"
	// NestedWSH is sh(wsh()).
	NestedWSH Type = "sh"
	// RawTaproot has its key as the output key, without BIP-341's tweak.
	RawTaproot Type = "rawtr"
)

func (t Type) hasWitnessScript() bool { return t == WSH || t == NestedWSH }

// A Descriptor is a wallet's rule for making output scripts. It never changes.
type Descriptor struct {
	kind Type
	// One of key and script is set: script for wsh(), nested or not.
	key      *keyExpression
	script   *scriptExpression
	tree     *tree
	branches int
	ranged   bool
	testKeys bool
}

// A tree is a leaf, or two subtrees.
type tree struct {
	leaf        *scriptExpression
	left, right *tree
}

// Branches counts the alternatives of a multipath descriptor, and is 1 for any
// other. By convention branch 0 receives, and branch 1 is for change.
func (d *Descriptor) Branches() int { return d.branches }

// Ranged reports whether the descriptor has a wildcard, and so many indices.
func (d *Descriptor) Ranged() bool { return d.ranged }

// HasTestKeys reports whether any key is a tpub, which is not meant for mainnet.
func (d *Descriptor) HasTestKeys() bool { return d.testKeys }

// Default returns the wallet of a key, with receiving addresses under /0/* and
// change under /1/*. The network only selects between xpub and tpub.
func Default(key *payload.Key, network Network) (*Descriptor, error) {
	expression, err := KeyExpression(key, network)
	if err != nil {
		return nil, err
	}
	kind := Taproot
	if key.Algorithm == payload.ECDSA {
		kind = WPKH
	}
	d, err := Parse(fmt.Sprintf("%s(%s/<0;1>/*)", kind, expression))
	if err != nil {
		return nil, err
	}
	if first, err := d.Derive(0, 0); err != nil || len(first.Find(key)) == 0 {
		return nil, errors.New("the key is not BIP-328's key for its sorted participants")
	}
	return d, nil
}

// KeyExpression writes a key as descriptors take it: as an xpub or a tpub, or
// as musig() of its participants.
func KeyExpression(key *payload.Key, network Network) (string, error) {
	if key == nil || key.Algorithm != payload.BIP340 && key.Algorithm != payload.ECDSA {
		return "", errors.New("a Bitcoin key makes BIP-340 or ECDSA signatures on secp256k1")
	}
	if len(key.Participants) == 0 {
		return masterXPub(key.PublicKey, key.ChainCode, network)
	}
	// BIP-390 derives only from an aggregate of xpubs. Nothing is derived from the
	// participants themselves, so any fixed chain code serves.
	xpubs := make([]string, len(key.Participants))
	for i, participant := range key.Participants {
		var err error
		if xpubs[i], err = masterXPub(participant, derive.MuSig2ChainCode(), network); err != nil {
			return "", fmt.Errorf("participant %d: %w", i+1, err)
		}
	}
	return "musig(" + strings.Join(xpubs, ",") + ")", nil
}

// WithRecovery returns a tr() descriptor with one more leaf, by which spender
// alone can move a coin that has been confirmed for that many blocks. spender is
// a key expression, or multi_a() of some.
func (d *Descriptor) WithRecovery(spender string, blocks uint32) (*Descriptor, error) {
	if d.kind != Taproot {
		return nil, fmt.Errorf("only tr() has script leaves, and this wallet is %s()", d.kind)
	}
	if blocks < 1 || blocks > maxOlder {
		return nil, fmt.Errorf("the delay is %d blocks, and must be from 1 to %d", blocks, maxOlder)
	}
	leaf, err := parseRecovery(spender, blocks)
	if err != nil {
		return nil, fmt.Errorf("the recovery key: %w", err)
	}
	grown := *d
	if grown.tree = (&tree{leaf: leaf}); d.tree != nil {
		grown.tree = &tree{left: d.tree, right: grown.tree}
	}
	return Parse(grown.String())
}
