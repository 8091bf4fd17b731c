package foreign

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"

	"github.com/tutti/tutti/curve"
)

// Package ssh's own errors can quote bytes of a damaged key.
var errOpenSSH = errors.New("the OpenSSH key is damaged")

// An openSSHHeader is the unencrypted start of a private key file.
type openSSHHeader struct {
	Cipher, KDF, KDFOptions string
	Keys                    uint32
	PublicKey               []byte
	Rest                    []byte `ssh:"rest"`
}

func parseOpenSSH(c curve.Name, block *pem.Block, passphrase func() ([]byte, error)) (parsedKey, error) {
	// The header settles the key's type before anyone is asked for a passphrase.
	header, public, err := readOpenSSHHeader(block.Bytes)
	if err != nil {
		return parsedKey{}, err
	}
	if err := expectCurve(c, curve.Ed25519); err != nil {
		return parsedKey{}, err
	}
	text := pem.EncodeToMemory(block)
	defer clear(text)
	opened, err := openOpenSSH(header.Cipher, text, passphrase)
	if err != nil {
		return parsedKey{}, err
	}
	private, ok := opened.(*ed25519.PrivateKey)
	if !ok {
		return parsedKey{}, errOpenSSH
	}
	defer clear(*private)
	scalar := seedExpanders[curve.Ed25519]((*private)[:ed25519.SeedSize])
	return parsedKey{curve: curve.Ed25519, scalar: scalar, public: public}, nil
}

func readOpenSSHHeader(file []byte) (header openSSHHeader, public []byte, err error) {
	body, ok := bytes.CutPrefix(file, []byte("openssh-key-v1\x00"))
	if !ok || ssh.Unmarshal(body, &header) != nil {
		return header, nil, errOpenSSH
	}
	key, err := ssh.ParsePublicKey(header.PublicKey)
	if err != nil {
		return header, nil, errOpenSSH
	}
	if key.Type() == ssh.KeyAlgoECDSA256 { // package ssh would put its secret in math/big
		return header, nil, fmt.Errorf("this OpenSSH key is of type %s: convert a copy with `ssh-keygen -p -m PKCS8 -f COPY`", key.Type())
	}
	if key.Type() != ssh.KeyAlgoED25519 {
		return header, nil, fmt.Errorf("this OpenSSH key is of type %s, and only %s can be imported", key.Type(), ssh.KeyAlgoED25519)
	}
	encoded := key.Marshal()
	return header, encoded[len(encoded)-ed25519.PublicKeySize:], nil
}

func openOpenSSH(cipher string, text []byte, passphrase func() ([]byte, error)) (any, error) {
	switch {
	case cipher == "none":
		key, err := ssh.ParseRawPrivateKey(text)
		if err != nil {
			return nil, errOpenSSH
		}
		return key, nil
	case cipher != "aes256-ctr" && cipher != "aes256-cbc":
		return nil, errors.New("the OpenSSH key's cipher is not supported: change it with `ssh-keygen -p -Z aes256-ctr`")
	case passphrase == nil:
		return nil, ErrPassphrase
	}
	phrase, err := passphrase()
	if err != nil {
		return nil, err
	}
	defer clear(phrase)
	key, err := ssh.ParseRawPrivateKeyWithPassphrase(text, phrase)
	if len(phrase) == 0 || errors.Is(err, x509.IncorrectPasswordError) {
		return nil, ErrPassphrase
	} else if err != nil {
		return nil, fmt.Errorf("%w, or was made with `ssh-keygen -a` above 2048", errOpenSSH)
	}
	return key, nil
}
