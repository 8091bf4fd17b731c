package derive

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/testkit/vectortest"
)

func splitXPub(xpub string) (key []byte, chainCode [32]byte) {
	raw := base58.Decode(xpub)
	return raw[45:78], [32]byte(raw[13:])
}

func TestBIP32Vectors(t *testing.T) {
	var file struct {
		Valid []struct{ Chains []struct{ Path, XPub string } }
	}
	if err := json.Unmarshal(vectortest.Read(t, "bip32/vectors.json"), &file); err != nil {
		t.Fatal(err)
	}
	derived, refused := 0, 0
	for _, vector := range file.Valid {
		master := vector.Chains[0].XPub
		if again, _ := XPub(splitXPub(master)); again != master {
			t.Errorf("cannot write %s", master)
		}
		for i, parent := range vector.Chains {
			key, chainCode := splitXPub(parent.XPub)
			for _, child := range vector.Chains[i+1:] {
				steps := "m" + strings.TrimPrefix(child.Path, parent.Path)
				path, err := ParsePath(steps)
				if strings.Contains(steps, "'") && errors.Is(err, ErrHardened) {
					refused++
					continue
				}
				want, _ := splitXPub(child.XPub)
				if got, _, childErr := Child(curve.Secp256k1, key, chainCode, path); err != nil || !bytes.Equal(got, want) {
					t.Errorf("%s from %s: %x, %v, %v", child.Path, parent.Path, got, err, childErr)
				}
				derived++
			}
		}
	}
	if derived != 7 || refused != 27 {
		t.Errorf("%d paths derived and %d refused", derived, refused)
	}
}

func TestBIP328Vectors(t *testing.T) {
	var cases []struct {
		Key  string `json:"aggregate_pubkey"`
		XPub string
	}
	if err := json.Unmarshal(vectortest.Read(t, "bip328/vectors.json"), &cases); err != nil {
		t.Fatal(err)
	}
	if len(cases) != 3 {
		t.Fatalf("%d cases", len(cases))
	}
	for _, c := range cases {
		key, err := hex.DecodeString(c.Key)
		if got, _ := XPub(key, MuSig2ChainCode()); err != nil || got != c.XPub {
			t.Errorf("%s gives %s, %v", c.Key, got, err)
		}
	}
}
