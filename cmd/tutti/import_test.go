package main

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"io"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/conformance/vectors"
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

func TestTSSLibSharesMigrateAndSign(t *testing.T) {
	files := tssLibFiles(t, "eddsa")
	// The fixture's own coordinates, encoded as RFC 8032 does.
	var fixture struct{ EDDSAPub struct{ Coords [2]*big.Int } }
	content, _ := os.ReadFile(files[0])
	if err := json.Unmarshal(content, &fixture); err != nil {
		t.Fatal(err)
	}
	original := fixture.EDDSAPub.Coords[1].FillBytes(make([]byte, 32))
	slices.Reverse(original)
	original[31] |= byte(fixture.EDDSAPub.Coords[0].Bit(0)) << 7

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	s, err := newApp(nil, io.Discard, io.Discard).newStage(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	s.program, _ = exec.LookPath("tutti")
	names := strings.Fields(demoNames)[:5]
	cast := []*actor{s.start(names[0], "", "import", "tss-lib", files[0], "--name", demoKey, "--members", "5", "--as", names[0], "--via", "mailbox")}
	invite, err := expect[inviteEvent](cast[0])
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range names[1:] {
		cast = append(cast, s.start(name, invite.Invite, "import", "tss-lib", files[i+1], "--join", "-", "--as", name))
	}
	key, err := agree(cast, func(a, b groupKeyEvent) bool { return a.Fingerprint == b.Fingerprint })
	if err != nil || !bytes.Equal(key.PublicKey, original) || key.Threshold != 3 {
		t.Fatalf("%+v, %v", key, err)
	}
	signature, err := demoSigning(s, names[2:], []byte("hello"))
	if err != nil || !ed25519.Verify(original, []byte("hello"), signature.Signature) {
		t.Fatalf("no signature under the original key: %v", err)
	}
}

func TestTSSLibECDSASharesParseAndGoNoFurther(t *testing.T) {
	for _, file := range tssLibFiles(t, "ecdsa") {
		code, stdout, _ := runInProcess(t.Context(), nil, "import", "tss-lib", file, "--dry-run", "--json")
		if code != 0 || !strings.Contains(stdout, `"curve":"secp256k1","threshold":3,"members":5`) {
			t.Fatal(code, stdout)
		}
		if code, _, stderr := runInProcess(t.Context(), nil, "import", "tss-lib", file, "--name", "k", "--yes"); code != 2 || !strings.Contains(stderr, "no threshold ECDSA") {
			t.Fatal(code, stderr)
		}
	}
}
