package foreign

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/binary"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

// masterKey turns BIP-39's seed into the key at m.
func masterKey(c curve.Name, seed []byte) parsedKey {
	if c == curve.Ed25519 {
		// Without a path, solana-keygen takes the start of the seed and not SLIP-10's root.
		key := fromSeed(c, seed[:32])
		key.slip10 = new(slip10Node(hmacSHA512([]byte("ed25519 seed"), seed)))
		key.extended, key.origin.Form = &Extended{}, Words
		return key
	}
	node := hmacSHA512([]byte("Bitcoin seed"), seed)
	defer clear(node[:])
	return parsedKey{
		curve: curve.Secp256k1, scalar: bytes.Clone(node[:32]), chainCode: new([32]byte(node[32:])),
		extended: &Extended{}, origin: Origin{Form: Words},
	}
}

// A slip10Node is an Ed25519 seed and its chain code.
type slip10Node [64]byte

// descend drops the last chain code, which no group can use, so that the result
// equals the same key from its wallet's export.
func (n *slip10Node) descend(path derive.Account) (*share.Share, error) {
	node := *n
	defer clear(node[:])
	for i, index := range path {
		if index < 1<<31 {
			return nil, fmt.Errorf("step %d of the path is not hardened, and on Ed25519 every step is", i+1)
		}
		node = hmacSHA512(node[32:], []byte{0}, node[:32], binary.BigEndian.AppendUint32(nil, index))
	}
	key := fromSeed(curve.Ed25519, node[:32])
	defer clear(key.scalar)
	return key.whole()
}

func hmacSHA512(key []byte, parts ...[]byte) (sum [64]byte) {
	mac := hmac.New(sha512.New, key)
	for _, part := range parts {
		mac.Write(part)
	}
	mac.Sum(sum[:0])
	return sum
}
