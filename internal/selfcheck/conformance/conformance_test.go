package conformance

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/tutti/tutti/internal/base/savedtext"
	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
)

func failures(cases []Case) []Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.OK })
}

func runFile(t *testing.T, name string, data []byte) []Case {
	t.Helper()
	return runEntry(t, name, &fstest.MapFile{Data: data})
}

// runEntry returns the cases about name from a folder that holds nothing else.
func runEntry(t *testing.T, name string, file *fstest.MapFile) []Case {
	t.Helper()
	suites, err := Run(fstest.MapFS{name: file})
	if err != nil || len(suites) != 1 {
		t.Fatalf("%d suites, %v", len(suites), err)
	}
	return slices.DeleteFunc(suites[0].Cases, func(c Case) bool { return c.File != name })
}

func wantSameWhenResaved(t *testing.T, name string, data []byte) {
	t.Helper()
	unix := strings.ReplaceAll(string(data), "\r\n", "\n")
	windows := "\ufeff" + strings.ReplaceAll(unix, "\n", "\r\n")
	units, want := utf16.Encode([]rune(windows)), runFile(t, name, data)
	for form, resaved := range map[string][]byte{
		"LF":           []byte(unix),
		"CRLF and BOM": []byte(windows),
		"UTF-16LE":     must(binary.Append(nil, binary.LittleEndian, units)),
		"UTF-16BE":     must(binary.Append(nil, binary.BigEndian, units)),
	} {
		if !slices.Equal(runFile(t, name, resaved), want) {
			t.Errorf("%s reads differently as %s", name, form)
		}
	}
}

func TestFolderWithoutSuitesIsAnError(t *testing.T) {
	for _, files := range []fs.FS{nil, fstest.MapFS{}, fstest.MapFS{"bip999/other.json": {}, "README.md": {}}} {
		if suites, err := Run(files); !errors.Is(err, ErrNoSuites) {
			t.Errorf("%v: %v, %v", files, suites, err)
		}
	}
}

func TestEveryMissingFileOfTheManifestIsReported(t *testing.T) {
	files := fstest.MapFS{"bip999/other.json": {}}
	var want, got []string
	for _, file := range vectors.Manifest() {
		files[path.Dir(file.Name)+"/notes.txt"] = &fstest.MapFile{}
		if file.Extracted {
			want = append(want, file.Name+": skipped")
		} else {
			want = append(want, file.Name+": the file is missing")
		}
	}
	for _, suite := range must(Run(files)) {
		for _, c := range failures(suite.Cases) {
			got = append(got, c.File+": "+c.Got)
		}
		for _, name := range suite.Skipped {
			got = append(got, name+": skipped")
		}
	}
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnusableFileIsOneClearFailure(t *testing.T) {
	for name, content := range generatedFiles() {
		for want, file := range map[string]*fstest.MapFile{
			"the file is empty":               {Data: []byte("\ufeff \r\n")},
			"the file is larger than 256 KiB": {Data: []byte(content + strings.Repeat("\n", maxFileSize))},
			savedtext.ErrNUL.Error():          {Data: []byte("{\x00}\x00")},
			"not a regular file":              {Mode: fs.ModeNamedPipe},
		} {
			if cases := runEntry(t, name, file); len(cases) != 1 || cases[0].OK || cases[0].Got != want {
				t.Errorf("%s: got %+v, want %s", name, cases, want)
			}
		}
	}
}

func TestFileWithoutCasesPassesNothing(t *testing.T) {
	for name, content := range generatedFiles() {
		header, _, _ := strings.Cut(content[:min(len(content)-1, 100)], "\n")
		for _, text := range []string{
			header, "null", "{}", "[]", "[{}]", "[null]", "0", `"`, "\xff\xfe\x00", "<html>",
			`{"pubkeys":[],"sorted_pubkeys":[]}`,
			`{"valid_test_cases":{}}`,
			`{"cases":[{},null],"test_cases":[{},null],"valid_test_cases":[{},null],"error_test_cases":[{},null]}`,
		} {
			if cases := runFile(t, name, []byte(text)); len(cases) == 0 || len(failures(cases)) != len(cases) {
				t.Errorf("%s holding %q: %+v", name, text, cases)
			}
		}
	}
}

func TestMalformedFieldIsNamed(t *testing.T) {
	const table, tweaks = "bip340/test-vectors.csv", "bip327/tweak_vectors.json"
	files := generatedFiles()
	for _, test := range []struct{ file, old, replacement, want string }{
		{table, "\n0,", "\nzero,", `bad index "zero"`},
		{table, "\n1,", "\n0,", "index 0 does not follow 0"},
		{table, "\n0,", "\n0,x", "secret key: bad hex"},
		{table, "TRUE", "maybe", `bad verification result "maybe"`},
		{table, "negated", "", "no known reason"},
		{table, "TRUE,", "TRUE", "wrong number of fields"},
		{tweaks, `"key_indices":[0]`, `"key_indices":[2]`, "index 2 is outside the 2 pubkeys"},
		{tweaks, `"is_xonly":[true]`, `"is_xonly":[]`, "is_xonly has 0 entries for 1 tweaks"},
		{tweaks, `"signer_index":0`, `"signer_index":null`, "signer_index is missing"},
		{tweaks, `"expected"`, `"other"`, "expected is missing"},
		{tweaks, `"tweaks":["`, `"tweaks":["00`, "one of the tweaks has 33 bytes, not 32"},
		{tweaks, `"sk":"`, `"sk":"0`, "bad hex"},
	} {
		failed := failures(runFile(t, test.file, []byte(strings.Replace(files[test.file], test.old, test.replacement, 1))))
		if len(failed) == 0 || !strings.Contains(failed[0].Got, test.want) {
			t.Errorf("got %+v, want %s", failed, test.want)
		}
	}
}

func TestBatchVerifierThatDisagreesFailsTheCase(t *testing.T) {
	data := []byte(generatedFiles()["bip340/test-vectors.csv"])
	for index, verdict := range [][]int{{0}, nil} { // row 0 is valid, row 1 is not
		scheme := bip340Scheme()
		scheme.verifyBatch = func([]*signatureRow) []int { return verdict }
		if c := must(scheme.runCSV(2)(data))[index]; c.OK || !strings.Contains(c.Got, "batch verification disagrees") {
			t.Errorf("%+v", c)
		}
	}
}
