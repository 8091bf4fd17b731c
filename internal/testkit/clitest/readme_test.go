package clitest_test

import (
	"crypto/ed25519"
	"encoding/hex"
	"testing"

	"github.com/tutti/tutti/internal/testkit/clitest"
)

func TestFiveCommandsOfTheReadme(t *testing.T) {
	s := clitest.New(t)
	guide := s.Guide("README.md")
	guide.Next()
	printed := guide.Next()
	key, _ := hex.DecodeString(s.Run("carol", "keys").Field("key", "public_key"))
	signature, _ := hex.DecodeString(printed["alice"])
	if printed["bob"] != printed["alice"] || !ed25519.Verify(key, []byte("hello"), signature) {
		t.Fatal(printed)
	}
}
