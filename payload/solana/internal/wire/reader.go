package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/btcsuite/btcd/address/v2/base58"
)

// A reader takes fields from the wire format. It keeps its first error, and
// gives zeros from then on.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(field, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %s", field, fmt.Sprintf(format, args...))
	}
}

func (r *reader) bytes(field string, size int) []byte {
	if len(r.rest) < size {
		r.fail(field, "truncated, with %d of %d bytes", len(r.rest), size)
	}
	if r.err != nil {
		return make([]byte, size)
	}
	taken := r.rest[:size:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) byte(field string) int { return int(r.bytes(field, 1)[0]) }

// length reads a compact-u16. Its third byte could only count beyond the size limit.
func (r *reader) length(field string) int {
	length := r.byte(field)
	if length >= 0x80 {
		high := r.byte(field)
		if length = length&0x7f | high<<7; high == 0 {
			r.fail(field, "the length is not in its shortest form")
		}
	}
	if length > packetSize {
		r.fail(field, "the length is beyond a transaction's %d bytes", packetSize)
	}
	if r.err != nil {
		return 0
	}
	return length
}

func (r *reader) vector(field string) []byte { return r.bytes(field, r.length(field)) }

func (r *reader) uint16(field string) int { return int(binary.LittleEndian.Uint16(r.bytes(field, 2))) }

func (r *reader) uint32(field string) uint32 { return binary.LittleEndian.Uint32(r.bytes(field, 4)) }

func (r *reader) account(field string) Account {
	key := r.bytes(field, AddressSize)
	return Account{Name: base58.Encode(key), Key: key}
}

// signatures has nil for an empty slot.
func (r *reader) signatures(count int) (slots [][]byte) {
	for i := 1; i <= count && r.err == nil; i++ {
		slot := r.bytes(fmt.Sprint("signature ", i), len(emptySlot))
		if bytes.Equal(slot, emptySlot[:]) {
			slot = nil
		}
		slots = append(slots, slot)
	}
	return slots
}

func (r *reader) end() {
	if len(r.rest) > 0 {
		r.fail("end of the message", "%d trailing bytes", len(r.rest))
	}
}
