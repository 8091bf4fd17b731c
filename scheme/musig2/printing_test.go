package musig2

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
)

func everyFormat() (formats []string) {
	for verb := 'A'; verb <= 'z'; verb++ {
		for _, flag := range []string{"", "+", "#"} {
			formats = append(formats, "%"+flag+string(verb))
		}
	}
	return formats
}

func TestSecretsPrintAsPlaceholders(t *testing.T) {
	r := newRun(1, 1)
	for _, format := range everyFormat() {
		if strings.ContainsAny(format, `Tpw[\`) { // fmt handles these without asking the value
			continue
		}
		got := fmt.Sprintf(strings.Repeat(format, 4), r.secrets[0], *r.secrets[0], r.secretNonces[0], *r.secretNonces[0])
		if got != "[secret key][secret key][secret nonce][secret nonce]" {
			t.Errorf("%s prints %s", format, got)
		}
	}
}

// fmt prints unexported fields by reflection, without calling their methods.
func TestSecretsInUnexportedFieldsAreNotPrinted(t *testing.T) {
	r := newRun(2, 1)
	secret := r.secrets[0]
	nonce := r.secretNonces[0]
	type wrapper struct {
		key      SecretKey
		keyRef   *SecretKey
		nonce    SecretNonce
		nonceRef *SecretNonce
		boxed    []any
	}
	wrapped := wrapper{*secret, secret, *nonce, nonce, []any{secret, nonce, NonceInputs{SecretKey: secret}}}
	var output strings.Builder
	for _, format := range everyFormat() {
		for _, value := range []any{wrapped, &wrapped, *secret, *nonce} {
			fmt.Fprintf(&output, format, value)
		}
	}
	output.Write(must(json.Marshal(wrapped.boxed)))

	stored := exported(nonce)
	for _, value := range [][32]byte{secret.Bytes(), [32]byte(stored[:32]), [32]byte(stored[32:])} {
		for _, format := range []string{"%x", "%X", "%d", "%s", "%#v"} {
			for _, form := range []any{value, struct{ limbs secp256k1.Scalar }{*scalarOf(value)}} {
				text := fmt.Sprintf(format, form)
				if len(text) >= 32 && strings.Contains(output.String(), text[len(text)-24:len(text)-4]) {
					t.Errorf("the output contains %s", text)
				}
			}
		}
	}
}

func TestSecretNonceCanOnlyBeFormattedOrDiscarded(t *testing.T) {
	for method := range reflect.TypeFor[*SecretNonce]().Methods() {
		if method.Name != "Format" && method.Name != "Discard" {
			t.Errorf("a secret nonce has the method %s", method.Name)
		}
	}
}
