package bitcoin

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/btc/miniscript"
)

// scripts says of each, with K for a key's push, whether it is understood.
var scripts = map[string]bool{
	"K ac": true, "K ad K ac": true, "K ac K ba 52 9c": true, "K ac 51 9c": true,
	"K ad 029000 b2": true, "029000 b2 75 K ac": true, "51 b1 69 K ac K ba 51 9c": true,
	"": false, "K": false, "K ad": false, "K ac K ac": false, "K ac K ba": false, "K ac K ba 53 9c": false, "K ac K ba 00 9c": false,
	"ab K ac": false, "K ac 50": false, "K ad 00 b2": false, "K ad 0105 b2": false, "K ad 029080 b2": false, "0101 ac": false, "K ad K ba 51 9c": false,
}

func assemble(text string) []byte {
	script, _ := hex.DecodeString(strings.NewReplacer(" ", "", "K", "20"+strings.Repeat("07", 32)).Replace(text))
	return script
}

func TestOnlyKnownScriptsAreUnderstood(t *testing.T) {
	for text, want := range scripts {
		if got := readScript(miniscript.Tapscript, assemble(text)).conditions != nil; got != want {
			t.Errorf("%q: understood is %t", text, got)
		}
	}
}
