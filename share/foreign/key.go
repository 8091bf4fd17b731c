// Package foreign reads keys and shares that other software made, and writes a
// whole key for the way out. Its errors never quote a secret. The code is
// unaudited.
//
// Start with [ParseKey] for a whole key, or [ParseTSSLib] for a share.
//
// Arithmetic on secrets is constant-time, but telling the forms apart is not, nor
// are the decoders of hex, PEM, JSON and Unicode: do not offer these parsers as a
// service.
package foreign

import (
	"bytes"
	"cmp"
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
	// ErrAccountNeeded means that the text is a wallet's words, which [ReadKey] takes.
	ErrAccountNeeded = errors.New("these are the words of a wallet with many keys, and not one key")
)

var errHalves = errors.New("the key is damaged: its secret and public halves do not match")

// A parsedKey is a whole key as some format stored it, not yet checked.
type parsedKey struct {
	curve     curve.Name
	scalar    []byte
	chainCode *[32]byte // nil if the format has none
	public    []byte    // nil if the format has none
	extended  *Extended
	origin    Origin
	slip10    *slip10Node
	// matches, if set, checks the public key against what else the file says of it.
	matches      func(public []byte) bool
	mismatch     error // why, if that is not damage
	alsoElectrum bool
}

// A Key is a whole secret key, with what its file says about it.
type Key struct {
	Whole *share.Share
	// HasChainCode is false if the chain code is one that anyone can compute from the public key.
	HasChainCode bool
	// Extended is nil unless the key is an xprv or its kin, or comes from words.
	Extended *Extended
	Origin   Origin
	// AlsoElectrum is set for words that pass Electrum's checksum too. Electrum makes another wallet from them.
	AlsoElectrum bool

	slip10 *slip10Node // for words on Ed25519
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
//   - A BIP-32 xprv or tprv of any depth, or one of SLIP-132's, such as a zprv.
//   - Bitcoin's WIF.
//   - An Ethereum keystore of version 3.
//   - Solana's 64 bytes, as a JSON array or in Base58.
//   - PKCS #8 or SEC 1, in PEM or DER.
//   - An OpenSSH Ed25519 private key.
//
// If the key is encrypted, ParseKey calls passphrase once, and erases the result.
// A nil function stands for the empty passphrase.
//
// c may be empty where the text names its curve. If the text has no chain code,
// the key gets one that anyone can compute from its public key.
func ParseKey(c curve.Name, text []byte, passphrase func() ([]byte, error)) (whole *share.Share, hasChainCode bool, err error) {
	key, err := ReadKey(c, text, passphrase)
	if key.Origin.Form == Words {
		return nil, false, ErrAccountNeeded
	}
	return key.Whole, key.HasChainCode, err
}

// ReadKey is [ParseKey] for a key that may be a wallet's. It also reads BIP-39's
// English words, for which passphrase gives the optional passphrase. They make
// a BIP-32 master key, or if c is Ed25519, the key of `solana-keygen new`.
func ReadKey(c curve.Name, text []byte, passphrase func() ([]byte, error)) (Key, error) {
	if c != "" && !slices.Contains(curve.Names(), c) {
		return Key{}, fmt.Errorf("there is no curve %q", c)
	}
	key, err := parseAnyKey(c, text, passphrase)
	defer clear(key.scalar)
	if err == nil {
		err = expectCurve(c, key.curve)
	}
	if err != nil {
		return Key{}, err
	}
	whole, err := key.whole()
	if err != nil {
		return Key{}, err
	}
	return Key{whole, key.chainCode != nil, key.extended, key.origin, key.alsoElectrum, key.slip10}, nil
}

// Account returns the key at a path below a master xprv or words. The empty path gives any key itself.
func (k Key) Account(path derive.Account) (*share.Share, error) {
	switch {
	case len(path) == 0:
		return k.Whole, nil
	case k.slip10 != nil:
		return k.slip10.descend(path)
	case k.Extended == nil:
		return nil, errors.New("only an xprv or a wallet's words have accounts, and this key is neither")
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

func (k parsedKey) whole() (*share.Share, error) {
	// The default chain code depends on the public key, so that comes first.
	bare, err := share.FromSecret(k.curve, k.scalar, [32]byte{})
	if err != nil {
		return nil, fmt.Errorf("not a secret key on %s: %w", k.curve, err)
	}
	public := bare.Public().Key()
	switch {
	case k.public != nil && !bytes.Equal(k.public, public):
		return nil, errHalves
	case k.matches != nil && !k.matches(public):
		return nil, cmp.Or(k.mismatch, errHalves)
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
