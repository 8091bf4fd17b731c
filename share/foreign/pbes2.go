package foreign

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"hash"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/tutti/tutti/internal/crypto/keyder"
)

// The identifiers of RFC 8018 and RFC 7914.
const (
	pbes2        = "1.2.840.113549.1.5.13"
	pbes2PBKDF2  = "1.2.840.113549.1.5.12"
	pbes2Scrypt  = "1.3.6.1.4.1.11591.4.11"
	hmacWithSHA1 = "1.2.840.113549.2.7"
)

var pbkdf2Hashes = map[string]func() hash.Hash{
	hmacWithSHA1:          sha1.New,
	"1.2.840.113549.2.9":  sha256.New,
	"1.2.840.113549.2.10": sha512.New384,
	"1.2.840.113549.2.11": sha512.New,
}

var cbcCiphers = map[string]struct {
	keySize, blockSize int
	newBlock           func(key []byte) (cipher.Block, error)
}{
	"2.16.840.1.101.3.4.1.2":  {16, aes.BlockSize, aes.NewCipher},
	"2.16.840.1.101.3.4.1.22": {24, aes.BlockSize, aes.NewCipher},
	"2.16.840.1.101.3.4.1.42": {32, aes.BlockSize, aes.NewCipher},
	"1.2.840.113549.3.7":      {24, des.BlockSize, des.NewTripleDESCipher}, // the default of `openssl req`
}

var errCipher = errors.New("the key is encrypted in a way that Tutti does not read: convert it with `openssl pkcs8 -topk8 -v2 aes-256-cbc`")

func parsePBES2(parameters cryptobyte.String, sealed []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	fields, _ := keyder.Sequence(parameters)
	stretch, err := readKDF(&fields)
	if err != nil {
		return parsedKey{}, err
	}
	id, parameters, _ := keyder.ReadAlgorithm(&fields)
	cbc, known := cbcCiphers[id]
	if !known {
		return parsedKey{}, errCipher
	}
	var iv []byte
	if !parameters.ReadASN1Bytes(&iv, asn1.OCTET_STRING) || len(iv) != cbc.blockSize || len(sealed) == 0 || len(sealed)%cbc.blockSize != 0 {
		return parsedKey{}, keyder.ErrDamaged
	}
	return withPassphrase(passphrase, func(phrase []byte) (parsedKey, error) {
		derived, err := stretch(phrase, cbc.keySize)
		if err != nil {
			return parsedKey{}, err
		}
		defer clear(derived)
		block, err := cbc.newBlock(derived)
		if err != nil {
			return parsedKey{}, err
		}
		padded := make([]byte, len(sealed))
		defer clear(padded)
		cipher.NewCBCDecrypter(block, iv).CryptBlocks(padded, sealed)
		last := padded[len(padded)-1:]
		der, isPadded := bytes.CutSuffix(padded, bytes.Repeat(last, int(last[0])))
		if !isPadded {
			return parsedKey{}, ErrPassphrase
		}
		return parseDecrypted(der)
	})
}

// readKDF passes over the optional key length, which the cipher settles.
func readKDF(s *cryptobyte.String) (stretcher, error) {
	id, parameters, ok := keyder.ReadAlgorithm(s)
	if ok && id != pbes2PBKDF2 && id != pbes2Scrypt {
		return nil, errCipher
	}
	fields, ok := keyder.Sequence(parameters)
	var salt []byte
	var cost, r, p int64
	if !ok || !fields.ReadASN1Bytes(&salt, asn1.OCTET_STRING) || !fields.ReadASN1Integer(&cost) {
		return nil, keyder.ErrDamaged
	}
	if id == pbes2Scrypt {
		if !fields.ReadASN1Integer(&r) || !fields.ReadASN1Integer(&p) {
			return nil, keyder.ErrDamaged
		}
		return newScrypt(salt, cost, r, p)
	}
	prf := hmacWithSHA1
	if fields.SkipOptionalASN1(asn1.INTEGER) && !fields.Empty() {
		prf, _, _ = keyder.ReadAlgorithm(&fields)
	}
	if pbkdf2Hashes[prf] == nil {
		return nil, errCipher
	}
	return newPBKDF2(salt, cost, pbkdf2Hashes[prf])
}
