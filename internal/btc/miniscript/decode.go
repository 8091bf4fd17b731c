package miniscript

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/btcsuite/btcd/txscript/v2"
)

var errNotMiniscript = errors.New("it is not miniscript")

type token struct {
	opcode byte
	data   []byte
}

// A decoder reads from the end, since a fragment is known by its last opcode.
type decoder struct {
	builder
	tokens []token
}

// Decode reads a script that may already hold coins. So it takes one that repeats a
// key, or of which some ways mix kinds of locks or exceed a limit: the others still work.
func Decode(script []byte, c Context) (*Script, error) {
	d := decode(script, c)
	if d.err != nil {
		return nil, d.err
	}
	if err := d.checkWhole(); err != nil {
		return nil, err
	}
	return new(d.Script), nil
}

// DecodeLocks reads a script of locks alone, which anyone can satisfy once they are met. It returns nil for any other.
func DecodeLocks(script []byte, c Context) *Script {
	d := decode(script, c)
	if d.err != nil || !d.root.has.all(base) || d.root.count(func(n *node) bool { return !n.isLock() && n.fragment != andV && n.fragment != wrapV }) > 0 {
		return nil
	}
	return new(d.Script)
}

func decode(script []byte, c Context) *decoder {
	d := &decoder{builder: builder{Script: Script{context: c}, err: checkSize(len(script), c)}}
	for tokens := txscript.MakeScriptTokenizer(0, script); d.err == nil && tokens.Next(); {
		switch opcode := tokens.Opcode(); opcode {
		case txscript.OP_EQUALVERIFY, txscript.OP_NUMEQUALVERIFY, txscript.OP_CHECKSIGVERIFY, txscript.OP_CHECKMULTISIGVERIFY:
			d.tokens = append(d.tokens, token{opcode: opcode - 1}, token{opcode: txscript.OP_VERIFY})
		default:
			d.tokens = append(d.tokens, token{opcode, tokens.Data()})
		}
	}
	// Writing it again refuses whatever was left over or misread, and every other spelling.
	if d.root = d.sequence(0); d.err == nil && !bytes.Equal(d.Encode(d.keys), script) {
		d.fail(errNotMiniscript)
	}
	return d
}

// peek returns the token so many from the end, or an invalid one.
func (d *decoder) peek(back int) token {
	if d.err != nil || back >= len(d.tokens) {
		return token{opcode: txscript.OP_INVALIDOPCODE}
	}
	return d.tokens[len(d.tokens)-1-back]
}

func (d *decoder) next() token {
	t := d.peek(0)
	d.tokens = d.tokens[:max(0, len(d.tokens)-1)]
	return t
}

// takes consumes these opcodes if what is left ends with them.
func (d *decoder) takes(opcodes ...byte) bool {
	for i, opcode := range opcodes {
		if d.peek(len(opcodes)-1-i).opcode != opcode {
			return false
		}
	}
	d.tokens = d.tokens[:len(d.tokens)-len(opcodes)]
	return true
}

func (d *decoder) expect(opcodes ...byte) {
	if !d.takes(opcodes...) {
		d.fail(errNotMiniscript)
	}
}

func (d *decoder) number() uint32 {
	t := d.next()
	if txscript.IsSmallInt(t.opcode) {
		return uint32(txscript.AsSmallInt(t.opcode))
	}
	n, err := txscript.MakeScriptNum(t.data, true, 5)
	if err != nil || n < 1 || n > math.MaxUint32 {
		d.fail(errNotMiniscript)
	}
	return uint32(n)
}

func (d *decoder) data(size int) []byte {
	t := d.next()
	if len(t.data) != size {
		d.fail(errNotMiniscript)
	}
	return t.data
}

// withKeys takes the keys as they were read, the last first.
func (d *decoder) withKeys(f fragment, threshold uint32, keys ...[]byte) *node {
	slices.Reverse(keys)
	d.keys = append(d.keys, keys...)
	return d.add(&node{fragment: f, number: threshold, firstKey: len(d.keys) - len(keys), endKey: len(d.keys)})
}

// sequence reads expressions that and_v() joins, back to what opens their block.
func (d *decoder) sequence(depth int) *node {
	openers := []byte{txscript.OP_IF, txscript.OP_NOTIF, txscript.OP_ELSE, txscript.OP_TOALTSTACK, txscript.OP_SWAP, txscript.OP_INVALIDOPCODE}
	parts := []*node{d.single(depth)}
	for !slices.Contains(openers, d.peek(0).opcode) {
		parts = append(parts, d.single(depth))
	}
	return d.chain(parts)
}

// chain takes the last part first. It halves them, so that a long sequence is not deep.
func (d *decoder) chain(parts []*node) *node {
	if half := len(parts) / 2; half > 0 {
		return d.join(andV, d.chain(parts[half:]), d.chain(parts[:half]))
	}
	return parts[0]
}

func (d *decoder) single(depth int) *node {
	// The text of pk() and pkh() hides a level.
	if depth++; depth > maxDepth+1 {
		return d.fail(errTooDeep)
	}
	switch t := d.next(); t.opcode {
	case txscript.OP_0:
		return d.join(never)
	case txscript.OP_1:
		return d.join(always)
	case byte(d.context.keySize()):
		return d.withKeys(pkK, 0, t.data)
	case txscript.OP_CHECKSEQUENCEVERIFY:
		return d.add(&node{fragment: older, number: d.number()})
	case txscript.OP_CHECKLOCKTIMEVERIFY:
		return d.add(&node{fragment: after, number: d.number()})
	case txscript.OP_CHECKSIG:
		return d.join(wrapC, d.single(depth))
	case txscript.OP_0NOTEQUAL:
		return d.join(wrapN, d.single(depth))
	case txscript.OP_VERIFY:
		hash := d.peek(1).data
		if d.takes(txscript.OP_DUP, txscript.OP_HASH160, txscript.OP_DATA_20, txscript.OP_EQUAL) {
			return d.withKeys(pkH, 0, hash)
		}
		return d.join(wrapV, d.single(depth))
	case txscript.OP_DROP:
		if lock := d.single(depth); lock.fragment == older || lock.fragment == after {
			return d.add(&node{fragment: wrapV, drops: true, subs: []*node{lock}})
		}
	case txscript.OP_BOOLAND:
		second := d.wrapped(depth)
		return d.join(andB, d.single(depth), second)
	case txscript.OP_BOOLOR:
		second := d.wrapped(depth)
		return d.join(orB, d.single(depth), second)
	case txscript.OP_EQUAL:
		return d.equality(depth)
	case txscript.OP_ENDIF:
		return d.branches(depth)
	case txscript.OP_CHECKMULTISIG:
		var keys [][]byte
		for count := d.number(); count > 0 && d.err == nil; count-- {
			keys = append(keys, d.data(d.context.keySize()))
		}
		return d.withKeys(multi, d.number(), keys...)
	case txscript.OP_NUMEQUAL:
		var keys [][]byte
		threshold := d.number()
		for d.takes(txscript.OP_CHECKSIGADD) {
			keys = append(keys, d.data(d.context.keySize()))
		}
		d.expect(txscript.OP_CHECKSIG)
		return d.withKeys(multiA, threshold, append(keys, d.data(d.context.keySize()))...)
	}
	return d.fail(errNotMiniscript)
}

func (d *decoder) wrapped(depth int) *node {
	f, opener := wrapS, byte(txscript.OP_SWAP)
	if d.takes(txscript.OP_FROMALTSTACK) {
		f, opener = wrapA, txscript.OP_TOALTSTACK
	}
	inner := d.sequence(depth)
	d.expect(opener)
	return d.join(f, inner)
}

// equality reads a hash or thresh().
func (d *decoder) equality(depth int) *node {
	for f := sha256Of; f <= hash160Of; f++ {
		digest := d.peek(0).data
		if d.takes(txscript.OP_SIZE, txscript.OP_DATA_1, txscript.OP_EQUAL, txscript.OP_VERIFY, hashes[f].opcode, byte(hashes[f].size)) {
			return d.add(&node{fragment: f, digest: digest})
		}
	}
	n := &node{fragment: thresh, number: d.number()}
	for d.takes(txscript.OP_ADD) {
		n.subs = append(n.subs, d.wrapped(depth))
	}
	n.subs = append(n.subs, d.single(depth))
	slices.Reverse(n.subs)
	return d.add(n)
}

// branches reads whatever ends with ENDIF.
func (d *decoder) branches(depth int) *node {
	last := d.sequence(depth)
	switch {
	case d.takes(txscript.OP_DUP, txscript.OP_IF):
		return d.join(wrapD, last)
	case d.takes(txscript.OP_SIZE, txscript.OP_0NOTEQUAL, txscript.OP_IF):
		return d.join(wrapJ, last)
	case d.takes(txscript.OP_IFDUP, txscript.OP_NOTIF):
		return d.join(orD, d.single(depth), last)
	case d.takes(txscript.OP_NOTIF):
		return d.join(orC, d.single(depth), last)
	}
	d.expect(txscript.OP_ELSE)
	first := d.sequence(depth)
	if d.takes(txscript.OP_IF) {
		return d.join(orI, first, last)
	}
	d.expect(txscript.OP_NOTIF)
	return d.join(andOr, d.single(depth), last, first)
}
