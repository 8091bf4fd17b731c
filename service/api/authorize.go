package api

import (
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"time"

	"github.com/tutti/tutti/service/internal/auth"
)

// MaxLifetime is how far ahead a call may expire.
const MaxLifetime = auth.MaxLifetime

// A Call is an HTTP request, for callers who send it without a [Client].
type Call struct {
	Method string
	// Target is the path with its query.
	Target string
	Body   []byte
}

// Authorization returns the value of that header, which serves once. The key is an Ed25519 key.
// Every signer verifies the header for itself, so the one that receives the call can change nothing.
func (c Call) Authorization(caller string, key crypto.Signer, expires time.Time) (string, error) {
	if !isEd25519(key) {
		return "", errors.New("a caller needs an Ed25519 key")
	}
	call := auth.Call{Method: c.Method, Target: c.Target, Body: c.Body}
	if err := call.Sign(caller, key, expires); err != nil {
		return "", err
	}
	return call.Authorization, nil
}

func isEd25519(key crypto.Signer) bool {
	switch key := key.(type) {
	case nil:
		return false
	case ed25519.PrivateKey:
		return len(key) == ed25519.PrivateKeySize
	}
	_, ok := key.Public().(ed25519.PublicKey)
	return ok
}

// ParseCallerKey reads an Ed25519 key in PKCS #8 PEM, as tutti caller keygen and openssl write it.
func ParseCallerKey(file []byte) (ed25519.PrivateKey, error) {
	if block, _ := pem.Decode(file); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("it is no unencrypted Ed25519 key in PKCS #8 PEM; tutti caller keygen makes one")
}
