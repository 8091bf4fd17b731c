package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/stage"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/member"
)

func tssLibFiles(t *testing.T, kind string) []string {
	dir, _ := vectors.Locate()
	files, _ := filepath.Glob(filepath.Join(dir, "tss-lib", "*"+kind+"*", "*.json"))
	if len(files) != 5 && os.Getenv("CI") != "true" {
		t.Skip("needs tss-lib's five fixtures of each kind under tss-lib/ in $TUTTI_VECTORS")
	}
	if len(files) != 5 {
		t.Fatalf("found %d %s fixtures", len(files), kind)
	}
	return files
}

// tssLibKey reads the coordinates of the public key from a fixture itself.
func tssLibKey(t *testing.T, file string) (x, y *big.Int) {
	var fixture struct{ ECDSAPub, EDDSAPub *struct{ Coords [2]*big.Int } }
	content, _ := os.ReadFile(file)
	if err := json.Unmarshal(content, &fixture); err != nil {
		t.Fatal(err)
	}
	coordinates := cmp.Or(fixture.ECDSAPub, fixture.EDDSAPub).Coords
	return coordinates[0], coordinates[1]
}

// migrateAndSign imports each file as one of five members, and has the last three sign "hello".
func migrateAndSign(t *testing.T, files []string) (show.KeyEvent, show.SignatureEvent) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	s, err := stage.New(ctx, quiet(), succeeds(exec.LookPath("tutti")))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	names := []string{"alice", "bob", "carol", "dave", "erin"}
	key, err := s.Generate(names, []string{"import", "tss-lib", files[0], "--name", "treasury", "--members", "5"}, func(i int) []string {
		return []string{"import", "tss-lib", files[i], "--join", "-"}
	})
	if err != nil || key.Threshold != 3 {
		t.Fatalf("%+v, %v", key, err)
	}
	signature, err := s.Sign("treasury", names[2:], member.Message([]byte("hello")))
	if err != nil {
		t.Fatal(err)
	}
	return key, signature
}

func TestTSSLibEdDSASharesMigrateAndSign(t *testing.T) {
	files := tssLibFiles(t, "eddsa")
	x, y := tssLibKey(t, files[0])
	original := y.FillBytes(make([]byte, 32))
	slices.Reverse(original)
	original[31] |= byte(x.Bit(0)) << 7

	key, signature := migrateAndSign(t, files)
	if !bytes.Equal(key.PublicKey, original) || !ed25519.Verify(original, []byte("hello"), signature.Signature) {
		t.Fatalf("no signature under the original key: %+v, %+v", key, signature)
	}
}

func TestTSSLibECDSASharesMigrateAndSign(t *testing.T) {
	files := tssLibFiles(t, "ecdsa")
	x, y := tssLibKey(t, files[0])
	original := append([]byte{2 + byte(y.Bit(0))}, x.FillBytes(make([]byte, 32))...)

	want := fmt.Sprintf(`"scheme":"dkls23","curve":"secp256k1","threshold":3,"members":5,"epoch":0,"public_key":"%x"`, original)
	for _, file := range files {
		if code, stdout, _ := runInProcess(t.Context(), nil, "import", "tss-lib", file, "--dry-run", "--json"); code != 0 || !strings.Contains(stdout, want) {
			t.Fatal(code, stdout)
		}
	}
	for flag, refusal := range map[string]string{"--scheme=frost-bip340": "makes other signatures", "--curve=p256": "the key is on secp256k1"} {
		if code, _, stderr := runInProcess(t.Context(), nil, "import", "tss-lib", files[0], "--dry-run", flag); code != 2 || !strings.Contains(stderr, refusal) {
			t.Error(flag, code, stderr)
		}
	}

	key, signature := migrateAndSign(t, files)
	valid, _ := independent.VerifyECDSA("secp256k1", original, sha256.Sum256([]byte("hello")), signature.Signature)
	if !valid || !bytes.Equal(key.PublicKey, original) || key.Scheme != "dkls23" {
		t.Fatalf("no signature under the original key: %+v, %+v", key, signature)
	}
}
