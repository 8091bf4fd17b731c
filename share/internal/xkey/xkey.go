// Package xkey writes and reads BIP-32's extended keys. Base58 libraries compute
// with math/big, which must not see a secret.
package xkey

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
)

// The versions that BIP-32 defines.
const (
	XPub = 0x0488B21E
	XPrv = 0x0488ADE4
	TPub = 0x043587CF
	TPrv = 0x04358394
)

// TextSize is the length of an extended key as text.
const TextSize = 111

const (
	alphabet    = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	payloadSize = 78
)

// ErrChecksum means that a character is wrong.
var ErrChecksum = errors.New("its checksum does not match, so a character is wrong")

// A Key is an extended key without its parent and index.
type Key struct {
	Version   uint32
	Depth     byte
	ChainCode [32]byte
	// Data is a compressed point, or a zero byte and a scalar.
	Data [33]byte
}

// Encode writes k as a master key, at depth 0.
func (k *Key) Encode() []byte {
	var raw [payloadSize + 4]byte
	defer clear(raw[:])
	binary.BigEndian.PutUint32(raw[:], k.Version)
	copy(raw[13:], k.ChainCode[:])
	copy(raw[45:], k.Data[:])
	copy(raw[payloadSize:], checksum(raw[:payloadSize]))

	text := make([]byte, TextSize)
	for place := TextSize - 1; place >= 0; place-- {
		var rest uint32
		for i, b := range raw {
			rest = rest<<8 | uint32(b)
			raw[i], rest = byte(rest/58), rest%58
		}
		for digit := range len(alphabet) {
			text[place] |= alphabet[digit] * byte(subtle.ConstantTimeByteEq(byte(digit), byte(rest)))
		}
	}
	return text
}

// Decode reads an extended key of any depth. The caller checks Version and Data.
func Decode(text []byte) (*Key, error) {
	if len(text) != TextSize {
		return nil, fmt.Errorf("it has %d characters instead of %d", len(text), TextSize)
	}
	var raw [payloadSize + 4]byte // 58¹¹¹ < 2⁶⁵⁶, so nothing overflows
	defer clear(raw[:])
	if err := DecodeChecked(raw[:], text); err != nil {
		return nil, err
	}
	if depth, parentAndIndex := raw[4], binary.BigEndian.Uint64(raw[5:]); depth == 0 && parentAndIndex != 0 {
		return nil, errors.New("it is at depth 0 but has a parent or an index")
	}
	return &Key{Version: binary.BigEndian.Uint32(raw[:]), Depth: raw[4], ChainCode: [32]byte(raw[13:]), Data: [33]byte(raw[45:])}, nil
}

func checksum(payload []byte) []byte {
	sum := sha256.Sum256(payload)
	sum = sha256.Sum256(sum[:])
	return sum[:4]
}
