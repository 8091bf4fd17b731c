package conformance

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/internal/testkit/vectortest"
)

const aggregationFile = "schnorr-2018/aggregation.json"

// officialFiles reads the manifest's files into memory.
func officialFiles(t *testing.T) fstest.MapFS {
	t.Helper()
	dir := vectortest.Dir(t)
	files := fstest.MapFS{}
	for _, file := range vectors.Manifest() {
		data, err := fs.ReadFile(os.DirFS(dir), file.Name)
		if err == nil {
			files[file.Name] = &fstest.MapFile{Data: data}
		} else if !file.Extracted || !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
	}
	return files
}

func isFROST(name string) bool {
	return strings.HasPrefix(name, "rfc9591/") || strings.HasPrefix(name, "bip445/")
}

// smallFiles leaves out those that are too costly to run once for every edit.
func smallFiles(t *testing.T) fstest.MapFS {
	files := officialFiles(t)
	maps.DeleteFunc(files, func(name string, _ *fstest.MapFile) bool { return isFROST(name) })
	return files
}

func TestOfficialVectors(t *testing.T) {
	files := officialFiles(t)
	want := map[string]int{"bip340": 19, "bip327": 56, "schnorr-2018": 16 + 18, "rfc9591": 5 + 2, "bip445": 254}
	if files[aggregationFile] != nil {
		want["schnorr-2018"] += 2
	}
	suites, err := Run(files)
	if err != nil || len(suites) != len(want) {
		t.Fatalf("%d suites, %v", len(suites), err)
	}
	for _, suite := range suites {
		for _, c := range failures(suite.Cases) {
			t.Errorf("%+v", c)
		}
		if suite.Passed() != want[suite.Name] {
			t.Errorf("%s: %d cases pass, want %d", suite.Name, suite.Passed(), want[suite.Name])
		}
		t.Logf("%s: %d passed", suite.Name, suite.Passed())
	}
}

func TestOfficialFilesHaveTheManifestsSums(t *testing.T) {
	files := officialFiles(t)
	for _, file := range vectors.Manifest() {
		if stored := files[file.Name]; stored != nil && fmt.Sprintf("%x", sha256.Sum256(stored.Data)) != file.SHA256 {
			t.Errorf("%s differs from the pinned file", file.Name)
		}
	}
}

func TestExtractedFileMayBeAbsent(t *testing.T) {
	files := officialFiles(t)
	delete(files, aggregationFile)
	suites, err := Run(files)
	if err != nil {
		t.Fatal(err)
	}
	if draft := suites[2]; draft.Failed() != 0 || !slices.Equal(draft.Skipped, []string{aggregationFile}) {
		t.Errorf("%d failed, skipped %v", draft.Failed(), draft.Skipped)
	}
}

// Each edit is applied to every place where it matches, one place at a time,
// and must fail exactly the one case that it touches.
func TestTamperedCaseFails(t *testing.T) {
	edits := []struct{ name, pattern, replacement string }{
		{"expected value", `("(?:expected|expected_secnonce|expected_pubnonce|signature|aggregate_public_key)": (?:\[\s*)?")\w{3}`, `${1}FFF`},
		{"blamed signer", `"signer": \d`, `"signer": 7`},
		{"aggregator blamed for a signer", `"signer": \d`, `"signer": null`},
		{"signer blamed for the aggregator", `"signer": null`, `"signer": 0`},
		{"contribution", `"contrib": "(pubkey|pubnonce|aggnonce|aggothernonce)"`, `"contrib": "psig"`},
		{"unknown contribution", `"contrib": "`, `"contrib": "x`},
		{"error type", `"type": "`, `"type": "x`},
		{"value error", `"message": "The (tweak|signer)[^"]*"`, `"message": "It cannot be infinity."`},
		{"unknown value error", `"message": "The [^"]*"`, `"message": "No."`},
		{"cause of a bad point", `wrong tag|exceeds field size`, `does not correspond to an X coordinate`},
		{"cause of a bad partial", `Wrong sign`, `exceeds group size`},
		{"cause of a bad signature", `negated|is infinite|is equal to field size|not on the curve`, `equal to curve order`},
		{"unknown cause", `negated`, `changed`},
		{"library's error", `signature verification failed`, `s is larger`},
		{"valid called invalid", `,TRUE,("?)`, `,FALSE,${1}negated`},
		{"invalid called valid", `,FALSE,`, `,TRUE,`},
		{"invalid called valid in JSON", `"result": false`, `"result": true`},
		{"secret key", `(?m)^(\d+),[0-9A-F]{8}`, `$1,12345678`},
		{"index out of range", `"(key|nonce|pnonce|psig)_indices": \[\s*\d`, `"${1}_indices": [99`},
		{"negative index", `"(msg|aggnonce|secnonce)_index": \d`, `"${1}_index": -1`},
		{"missing index", `"(msg|aggnonce)_index"`, `"other"`},
		{"bad hex", `"(sig|aggothernonce|rand_)": "`, `"$1": "zz`},
	}
	files := smallFiles(t)
	for _, edit := range edits {
		pattern, applied := regexp.MustCompile(edit.pattern), 0
		for name, file := range files {
			for _, match := range pattern.FindAllSubmatchIndex(file.Data, -1) {
				replacement := pattern.Expand(nil, []byte(edit.replacement), file.Data, match)
				tampered := slices.Concat(file.Data[:match[0]], replacement, file.Data[match[1]:])
				if failed := failures(runFile(t, name, tampered)); len(failed) != 1 || failed[0].Index == NoIndex {
					t.Errorf("%s in %s at byte %d: failures %+v", edit.name, name, match[0], failed)
				}
				applied++
			}
		}
		if applied == 0 {
			t.Errorf("%s: nothing to tamper with", edit.name)
		}
	}
}

func TestTruncatedOfficialFileFails(t *testing.T) {
	for name, file := range smallFiles(t) {
		lines := strings.SplitAfter(strings.TrimSpace(string(file.Data)), "\n")
		for kept := range lines {
			if len(failures(runFile(t, name, []byte(strings.Join(lines[:kept], ""))))) == 0 {
				t.Errorf("the first %d lines of %s pass", kept, name)
			}
		}
	}
}

func TestMissingGroupFails(t *testing.T) {
	groups := 0
	for name, file := range officialFiles(t) {
		for _, group := range regexp.MustCompile(`"(\w*cases)"`).FindAllSubmatch(file.Data, -1) {
			groups++
			failed := failures(runFile(t, name, bytes.Replace(file.Data, group[0], []byte(`"other"`), 1)))
			if len(failed) != 1 || failed[0].Group != string(group[1]) {
				t.Errorf("%s without %s: failures %+v", name, group[1], failed)
			}
		}
	}
	if groups < 15 {
		t.Errorf("found only %d groups", groups)
	}
}

func TestResavedOfficialFilesReadTheSame(t *testing.T) {
	for name, file := range officialFiles(t) {
		wantSameWhenResaved(t, name, file.Data)
	}
}

func TestRunSuiteAgreesWithRun(t *testing.T) {
	files := officialFiles(t)
	delete(files, "bip327/tweak_vectors.json")
	content := func(path string) ([]byte, bool) {
		data, err := files.ReadFile(path)
		return data, err == nil
	}
	suites, err := Run(files)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range suites {
		if got, err := RunSuite(want.Name, content); err != nil || !slices.Equal(got.Cases, want.Cases) {
			t.Errorf("%s: %+v, %v", want.Name, got, err)
		}
	}
	if _, err := RunSuite("bip999", content); !errors.Is(err, ErrNoSuites) {
		t.Errorf("an unknown suite gives %v", err)
	}
}
