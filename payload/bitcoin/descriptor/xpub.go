package descriptor

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/btcsuite/btcd/btcutil/v2/hdkeychain"
	"github.com/btcsuite/btcd/chaincfg/v2"

	"github.com/tutti/tutti/internal/btc"
)

const xpubSize = 111

// An extendedKey is a BIP-32 extended public key.
type extendedKey struct {
	key           []byte
	chainCode     [32]byte
	depth         uint8
	parent, index uint32
	isTest        bool
}

// parseExtendedKey takes SLIP-132's forms only in the script that they stand for,
// since any other would give addresses that the key's wallet does not watch.
func parseExtendedKey(text string, kind Type) (*extendedKey, error) {
	form, known := btc.KeyForms[text[:min(4, len(text))]]
	script := string(kind) + "()"
	if kind == NestedWSH {
		script = "sh(wsh())"
	}
	switch {
	case !known:
		return nil, fmt.Errorf("is a %.4s, which is no form of a Bitcoin key", text)
	case form.Script != "" && form.Script != script:
		return nil, fmt.Errorf("is a %.4s, which stands for a wallet of %s, not of %s", text, form.Script, script)
	case len(text) != xpubSize:
		return nil, fmt.Errorf("has %d characters, and an xpub has %d", len(text), xpubSize)
	}
	parsed, err := hdkeychain.NewKeyFromString(text)
	if errors.Is(err, hdkeychain.ErrBadChecksum) || errors.Is(err, hdkeychain.ErrInvalidKeyLen) {
		return nil, errors.New("fails its own checksum, so a character is wrong")
	}
	if err != nil || parsed.IsPrivate() {
		return nil, errors.New("holds no point on the curve")
	}
	point, err := parsed.ECPubKey()
	if err != nil {
		return nil, err
	}
	e := &extendedKey{
		key: point.SerializeCompressed(), chainCode: [32]byte(parsed.ChainCode()),
		depth: parsed.Depth(), parent: parsed.ParentFingerprint(), index: parsed.ChildIndex(),
		isTest: form.IsTest,
	}
	switch {
	case e.depth == 0 && (e.parent != 0 || e.index != 0):
		return nil, errors.New("is at depth 0 but has a parent or an index")
	case binary.BigEndian.Uint32(parsed.Version()) != form.Version || parsed.String() != text:
		return nil, errors.New("has an unknown version")
	}
	return e, nil
}

func (e *extendedKey) encode(forTests bool) string {
	version := chaincfg.MainNetParams.HDPublicKeyID
	if forTests {
		version = chaincfg.TestNet3Params.HDPublicKeyID
	}
	parent := binary.BigEndian.AppendUint32(nil, e.parent)
	return hdkeychain.NewExtendedKey(version[:], e.key, e.chainCode[:], parent, e.depth, e.index, false).String()
}

func masterXPub(key []byte, chainCode [32]byte, network Network) (string, error) {
	if _, err := btc.Params(network); err != nil {
		return "", err
	}
	if !isOnCurve(key) {
		return "", errors.New("the key is not a compressed point on secp256k1")
	}
	return (&extendedKey{key: key, chainCode: chainCode}).encode(network != Mainnet), nil
}
