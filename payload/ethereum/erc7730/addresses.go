package erc7730

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

// senderName is the standard's word for whoever makes the call.
const senderName = "Sender"

// isUnknownSender is for a call that is looked at without a key. An inner call's sender may be anyone, so it has no such name.
func (c *cell) isUnknownSender(v data.Value) bool {
	return !v.IsKnown() && c.depth == 0 && c.spec.Source.Path != nil && c.spec.Source.Path.IsSender()
}

func (c *cell) addressName(v data.Value) Field {
	if c.isUnknownSender(v) {
		return Field{Value: senderName}
	}
	address := c.address(v)
	if c.lists("senderAddress", address) {
		return c.sender()
	}
	if name, known := c.name(c.chain(), address); known {
		return Field{Value: name, Addresses: []string{address.String()}}
	}
	return Field{Value: address.String()}
}

func (c *cell) sender() Field {
	if !c.call.From.IsKnown() && c.depth == 0 {
		return Field{Value: senderName}
	}
	return Field{Value: senderName, Addresses: []string{c.address(c.call.From).String()}}
}

// name gives a token's only where one is expected, so that a payee is not taken for an asset.
func (c *cell) name(chain string, address eth.Address) (string, bool) {
	if c.names != nil && chain != "" {
		if name, known := c.names.Contact(chainPrefix+chain, address.String()); known {
			return name, true
		}
	}
	if types := c.params("types"); len(types) == 1 && types[0].Text() == "token" {
		token, known := c.token(chain, address)
		return token.Symbol, known
	}
	return "", false
}

func (c *cell) tokenTicker(address eth.Address) Field {
	if token, known := c.token(c.chain(), address); known {
		return c.elsewhere(Field{Value: token.Symbol, Addresses: []string{address.String()}})
	}
	return c.elsewhere(Field{Value: address.String(), Note: "an unknown token"})
}

func (c *cell) nftName(id *big.Int) Field {
	collection := c.address(c.param("collection"))
	f := Field{Value: id.String(), Addresses: []string{collection.String()}}
	if name, known := c.name(c.chain(), collection); known {
		f.Value = name + " #" + f.Value
	}
	return f
}

// interoperableName reads version 1 of ERC-7930: a version, a chain's type, and a chain and an address with a length before each.
func (c *cell) interoperableName(encoded []byte) Field {
	const version, evm, headerSize = 1, 0, 4
	if len(encoded) < headerSize || binary.BigEndian.Uint16(encoded) != version {
		c.fail(errors.New("it is no interoperable address of version 1"))
		return Field{}
	}
	reference, rest, hasChain := cutSized(encoded[headerSize:])
	target, rest, hasTarget := cutSized(rest)
	if !hasChain || !hasTarget || len(rest) > 0 || len(reference)+len(target) == 0 {
		c.fail(errors.New("the lengths in its interoperable address are wrong"))
		return Field{}
	}
	if binary.BigEndian.Uint16(encoded[2:]) != evm || len(target) != len(eth.Address{}) || bytes.HasPrefix(reference, []byte{0}) {
		return Field{Value: fmt.Sprintf("0x%x", encoded), Note: "an interoperable address that is not of an Ethereum account"}
	}
	address, chain, suffix := eth.Address(target), "", "@eip155"
	if len(reference) > 0 {
		chain = new(big.Int).SetBytes(reference).String()
		suffix += ":" + chain
	}
	checksum := eth.Keccak(encoded[2:])
	f := Field{Value: fmt.Sprintf("%s%s#%X", address, suffix, checksum[:4])}
	if c.lists("senderAddress", address) {
		f = c.sender()
		f.Value += suffix
	} else if name, known := c.name(chain, address); known {
		f.Note = name
	}
	return f
}

func cutSized(raw []byte) (part, rest []byte, found bool) {
	if len(raw) == 0 || int(raw[0]) >= len(raw) {
		return nil, nil, false
	}
	end := 1 + int(raw[0])
	return raw[1:end], raw[end:], true
}
