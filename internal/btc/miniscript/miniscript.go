// Package miniscript reads, checks and satisfies the scripts of BIP-379.
//
// [Parse] reads the text of a descriptor, where keys are only places that
// [Script.Encode] fills. [Decode] reads a script as a PSBT has it. Either gives a
// script that needs a signature, and whose witnesses a stranger cannot change.
package miniscript

import "github.com/btcsuite/btcd/txscript/v2"

// A Context is where a script runs.
type Context int

// The contexts.
const (
	WSH Context = iota
	Tapscript
)

func (c Context) keySize() int { return [...]int{WSH: 33, Tapscript: 32}[c] }

// signatureSize is the longest for ECDSA with a low S, and for Schnorr that with the default sighash type.
func (c Context) signatureSize() int { return [...]int{WSH: 72, Tapscript: 64}[c] }

// A Script is an expression of the right types. It never changes.
type Script struct {
	context Context
	root    *node
	// keys has an entry for each place of a key, which is nil in a parsed script.
	keys [][]byte
	// text is what a parsed script has before, between and after its keys.
	text   []string
	sorted bool
}

// Keys returns the keys of a decoded script. Where it has only a key's HASH160, that is the entry.
func (s *Script) Keys() [][]byte { return s.keys }

// Sorted reports whether the keys must be given to [Script.Encode] in ascending order.
func (s *Script) Sorted() bool { return s.sorted }

// A fragment is a row of BIP-379's tables. Its shorthands have none.
type fragment uint8

const (
	never fragment = iota
	always
	pkK
	pkH
	older
	after
	sha256Of
	hash256Of
	ripemd160Of
	hash160Of
	multi
	multiA
	andOr
	andV
	andB
	orB
	orC
	orD
	orI
	thresh
	wrapA
	wrapS
	wrapC
	wrapD
	wrapV
	wrapJ
	wrapN
)

var names = [...]string{
	"0", "1", "pk_k", "pk_h", "older", "after", "sha256", "hash256", "ripemd160", "hash160", "multi", "multi_a",
	"andor", "and_v", "and_b", "or_b", "or_c", "or_d", "or_i", "thresh", "a", "s", "c", "d", "v", "j", "n",
}

func (f fragment) String() string {
	if f >= wrapA {
		return names[f] + ":"
	}
	return names[f] + "()"
}

type node struct {
	fragment
	has   properties
	locks lockKinds
	// drops marks a v: that is written as DROP after a lock. That is not miniscript, but wallets write it.
	drops bool
	// number is a threshold, or the value of a lock.
	number uint32
	// The node's keys are the script's from firstKey to before endKey.
	firstKey, endKey int
	digest           []byte
	subs             []*node
}

func (n *node) keyCount() int { return n.endKey - n.firstKey }

// needed is how many subexpressions satisfy any node but andor().
func (n *node) needed() int {
	switch n.fragment {
	case thresh:
		return int(n.number)
	case orB, orC, orD, orI:
		return 1
	default:
		return len(n.subs)
	}
}

func (n *node) count(matches func(*node) bool) (count int) {
	if matches(n) {
		count++
	}
	for _, sub := range n.subs {
		count += sub.count(matches)
	}
	return count
}

// Length counts the opcodes and pushes of any script. The work of this package grows with it.
func Length(script []byte) (length int) {
	for tokens := txscript.MakeScriptTokenizer(0, script); tokens.Next(); {
		length++
	}
	return length
}
