package wallet

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
)

func officialFile(t *testing.T, suite conformance.Extension) []byte {
	t.Helper()
	var data []byte
	dir, err := vectors.Locate()
	if err == nil {
		data, err = os.ReadFile(filepath.Join(dir, suite.Suite, suite.File))
	}
	if (errors.Is(err, vectors.ErrNotFound) || errors.Is(err, fs.ErrNotExist)) && os.Getenv("CI") != "true" {
		t.Skip("no test vectors: run `go run ./cmd/tutti vectors fetch`, or set TUTTI_VECTORS")
	} else if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestOfficialVectors(t *testing.T) {
	want := map[string]int{"bip32": 17 + 16, "bip86": 3, "bip328": 3, "bip341": 7 + 7, "bip373": 14 + 10, "bip390": 6 + 14}
	for _, suite := range Suites() {
		t.Run(suite.Suite, func(t *testing.T) {
			cases, err := suite.Run(officialFile(t, suite))
			if err != nil || len(cases) != want[suite.Suite] {
				t.Fatalf("%d cases, %v", len(cases), err)
			}
			for _, c := range cases {
				if !c.OK {
					t.Errorf("%+v", c)
				}
			}
		})
	}
}

func TestFilesHaveTheManifestsSums(t *testing.T) {
	for i, suite := range Suites() {
		pinned := vectors.WalletManifest()[i]
		if pinned.Name != suite.Suite+"/"+suite.File || fmt.Sprintf("%x", sha256.Sum256(officialFile(t, suite))) != pinned.SHA256 {
			t.Errorf("%s differs from the pinned file", pinned.Name)
		}
	}
}

func TestTamperedFileFails(t *testing.T) {
	fields := map[string][]string{
		"bip32":  {"xpub", "xprv", "reason"},
		"bip86":  {"internal_key", "scriptPubKey", "address"},
		"bip328": {"aggregate_pubkey", "xpub"},
		"bip341": {"bip350Address", "script", "sigHash", "tweakedPrivkey"},
		"bip373": {"aggregate_pubkey", "stage", "base64"},
		"bip390": {"descriptor", "reason"},
	}
	for _, suite := range Suites() {
		t.Run(suite.Suite, func(t *testing.T) {
			data := officialFile(t, suite)
			for _, field := range append(fields[suite.Suite], "") {
				tampered := regexp.MustCompile(`("`+field+`": ")[^"]{1,24}`).ReplaceAll(data, []byte("${1}111111111111111111111111"))
				if field == "" {
					tampered = []byte("null")
				}
				if cases, err := suite.Run(tampered); err != nil || (conformance.Suite{Cases: cases}).Failed() == 0 {
					t.Errorf("with another %q, no case fails: %v", field, err)
				}
			}
		})
	}
}
