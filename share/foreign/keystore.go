package foreign

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/sha3"
	"golang.org/x/text/unicode/norm"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/keyder"
)

// A keystore is version 3 of Ethereum's Web3 Secret Storage. Names match in any
// case, as they must for ethers' "Crypto".
type keystore struct {
	Address jsonHex
	Crypto  struct {
		Cipher          string
		CipherParams    struct{ IV jsonHex }
		Ciphertext, MAC jsonHex
		KDF             string
		KDFParams       struct {
			Salt              jsonHex
			PRF               string
			C, N, R, P, DKLen int64
		}
	}
}

type jsonHex []byte

func (h *jsonHex) UnmarshalText(text []byte) (err error) {
	*h, err = decodeHex(text)
	return err
}

var errKeystore = errors.New("the keystore is damaged: a field is missing, or has the wrong type or size")

func parseKeystore(c curve.Name, text []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	if err := expectKeystore(text); err != nil {
		return parsedKey{}, err
	}
	var file keystore
	if json.Unmarshal(text, &file) != nil {
		return parsedKey{}, errKeystore
	}
	stretch, err := file.check()
	if err == nil {
		err = expectCurve(c, curve.Secp256k1)
	}
	if err != nil {
		return parsedKey{}, err
	}
	return withPassphrase(passphrase, func(phrase []byte) (parsedKey, error) {
		key, err := file.open(stretch, phrase)
		if errors.Is(err, ErrPassphrase) && !norm.NFKC.IsNormal(phrase) {
			// geth takes the bytes as typed, and ethers normalises them.
			normal := norm.NFKC.Append(nil, phrase...)
			defer clear(normal)
			return file.open(stretch, normal)
		}
		return key, err
	})
}

// expectKeystore names the other kinds of JSON that people take for one.
func expectKeystore(text []byte) error {
	var file struct{ Version, Crypto, EncSeed, Kty json.RawMessage }
	switch err := json.Unmarshal(text, &file); {
	case err != nil:
		return errors.New("this JSON is damaged or cut short")
	case file.Kty != nil:
		return errors.New("this is a JWK: export its private key as PKCS #8")
	case file.Crypto == nil && file.EncSeed == nil:
		return errors.New("this JSON is no Ethereum keystore; a share of tss-lib's has a command of its own")
	case string(file.Version) == "4":
		return errors.New("this keystore is of version 4, which holds a validator's BLS key, and Tutti makes no such signatures")
	case string(bytes.Trim(file.Version, `"`)) != "3":
		return errors.New("this keystore is not of version 3: open it in an Ethereum wallet, and export it again")
	}
	return nil
}

// check finds every fault that can be found without the passphrase.
func (k *keystore) check() (stretcher, error) {
	c, kdf := k.Crypto, k.Crypto.KDFParams
	switch {
	case c.Cipher != "aes-128-ctr":
		return nil, errors.New("the keystore's cipher is not aes-128-ctr: export it again")
	case len(c.CipherParams.IV) != aes.BlockSize || len(c.MAC) != 32 || len(c.Ciphertext) == 0 || len(c.Ciphertext) > 32,
		len(kdf.Salt) == 0 || kdf.DKLen < 32 || len(k.Address) != 0 && len(k.Address) != 20:
		return nil, errKeystore
	case c.KDF == "scrypt":
		return newScrypt(kdf.Salt, kdf.N, kdf.R, kdf.P)
	case c.KDF == "pbkdf2" && kdf.PRF == "hmac-sha256":
		return newPBKDF2(kdf.Salt, kdf.C, sha256.New)
	}
	return nil, errors.New("the keystore's kdf is neither scrypt nor pbkdf2 with hmac-sha256: export it again")
}

func (k *keystore) open(stretch stretcher, phrase []byte) (parsedKey, error) {
	derived, err := stretch(phrase, 32) // a longer key begins with the same bytes
	if err != nil {
		return parsedKey{}, err
	}
	defer clear(derived)
	sealed := k.Crypto.Ciphertext
	if subtle.ConstantTimeCompare(keccak(derived[16:], sealed), k.Crypto.MAC) != 1 {
		return parsedKey{}, ErrPassphrase
	}
	block, err := aes.NewCipher(derived[:16])
	if err != nil {
		return parsedKey{}, fmt.Errorf("opening the keystore: %w", err)
	}
	scalar := make([]byte, 32) // some writers drop leading zeros
	cipher.NewCTR(block, k.Crypto.CipherParams.IV).XORKeyStream(scalar[32-len(sealed):], sealed)
	return parsedKey{curve: curve.Secp256k1, scalar: scalar, origin: Origin{Form: Keystore}, matches: k.hasAddressOf}, nil
}

// hasAddressOf is what finds a damaged iv, which the MAC leaves out.
func (k *keystore) hasAddressOf(public []byte) bool {
	point := keyder.Uncompress(curve.Secp256k1, public)
	return len(k.Address) == 0 || point != nil && slices.Equal(k.Address, keccak(point[1:])[12:])
}

func keccak(parts ...[]byte) []byte {
	h := sha3.NewLegacyKeccak256()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}
