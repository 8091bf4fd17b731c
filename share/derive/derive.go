// Package derive computes the children of a shared key from public data alone:
// by unhardened BIP-32 on secp256k1, and by a scheme of Tutti's own on
// Ed25519. A child is its parent plus a tweak times the generator, so the shares
// of the parent sign for it. Start with [ParsePath] and [Child]. The code is unaudited.
//
// Whoever has a parent's key and chain code can link all its children, and can
// turn the secret key of any one child into that of the parent.
package derive

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/share/internal/xkey"
)

// ed25519Scheme names Tutti's own derivation on Ed25519, which docs/reference/derivation.md
// specifies. Other wallets do not implement it.
const ed25519Scheme = "tutti/derive/ed25519/1"

var (
	// ErrUnsupported means that a curve has no derivation scheme.
	ErrUnsupported = errors.New("only secp256k1 and ed25519 keys have derived keys")
	// ErrNoChild means that an index has no valid child, which happens to fewer
	// than one in 2¹²⁷.
	ErrNoChild = errors.New("this index has no valid child, so use the next")
)

// Child returns the key at path below a compressed key, and the tweak for
// which childKey = key + tweak·G. The empty path gives the key and a zero tweak.
//
// Each signer must call Child itself, and never accept a tweak from another.
func Child(c curve.Name, key []byte, chainCode [32]byte, path Path) (childKey []byte, tweak *Tweak, err error) {
	switch c {
	case curve.Secp256k1:
		return descend(k256.Group{}, bip32Step, key, chainCode, path)
	case curve.Ed25519:
		return descend(ed25519.Group{}, ed25519Step, key, chainCode, path)
	}
	return nil, nil, fmt.Errorf("%w, and this key is on %q", ErrUnsupported, c)
}

// A stepFunc hashes a parent key followed by an index into the encoding of a
// tweak and the child's chain code.
type stepFunc func(chainCode [32]byte, keyAndIndex []byte) (tweak []byte, next [32]byte)

func descend[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], step stepFunc, key []byte, chainCode [32]byte, path Path) ([]byte, *Tweak, error) {
	if err := path.check(); err != nil {
		return nil, nil, err
	}
	point, err := g.ParsePoint(key)
	if err != nil {
		return nil, nil, fmt.Errorf("the parent key: %w", err)
	}
	var sum S
	for i, index := range path {
		var tweak []byte
		tweak, chainCode = step(chainCode, binary.BigEndian.AppendUint32(point.Bytes(), index))
		t, err := g.ParseScalar(tweak)
		if err != nil {
			return nil, nil, fmt.Errorf("%v: its tweak is not below the group order: %w", path[:i+1], ErrNoChild)
		}
		// In constant time, since a tweak links a child to its parent.
		if point = point.Add(g.BaseMul(t)); point.IsIdentity() {
			return nil, nil, fmt.Errorf("%v: its key is the point at infinity: %w", path[:i+1], ErrNoChild)
		}
		sum = sum.Add(t)
	}
	return point.Bytes(), &Tweak{sum.Bytes()}, nil
}

// bip32Step is the hash of BIP-32's CKDpub.
func bip32Step(chainCode [32]byte, keyAndIndex []byte) (tweak []byte, next [32]byte) {
	sum := mac(chainCode, "", keyAndIndex)
	return sum[:32], [32]byte(sum[32:])
}

// ed25519Step spends a whole hash on the tweak: fifteen in sixteen 32-byte
// strings are not below this group's order.
func ed25519Step(chainCode [32]byte, keyAndIndex []byte) (tweak []byte, next [32]byte) {
	wide := mac(chainCode, ed25519Scheme+"\x00", keyAndIndex)
	return ed25519.Group{}.ReduceScalar(wide).Bytes(), [32]byte(mac(chainCode, ed25519Scheme+"\x01", keyAndIndex))
}

func mac(chainCode [32]byte, prefix string, data []byte) []byte {
	h := hmac.New(sha512.New, chainCode[:])
	h.Write([]byte(prefix))
	h.Write(data)
	return h.Sum(nil)
}

// MuSig2ChainCode returns the chain code that BIP-328 gives to every MuSig2
// aggregate key. It goes with the plain, 33-byte form of that key.
func MuSig2ChainCode() [32]byte { return sha256.Sum256([]byte("MuSig2MuSig2MuSig2")) }

// XPub returns the BIP-32 extended public key, at depth 0, of a compressed
// secp256k1 key.
func XPub(key []byte, chainCode [32]byte) (string, error) {
	if _, err := (k256.Group{}).ParsePoint(key); err != nil {
		return "", fmt.Errorf("an xpub takes a secp256k1 key: %w", err)
	}
	extended := xkey.Key{Version: xkey.XPub, ChainCode: chainCode, Data: [33]byte(key)}
	return string(extended.Encode()), nil
}

// A Tweak leads from a group's key to the key that it signs for: key + tweak·G.
// A nil *Tweak stands for the key itself.
type Tweak struct{ scalar []byte }

// NewTweak wraps an encoded scalar that does not come from [Child], such as one
// of BIP-341. Each signer must compute it itself. No bytes give nil.
func NewTweak(scalar []byte) *Tweak {
	if len(scalar) == 0 {
		return nil
	}
	return &Tweak{bytes.Clone(scalar)}
}

// Bytes returns the encoded scalar, or nil for no tweak.
func (t *Tweak) Bytes() []byte {
	if t == nil {
		return nil
	}
	return bytes.Clone(t.scalar)
}
