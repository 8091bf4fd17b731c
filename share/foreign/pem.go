package foreign

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/keyder"
)

var (
	errPublicKey = errors.New("this is a public key or a certificate, which has no secret: give the file with the private key")
	errStranger  = errors.New("every public key or certificate in the file belongs to another key: if they are an issuer's, remove them")
)

// parsePEM reads the one private key in a file, which may also have its curve, public key or certificates.
func parsePEM(c curve.Name, text []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	blocks, err := keyder.Blocks(text)
	var private, public []*pem.Block
	for _, block := range blocks {
		defer clear(block.Bytes)
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			private = append(private, block)
		} else if strings.HasSuffix(block.Type, "PUBLIC KEY") || block.Type == "CERTIFICATE" {
			public = append(public, block)
		}
	}
	switch {
	case err != nil:
		return parsedKey{}, err
	case len(private) > 1:
		return parsedKey{}, errors.New("the file contains more than one key")
	case private == nil && public != nil:
		return parsedKey{}, errPublicKey
	case private == nil:
		return parsedKey{}, errors.New("this PEM file has no PRIVATE KEY block")
	}
	key, err := parseBlock(c, private[0], passphrase)
	if public != nil {
		key.matches, key.mismatch = isAmong(public), errStranger
	}
	return key, err
}

func parseBlock(c curve.Name, block *pem.Block, passphrase func() ([]byte, error)) (parsedKey, error) {
	switch {
	case block.Type == "OPENSSH PRIVATE KEY":
		return parseOpenSSH(c, block, passphrase)
	case block.Type == "RSA PRIVATE KEY" || block.Type == "DSA PRIVATE KEY":
		return parsedKey{}, keyder.Unsupported(block.Type[:3])
	case block.Headers["DEK-Info"] == "":
		return parseDER(block.Bytes, passphrase)
	}
	return withPassphrase(passphrase, func(phrase []byte) (parsedKey, error) {
		der, err := x509.DecryptPEMBlock(block, phrase) //nolint:staticcheck // weak, but `openssl ec -aes256` writes it
		defer clear(der)
		if err != nil && !errors.Is(err, x509.IncorrectPasswordError) {
			return parsedKey{}, errCipher
		}
		return parseDecrypted(der)
	})
}

// isAmong takes any of the blocks, since a chain of certificates has other keys too.
func isAmong(blocks []*pem.Block) func(public []byte) bool {
	var keys [][]byte
	for _, block := range blocks {
		if _, key, err := keyder.PublicKey(block.Bytes); err == nil {
			keys = append(keys, key)
		}
	}
	return func(public []byte) bool {
		return slices.ContainsFunc(keys, func(key []byte) bool { return bytes.Equal(key, public) })
	}
}
