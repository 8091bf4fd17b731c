package miniscript

import (
	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/txscript/v2"
)

// verifying has the opcodes that have a form which also verifies.
var verifying = map[byte]byte{
	txscript.OP_EQUAL: txscript.OP_EQUALVERIFY, txscript.OP_NUMEQUAL: txscript.OP_NUMEQUALVERIFY,
	txscript.OP_CHECKSIG: txscript.OP_CHECKSIGVERIFY, txscript.OP_CHECKMULTISIG: txscript.OP_CHECKMULTISIGVERIFY,
}

// layouts has the opcodes before, between and after the subexpressions, which andor() has in the order X, Z, Y.
var layouts = [len(names)][][]byte{
	never:  {{txscript.OP_0}},
	always: {{txscript.OP_1}},
	andOr:  {nil, {txscript.OP_NOTIF}, {txscript.OP_ELSE}, {txscript.OP_ENDIF}},
	andV:   {nil, nil, nil},
	andB:   {nil, nil, {txscript.OP_BOOLAND}},
	orB:    {nil, nil, {txscript.OP_BOOLOR}},
	orC:    {nil, {txscript.OP_NOTIF}, {txscript.OP_ENDIF}},
	orD:    {nil, {txscript.OP_IFDUP, txscript.OP_NOTIF}, {txscript.OP_ENDIF}},
	orI:    {{txscript.OP_IF}, {txscript.OP_ELSE}, {txscript.OP_ENDIF}},
	wrapA:  {{txscript.OP_TOALTSTACK}, {txscript.OP_FROMALTSTACK}},
	wrapS:  {{txscript.OP_SWAP}, nil},
	wrapC:  {nil, {txscript.OP_CHECKSIG}},
	wrapD:  {{txscript.OP_DUP, txscript.OP_IF}, {txscript.OP_ENDIF}},
	wrapJ:  {{txscript.OP_SIZE, txscript.OP_0NOTEQUAL, txscript.OP_IF}, {txscript.OP_ENDIF}},
	wrapN:  {nil, {txscript.OP_0NOTEQUAL}},
}

// An encoder does without txscript's builder, whose size limit is not Taproot's.
type encoder struct {
	keys   [][]byte
	script []byte
	// last is the last opcode, which the last byte need not be.
	last byte
}

// Encode takes a key for each place: compressed for [WSH], and x-only for [Tapscript].
func (s *Script) Encode(keys [][]byte) []byte {
	e := encoder{keys: keys}
	e.write(s.root)
	return e.script
}

func (e *encoder) ops(opcodes ...byte) {
	for _, e.last = range opcodes {
		e.script = append(e.script, e.last)
	}
}

func (e *encoder) push(data []byte) {
	e.ops(byte(len(data)))
	e.script = append(e.script, data...)
}

// number is for positive ones, whose top bit must stay clear.
func (e *encoder) number(n uint32) {
	if n <= 16 {
		e.ops(txscript.OP_1 - 1 + byte(n))
		return
	}
	var digits []byte
	for rest := uint64(n) << 1; rest > 0; rest >>= 8 {
		digits = append(digits, byte(rest>>1))
	}
	e.push(digits)
}

func (e *encoder) write(n *node) {
	keys := e.keys[n.firstKey:n.endKey]
	switch n.fragment {
	case pkK:
		e.push(keys[0])
	case pkH:
		hash := keys[0]
		if len(hash) != keyHashSize {
			hash = address.Hash160(hash)
		}
		e.ops(txscript.OP_DUP, txscript.OP_HASH160)
		e.push(hash)
		e.ops(txscript.OP_EQUALVERIFY)
	case older:
		e.number(n.number)
		e.ops(txscript.OP_CHECKSEQUENCEVERIFY)
	case after:
		e.number(n.number)
		e.ops(txscript.OP_CHECKLOCKTIMEVERIFY)
	case sha256Of, hash256Of, ripemd160Of, hash160Of:
		e.ops(txscript.OP_SIZE)
		e.number(preimageSize)
		e.ops(txscript.OP_EQUALVERIFY, hashes[n.fragment].opcode)
		e.push(n.digest)
		e.ops(txscript.OP_EQUAL)
	case multi:
		e.number(n.number)
		for _, key := range keys {
			e.push(key)
		}
		e.number(uint32(len(keys)))
		e.ops(txscript.OP_CHECKMULTISIG)
	case multiA:
		opcode := byte(txscript.OP_CHECKSIG)
		for _, key := range keys {
			e.push(key)
			e.ops(opcode)
			opcode = txscript.OP_CHECKSIGADD
		}
		e.number(n.number)
		e.ops(txscript.OP_NUMEQUAL)
	case thresh:
		for i, sub := range n.subs {
			if e.write(sub); i > 0 {
				e.ops(txscript.OP_ADD)
			}
		}
		e.number(n.number)
		e.ops(txscript.OP_EQUAL)
	case wrapV:
		e.write(n.subs[0])
		e.verify(n.drops)
	default:
		subs := n.subs
		if n.fragment == andOr {
			subs = []*node{subs[0], subs[2], subs[1]}
		}
		for i, opcodes := range layouts[n.fragment] {
			if e.ops(opcodes...); i < len(subs) {
				e.write(subs[i])
			}
		}
	}
}

func (e *encoder) verify(drops bool) {
	switch merged, merges := verifying[e.last]; {
	case merges:
		e.script = e.script[:len(e.script)-1]
		e.ops(merged)
	case drops:
		e.ops(txscript.OP_DROP)
	default:
		e.ops(txscript.OP_VERIFY)
	}
}
