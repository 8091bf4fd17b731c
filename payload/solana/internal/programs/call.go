package programs

import (
	"bytes"
	"encoding/binary"
	"math/big"

	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/payload/solana/internal/wire"
)

const maxSeedSize = 32

// A call hands out an instruction's arguments in turn, and its accounts. For
// what is missing it gives zeros, and is then no longer exact.
type call struct {
	wire.Instruction
	rest      []byte
	malformed bool
}

func (c *call) isExact() bool { return !c.malformed && len(c.rest) == 0 }

func (c *call) require(condition bool) { c.malformed = c.malformed || !condition }

func (c *call) take(size int) []byte {
	if c.require(len(c.rest) >= size); c.malformed {
		return make([]byte, size)
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

func (c *call) byte() byte       { return c.take(1)[0] }
func (c *call) uint32() uint32   { return binary.LittleEndian.Uint32(c.take(4)) }
func (c *call) uint64() uint64   { return binary.LittleEndian.Uint64(c.take(8)) }
func (c *call) amount() *big.Int { return new(big.Int).SetUint64(c.uint64()) }
func (c *call) address() string  { return base58.Encode(c.take(wire.AddressSize)) }

// has reads the tag of an optional argument.
func (c *call) has() bool {
	tag := c.byte()
	c.require(tag <= 1)
	return tag == 1
}

// lastAddress is optional. Some libraries write zeros in place of one that is absent.
func (c *call) lastAddress() string {
	if c.has() {
		return c.address()
	}
	if bytes.Equal(c.rest, make([]byte, wire.AddressSize)) {
		c.rest = nil
	}
	return ""
}

func (c *call) skipSeed() {
	size := c.uint64()
	c.require(size <= maxSeedSize)
	c.take(int(min(size, maxSeedSize)))
}

func (c *call) account(index int) string { return c.accountsFrom(index)[0] }

func (c *call) accountsFrom(index int) []string {
	if c.require(index < len(c.Accounts)); index >= len(c.Accounts) {
		return []string{""}
	}
	return wire.Names(c.Accounts[index:])
}

func (c *call) isLoaded(index int) bool {
	return index < len(c.Accounts) && c.Accounts[index].Key == nil
}
