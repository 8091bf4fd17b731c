// Package foreign reads keys and shares that other software made, and writes a
// whole key for the way out. Its errors never quote a secret. The code is
// unaudited.
//
// Start with [ParseKey] for a whole key, or [ParseTSSLib] for a share.
//
// Arithmetic on secrets is constant-time, but the standard library's decoders of
// hex, PEM and JSON are not: do not offer these parsers as a service.
package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

// The largest inputs, in bytes.
const (
	maxKeySize    = 64 << 10
	maxTSSLibSize = 4 << 20
)

// Failures that a caller can do something about.
var (
	// ErrCurveNeeded means that the text is a key which does not name its curve.
	ErrCurveNeeded = errors.New("a raw key does not say which curve it is for")
	// ErrWrongCurve means that the key names another curve than the caller did.
	ErrWrongCurve = errors.New("the key is for another curve")
	// ErrPassphrase means that the key is encrypted and did not open.
	ErrPassphrase = errors.New("the key's passphrase is missing or wrong")
)

// A parsedKey is a whole key as some format stored it, not yet checked.
type parsedKey struct {
	curve     curve.Name
	scalar    []byte
	chainCode *[32]byte // nil if the format has none
	public    []byte    // nil if the format has none
	extended  *Extended
}

// A Key is a whole secret key, with what its file says about it.
type Key struct {
	Whole *share.Share
	// HasChainCode is false if the chain code is one that anyone can compute from the public key.
	HasChainCode bool
	// Extended is nil unless the key is an xprv or tprv.
	Extended *Extended
}

// Extended is an xprv's place. At depth 0 it is a master key, whose wallets have
// their addresses below some [Key.Account] and not below the key itself.
type Extended struct {
	Depth   int
	Testnet bool
}

// ParseKey reads a whole secret key in one of these forms:
//
//   - Hex, with or without 0x. On secp256k1 and P-256 it is a big-endian scalar,
//     and on ristretto255 a little-endian one. On Ed25519 and Ed448 it is RFC
//     8032's seed, which its public key may follow.
//   - "scalar:" and hex, which is a scalar on every curve, or all that [Format]
//     writes.
//   - A BIP-32 xprv or tprv of any depth.
//   - An OpenSSH Ed25519 private key. If it is encrypted, ParseKey calls
//     passphrase once, and erases the result.
//
// c may be empty where the text names its curve. If the text has no chain code,
// the key gets one that anyone can compute from its public key.
func ParseKey(c curve.Name, text []byte, passphrase func() ([]byte, error)) (whole *share.Share, hasChainCode bool, err error) {
	key, err := ReadKey(c, text, passphrase)
	return key.Whole, key.HasChainCode, err
}

// ReadKey is [ParseKey] for a key that may be a wallet's.
func ReadKey(c curve.Name, text []byte, passphrase func() ([]byte, error)) (Key, error) {
	if c != "" && !slices.Contains(curve.Names(), c) {
		return Key{}, fmt.Errorf("there is no curve %q", c)
	}
	text, err := trim(text, maxKeySize)
	if err != nil {
		return Key{}, err
	}
	key, err := parseAnyKey(c, text, passphrase)
	if err != nil {
		return Key{}, err
	}
	defer clear(key.scalar)
	whole, err := key.whole()
	if err != nil {
		return Key{}, err
	}
	return Key{whole, key.chainCode != nil, key.extended}, nil
}

// Account returns the key at a path below a master xprv. The empty path gives any key itself.
func (k Key) Account(path derive.Account) (*share.Share, error) {
	switch {
	case len(path) == 0:
		return k.Whole, nil
	case k.Extended == nil:
		return nil, errors.New("only an xprv has accounts, and this key is none")
	case k.Extended.Depth > 0:
		return nil, fmt.Errorf("only a master xprv has accounts, and this one is already at depth %d", k.Extended.Depth)
	}
	master := k.Whole.Secret()
	defer clear(master)
	secret, chainCode, err := path.Secret(master, k.Whole.Public().ChainCode())
	defer clear(secret)
	if err != nil {
		return nil, err
	}
	return share.FromSecret(curve.Secp256k1, secret, chainCode)
}

func parseAnyKey(c curve.Name, text []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	switch {
	case bytes.Contains(text, []byte("-----BEGIN ")):
		return parseOpenSSH(c, text, passphrase)
	case bytes.HasPrefix(text, []byte("ssh-")):
		return parsedKey{}, errors.New("this is an SSH public key: the private key is the file without .pub")
	case text[0] == '{':
		return parsedKey{}, errors.New("this is JSON, such as a share or a keystore, and not a whole key")
	case text[0] == '#' || bytes.ContainsRune(text, ':'):
		return parseKeyFile(c, text)
	case len(text) > 4 && (string(text[1:4]) == "prv" || string(text[1:4]) == "pub"):
		return parseXPrv(c, text)
	}
	return parseRaw(c, text)
}

func (k parsedKey) whole() (*share.Share, error) {
	// The default chain code depends on the public key, so that comes first.
	bare, err := share.FromSecret(k.curve, k.scalar, [32]byte{})
	if err != nil {
		return nil, fmt.Errorf("not a secret key on %s: %w", k.curve, err)
	}
	public := bare.Public().Key()
	if k.public != nil && !bytes.Equal(k.public, public) {
		return nil, errors.New("the key is damaged: its secret and public halves do not match")
	}
	return share.FromSecret(k.curve, k.scalar, chainCodeOrDefault(k.chainCode, k.curve, public))
}

// chainCodeOrDefault lets holders who import apart arrive at one chain code.
func chainCodeOrDefault(known *[32]byte, c curve.Name, publicKey []byte) [32]byte {
	if known != nil {
		return *known
	}
	return transcript.Sum("tutti/import/chain-code/1", []byte(c), publicKey)
}

func expectCurve(asked, found curve.Name) error {
	if asked != "" && asked != found {
		return fmt.Errorf("%w: %s, not %s", ErrWrongCurve, found, asked)
	}
	return nil
}

// trim removes what editors put around a file's text, and refuses what is left
// if it is empty.
func trim(text []byte, limit int) ([]byte, error) {
	if len(text) > limit {
		return nil, fmt.Errorf("the file has more than %d KiB, which is too much for what it should contain", limit>>10)
	}
	if text = bytes.Trim(text, " \t\r\n\x1a\u00a0\ufeff"); len(text) == 0 {
		return nil, errors.New("the file is empty")
	}
	return text, nil
}

// withoutSpace returns a copy for the caller to erase.
func withoutSpace(text []byte) []byte { return bytes.Join(bytes.Fields(text), nil) }
