package miniscript

import (
	"crypto/sha256"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/chainhash/v2"
	"github.com/btcsuite/btcd/txscript/v2"
	"golang.org/x/crypto/ripemd160" //nolint:staticcheck // Bitcoin's scripts have it
)

const (
	preimageSize = 32
	keyHashSize  = ripemd160.Size
)

var hashes = map[fragment]struct {
	opcode byte
	size   int
	sum    func([]byte) []byte
}{
	sha256Of:  {txscript.OP_SHA256, sha256.Size, chainhash.HashB},
	hash256Of: {txscript.OP_HASH256, sha256.Size, chainhash.DoubleHashB},
	hash160Of: {txscript.OP_HASH160, ripemd160.Size, address.Hash160},
	ripemd160Of: {txscript.OP_RIPEMD160, ripemd160.Size, func(preimage []byte) []byte {
		h := ripemd160.New()
		h.Write(preimage)
		return h.Sum(nil)
	}},
}
