package foreign

import (
	"bytes"
	"encoding/base64"
	"errors"
	"regexp"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/keyder"
)

// These shapes are loose, so that a damaged key gets the error of its own form.
var (
	keyFileShape  = regexp.MustCompile(`(?im)^\s*(scalar|tutti-key)\s*:`)
	commentLine   = regexp.MustCompile(`(?m)^\s*#.*`)
	sshShape      = regexp.MustCompile(`^(ssh-|ecdsa-sha2-|sk-|---- BEGIN SSH2 PUBLIC)`)
	jsonShape     = regexp.MustCompile(`(?m)^\s*[\[{]`)
	hexShape      = regexp.MustCompile(`^(0[xX].*|[[:xdigit:]]*)$`)
	wifShape      = regexp.MustCompile(`^(p2[a-z2-]+:)?[5KL9c][[:alnum:]]{46,54}$`)
	solanaShape   = regexp.MustCompile(`^[[:alnum:]]{80,90}$`)
	extendedShape = regexp.MustCompile(`^.(prv|pub).`)
	bip38Shape    = regexp.MustCompile(`^6P[[:alnum:]]{56}$`)
	addressShape  = regexp.MustCompile(`^(0x[[:xdigit:]]{40}|(bc|tb)1[a-z0-9]{39,59})$`)
	base58Address = regexp.MustCompile(`^[1-9A-HJ-NP-Za-km-z]{26,44}$`)
)

var errAddress = errors.New("this looks like an address, which is public: export the private key from its wallet")

func parseAnyKey(c curve.Name, saved []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	text, err := trim(saved, maxKeySize)
	switch {
	case err != nil:
		return parsedKey{}, err
	case keyder.Is(saved):
		return parseDER(saved, passphrase)
	case keyder.IsPEM(text):
		return parsePEM(c, text, passphrase)
	case sshShape.Match(text):
		return parsedKey{}, errors.New("this is an SSH public key: the private key is the file without .pub")
	case bytes.HasPrefix(text, []byte("PuTTY-User-Key-File")):
		return parsedKey{}, errors.New("this is a PuTTY key: export it from PuTTYgen as an OpenSSH key")
	case text[0] == '{':
		return parseKeystore(c, text, passphrase)
	case keyFileShape.Match(text):
		return parseKeyFile(c, text)
	case looksLikeWords(text):
		return parseWords(c, text, passphrase)
	case text[0] == '[':
		return parseSolanaJSON(text)
	case jsonShape.Match(text):
		return parsedKey{}, errors.New("the file has other text before its JSON: remove that")
	}
	return parseOneValue(c, text, passphrase)
}

// parseOneValue reads the forms that are a single string, however it was wrapped.
func parseOneValue(c curve.Name, text []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	uncommented := commentLine.ReplaceAll(text, nil)
	quoted := withoutSpace(uncommented)
	defer clear(uncommented)
	defer clear(quoted)
	value := bytes.Trim(quoted, `"'`)
	if der := derIn(value); der != nil {
		defer clear(der)
		return parseDER(der, passphrase)
	}
	switch {
	case len(value) == 0:
		return parseKeyFile(c, text)
	case addressShape.Match(value):
		return parsedKey{}, errAddress
	case hexShape.Match(value):
		return parseRaw(c, value)
	case wifShape.Match(value):
		return parseWIF(value)
	case bytes.ContainsRune(value, ':'):
		return parseKeyFile(c, text)
	case solanaShape.Match(value):
		return parseSolanaBase58(value)
	case bip38Shape.Match(value):
		return parsedKey{}, errors.New("this is a BIP-38 key, which Tutti does not open: decrypt it in a wallet, and import its WIF")
	case extendedShape.Match(value):
		return parseXPrv(value)
	case base58Address.Match(value):
		return parsedKey{}, errAddress
	}
	return parseRaw(c, value)
}

// derIn returns the DER that value has in hex or base64, or else nil.
func derIn(value []byte) []byte {
	der, err := decodeHex(value)
	if err != nil {
		der, err = base64.StdEncoding.AppendDecode(nil, value)
	}
	contents, whole := keyder.Sequence(der)
	// A raw key, or Base58, can pass for a sequence by chance.
	isRaw := len(der) == 32 || len(der) == 57 || len(der) == 64 || len(der) == 114 || wifShape.Match(value) || solanaShape.Match(value)
	if err != nil || !whole || isRaw || len(contents) == 0 {
		clear(der)
		return nil
	}
	return der
}
