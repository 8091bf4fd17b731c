package clitest_test

import (
	"crypto/ed25519"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
)

// wantSignature takes the key and the signature in hex.
func wantSignature(t *testing.T, keyHex, message, signatureHex string) {
	t.Helper()
	key, _ := hex.DecodeString(keyHex)
	signature, _ := hex.DecodeString(signatureHex)
	if !ed25519.Verify(key, []byte(message), signature) {
		t.Fatalf("%q is no signature of %q", signatureHex, message)
	}
}

func TestFiveCommandsOfTheReadme(t *testing.T) {
	s := clitest.New(t)
	guide := s.Guide("README.md")
	guide.Next()
	printed := guide.Next()
	if printed["bob"] != printed["alice"] {
		t.Fatal(printed)
	}
	wantSignature(t, s.Run("carol", "keys").Field("key", "public_key"), "hello", printed["alice"])
}

func TestTutorial(t *testing.T) {
	s := clitest.New(t)
	guide := s.Guide("docs/tutorial.md")
	created := guide.Next()
	key := s.Run("carol", "keys").Field("key", "public_key")
	for person, printed := range created {
		if !strings.Contains(printed, key) {
			t.Errorf("%s is not shown the key:\n%s", person, printed)
		}
	}
	wantSignature(t, key, "hello", guide.Next()["bob"])
	guide.Words["PUBLIC_KEY"] = key
	if verdict := guide.Next()["carol"]; verdict != "valid" {
		t.Fatal(verdict)
	}
	guide.Next() // Carol loses her home
	if left := s.Run("carol", "keys").Events; len(left) != 0 {
		t.Fatalf("the home is not lost: %v", left)
	}
	wantSignature(t, key, "I am back", guide.Next()["bob"])
}

func TestPassphraseGuide(t *testing.T) {
	s := clitest.New(t)
	s.CreateKey(member.KeySpec{Name: "treasury", Scheme: "frost-ed25519", Threshold: 2, Members: 3}, member.Options{})
	key := s.Run("carol", "keys").Field("key", "public_key")
	guide := s.Guide("docs/guides/passphrase.md")
	guide.Words["IDENTITY"] = guide.Next()["carol"]
	guide.Next()
	signed := s.Sign([]string{"carol-new", "bob"}, "treasury", "--message", "hello")
	wantSignature(t, key, "hello", signed.Field("signature", "signature"))
	if old := s.Start("carol", "sign", "treasury", "--message", "hello")(); !strings.Contains(old.Field("error", "message"), "carol's share of treasury is outdated") {
		t.Errorf("the old home is not stopped: %+v", old)
	}
}
