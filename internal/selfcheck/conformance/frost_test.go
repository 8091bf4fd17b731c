//go:build !wasm

package conformance

import (
	"bytes"
	"regexp"
	"testing"
)

// The files are large, so each edit is made everywhere at once, and must fail
// as many cases as it touches.
func TestTamperedFROSTCasesFail(t *testing.T) {
	files := officialFiles(t)
	for _, edit := range []struct{ pattern, replacement string }{
		{`("(?:expected|sig)": (?:\[\s*)?")\w{6}`, `${1}FFFFFF`},
		{`("signer_index": )\w+(,\s*"contrib")`, `${1}7$2`},
		{`"contrib": "(pubnonce|aggnonce|aggothernonce)"`, `"contrib": "psig"`},
		{`"message": "The (signer|participant|tweak|provided)[^"]*"`, `"message": "The result of tweaking cannot be infinity."`},
		{`"type": "`, `"type": "x`},
		{`unknown tag|all zeros|fails the verification equation`, `exceeds the field size`},
		{`(?s)^(.*"sig_share": ")\w{6}`, `${1}ffffff`},
		{`(?s)^(.*"binding_nonce_commitment": ")\w{6}`, `${1}ffffff`},
	} {
		pattern, applied := regexp.MustCompile(edit.pattern), 0
		for name, file := range files {
			if !isFROST(name) {
				continue
			}
			touched := len(pattern.FindAllIndex(file.Data, -1))
			if touched == 0 {
				continue
			}
			applied++
			if failed := failures(runFile(t, name, pattern.ReplaceAll(file.Data, []byte(edit.replacement)))); len(failed) != touched {
				t.Errorf("%s in %s: %d edits, %d failures", edit.pattern, name, touched, len(failed))
			}
		}
		if applied == 0 {
			t.Errorf("%s: nothing to tamper with", edit.pattern)
		}
	}
}

func TestFROSTFileShortOfCasesFails(t *testing.T) {
	list := regexp.MustCompile(`"\w+_tests"|"final_output"`)
	for name, file := range officialFiles(t) {
		if !isFROST(name) {
			continue
		}
		for _, text := range [][]byte{[]byte("{}"), []byte(`{"valid_tests":[{},null],"error_tests":[{}]}`), bytes.Replace(file.Data, list.Find(file.Data), []byte(`"other"`), 1)} {
			if len(failures(runFile(t, name, text))) == 0 {
				t.Errorf("%s passes as %.40q", name, text)
			}
		}
	}
}
