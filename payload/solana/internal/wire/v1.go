package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/btcsuite/btcd/address/v2/base58"
)

// Version 1 is SIMD-0385.
const (
	v1Prefix                                   = versionFlag | 1
	v1Size                                     = 4096
	v1Signatures, v1Accounts, v1Instructions   = 12, 64, 64
	feeBits, unitsBit, loadedBytesBit, heapBit = 0b11, 1 << 2, 1 << 3, 1 << 4
	heapStep, smallestHeap, largestHeap        = 1 << 10, 32 << 10, 256 << 10
)

// A Config takes the place of compute-budget instructions.
type Config struct {
	// PriorityFee is the whole of it, in lamports.
	PriorityFee              uint64
	Units, LoadedBytes, Heap uint32
}

// parseV1 reads a message, and the signatures that may follow it.
func parseV1(data []byte) (*Signable, error) {
	r, m := &reader{rest: data[1:]}, &Message{Version: "v1"}
	h, mask := readHeader(r), r.uint32("config mask")
	m.Blockhash = base58.Encode(r.bytes("recent blockhash", 32))
	count, accounts := r.byte("instruction count"), r.byte("account count")
	atMost := func(field string, count, limit int) {
		if count > limit {
			r.fail(field, "it is %d, and the limit is %d", count, limit)
		}
	}
	atMost("signature count", h.signers, v1Signatures)
	atMost("instruction count", count, v1Instructions)
	atMost("account count", accounts, v1Accounts)
	m.readAccounts(r, h, accounts)
	m.Config = readConfig(r, mask)
	instructions := readV1Instructions(r, count)

	encoded := data[:len(data)-len(r.rest)]
	var slots [][]byte
	if len(r.rest) > 0 {
		slots = r.signatures(h.signers)
	}
	r.end()
	s, err := m.finish(r, instructions, encoded, 0, v1Size)
	if err != nil {
		return nil, err
	}
	return s.with(slots)
}

func readConfig(r *reader, mask uint32) *Config {
	c := &Config{Heap: smallestHeap}
	if mask >= heapBit<<1 {
		r.fail("config mask", "%#x has an unknown setting, so the fee cannot be told", mask)
	}
	if mask&feeBits == feeBits {
		c.PriorityFee = binary.LittleEndian.Uint64(r.bytes("priority fee", 8))
	} else if mask&feeBits != 0 {
		r.fail("config mask", "it has only one of the priority fee's two bits")
	}
	if mask&unitsBit != 0 {
		c.Units = r.uint32("compute unit limit")
	}
	if mask&loadedBytesBit != 0 {
		c.LoadedBytes = r.uint32("loaded data limit")
	}
	if mask&heapBit != 0 {
		c.Heap = r.uint32("heap size")
	}
	if c.Heap%heapStep != 0 || c.Heap < smallestHeap || c.Heap > largestHeap {
		r.fail("heap size", "%d is no multiple of %d from %d to %d", c.Heap, heapStep, smallestHeap, largestHeap)
	}
	return c
}

// readV1Instructions finds all the lengths first, and then all the contents.
func readV1Instructions(r *reader, count int) (instructions []compiled) {
	type lengths struct{ program, accounts, data int }
	var headers []lengths
	for i := range count {
		field := fmt.Sprint("instruction ", i+1, " header")
		headers = append(headers, lengths{r.byte(field), r.byte(field), r.uint16(field)})
	}
	for i := 0; i < count && r.err == nil; i++ {
		field, h := fmt.Sprint("instruction ", i+1), headers[i]
		instructions = append(instructions, compiled{h.program, r.bytes(field+" accounts", h.accounts), r.bytes(field+" data", h.data)})
	}
	return instructions
}
