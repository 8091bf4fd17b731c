package verifier

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tutti/tutti/lab/internal/bridge"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/labtest"
)

func TestSoloSignaturesVerifyBothWays(t *testing.T) {
	methods, digest := Methods(), strings.Repeat("ab", 32)
	WarmUp(methods.Call)
	var first, second struct{ OK exhibit.Signed }
	for _, reply := range []any{&first, &second} {
		if err := bridge.Unmarshal([]byte(methods.Call("solo", `{"digest":"`+digest+`"}`)), reply); err != nil {
			t.Fatal(err)
		}
	}
	if !first.OK.Valid() || first.OK.Digest[31] != 0xab || first.OK.PublicKey == second.OK.PublicKey {
		t.Fatalf("%x, then %x", first, second)
	}
	second.OK.Signature[63] ^= 1
	for signed, want := range map[exhibit.Signed]string{first.OK: `{"ok":{"valid":true}}`, second.OK: `{"ok":{"valid":false}}`} {
		if got := methods.Call("verify", bridge.Marshal(signed)); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestTheModuleLinksNoneOfOurArithmetic(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "../wasm/verifier")
	list.Env = append(list.Environ(), "GOOS=js", "GOARCH=wasm")
	linked := string(labtest.Must(list.Output()))
	if !strings.Contains(linked, "btcec") || strings.Contains(linked, "tutti/curve") || strings.Contains(linked, "tutti/internal/base/taghash") {
		t.Error(linked)
	}
}
