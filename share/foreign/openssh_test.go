package foreign

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/tutti/tutti/curve"
)

var sshSeed = bytes.Repeat([]byte{0x5e}, ed25519.SeedSize)

func encodeSSH(t testing.TB, key any, passphrase string) []byte {
	block, err := ssh.MarshalPrivateKey(key, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	}
	if err != nil {
		t.Fatal(err)
	}
	return pem.EncodeToMemory(block)
}

func sshKeyByPackage(t testing.TB, passphrase string) (text, public []byte) {
	key := ed25519.NewKeyFromSeed(sshSeed)
	return encodeSSH(t, key, passphrase), key[32:]
}

func sshKey(t *testing.T, passphrase string) (text, public []byte) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		return sshKeyByPackage(t, passphrase)
	}
	file := filepath.Join(t.TempDir(), "key")
	if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-a", "2", "-C", "test", "-N", passphrase, "-f", file).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	text, err := os.ReadFile(file)
	line, lineErr := os.ReadFile(file + ".pub")
	key, _, _, _, keyErr := ssh.ParseAuthorizedKey(line)
	if err := errors.Join(err, lineErr, keyErr); err != nil {
		t.Fatal(err)
	}
	return text, key.(ssh.CryptoPublicKey).CryptoPublicKey().(ed25519.PublicKey)
}

func typing(passphrase string) func() ([]byte, error) {
	return func() ([]byte, error) { return []byte(passphrase), nil }
}

func TestOpenSSHKeysKeepTheirPublicKey(t *testing.T) {
	for passphrase, callback := range map[string]func() ([]byte, error){"": nil, "correct horse": typing("correct horse")} {
		text, public := sshKey(t, passphrase)
		for _, text := range [][]byte{text, []byte(asOnWindows(string(text)))} {
			whole, hasChainCode, err := ParseKey("", text, callback)
			if err != nil || hasChainCode || whole.Public().Curve() != curve.Ed25519 || !bytes.Equal(whole.Public().Key(), public) {
				t.Errorf("with passphrase %q: %v", passphrase, err)
			}
		}
	}
}

func TestEncryptedOpenSSHKeyNeedsItsPassphrase(t *testing.T) {
	text, _ := sshKey(t, "correct horse")
	for _, callback := range []func() ([]byte, error){nil, typing(""), typing("wrong horse")} {
		if _, _, err := ParseKey("", text, callback); !errors.Is(err, ErrPassphrase) {
			t.Errorf("got %v", err)
		}
	}
	if _, _, err := ParseKey("", text, func() ([]byte, error) { return nil, os.ErrClosed }); !errors.Is(err, os.ErrClosed) {
		t.Errorf("the callback's error became %v", err)
	}
}

func TestUnusableOpenSSHKeysAreRefusedWithoutAPrompt(t *testing.T) {
	text, _ := sshKeyByPackage(t, "")
	block, _ := pem.Decode(text)
	edited := func(from, to []byte) []byte {
		return pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: bytes.Replace(block.Bytes, from, to, 1)})
	}
	p256, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	prompt := func() ([]byte, error) { return nil, errors.New("prompted") }
	for cause, text := range map[string][]byte{
		"of type ecdsa-sha2-nistp256": encodeSSH(t, p256, "passphrase"),
		"a line is missing":           text[:len(text)/2],
		"more than one key":           slices.Concat(text, text),
		"its DER is of a kind":        bytes.ReplaceAll(text, []byte("OPENSSH"), []byte("EC")),
		"halves do not match":         edited(sshSeed, make([]byte, 32)),
		"cipher is not supported":     edited([]byte("none"), []byte("3des")),
		"OpenSSH key is damaged":      edited(sshSeed, sshSeed[1:]),
	} {
		_, _, err := ParseKey("", text, prompt)
		wantRefusal(t, err, cause)
	}
	if _, _, err := ParseKey(curve.Secp256k1, text, prompt); !errors.Is(err, ErrWrongCurve) {
		t.Errorf("got %v", err)
	}
}
