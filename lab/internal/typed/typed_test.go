package typed

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/labtest"
)

func order() *big.Int {
	var last secp256k1.Scalar
	encoded := last.Neg(last.SetUint64(1)).Bytes()
	return new(big.Int).Add(new(big.Int).SetBytes(encoded[:]), big.NewInt(1))
}

func TestNumbersAsPeoplePasteThem(t *testing.T) {
	for pasted, want := range map[string]uint64{
		"42": 42, " 4 2\n": 42, "0x2A": 42, "0X 2a": 42, "2a": 42, "\ufeff007\u00a0": 7, "0x10": 16,
		"1 000 000": 1e6, strings.Repeat("0", 62) + "10": 16,
	} {
		if got, err := Number("n", pasted); err != nil || !got.Equal(new(secp256k1.Scalar).SetUint64(want)) {
			t.Errorf("%q: %x, %v", pasted, got.Bytes(), err)
		}
	}
	last := new(big.Int).Sub(order(), big.NewInt(1))
	for _, pasted := range []string{last.String(), last.Text(16)} {
		if got := labtest.Must(Secret("n", pasted)); got.Bytes() != [32]byte(last.Bytes()) {
			t.Errorf("%s: %x", pasted, got.Bytes())
		}
	}
}

func TestRefusedNumbers(t *testing.T) {
	for pasted, phrase := range map[string]string{
		"": "no digits", "0x": "no digits", "0": "Zero", "-5": "negative", "1.5": `2, "."`, "<b>": `1, "<"`,
		"0x0x1": `4, "x"`, "１": "Character 1", order().String(): "too large", order().Text(16): "too large",
		strings.Repeat("9", 1<<20): "too large", "0x1" + strings.Repeat("0", 63) + "1": "too large",
	} {
		_, err := Number("n", pasted)
		labtest.WantFault(t, err, "n", phrase)
	}
	_, err := Secret("secret", strings.Repeat("a", 63))
	labtest.WantFault(t, err, "secret", "this has 63")
}

func TestKeysInEveryForm(t *testing.T) {
	for seed := range 8 {
		pair := labtest.Must(exhibit.NewPair(labtest.Seeded(seed)))
		p := pair.Public
		for pasted, want := range map[string]secp256k1.Affine{
			fmt.Sprintf("%x", p.Compressed()):         p,
			fmt.Sprintf(" 0X% X\r\n", p.Compressed()): p,
			fmt.Sprintf("04%x%x", p.X(), p.Y()):       p,
			fmt.Sprintf("%x", p.X()):                  pair.Even().Public,
		} {
			if got, err := Key("key", pasted); err != nil || got.Compressed() != want.Compressed() {
				t.Errorf("%q: %x, %v", pasted, got.Compressed(), err)
			}
		}
	}
}

func TestRefusedKeys(t *testing.T) {
	x := fmt.Sprintf("%x", new(secp256k1.Generator()).X())
	for pasted, phrase := range map[string]string{
		"": "no digits", "02" + x[1:]: "this has 65", "05" + x: "02 or 03", strings.Repeat("0", 66): "02 or 03",
		"02" + strings.Repeat("f", 64): "field size", strings.Repeat("0", 64): "no point has",
		"04" + x + x: "its y", "02" + x + x: "with 04", "02" + x[:63] + "g": "Character 66",
	} {
		_, err := Key("key", pasted)
		labtest.WantFault(t, err, "key", phrase)
	}
}

func TestMessagesUpToTheLimit(t *testing.T) {
	for _, message := range []string{"", "<script>", "שלום 🎻\x00", strings.Repeat("é", MaxMessage/2)} {
		if labtest.Must(Digest("message", message)) != sha256.Sum256([]byte(message)) {
			t.Errorf("wrong digest of %.20q", message)
		}
	}
	_, err := Digest("first", strings.Repeat("é", MaxMessage/2)+".")
	labtest.WantFault(t, err, "first", "1 MiB")
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"42", "0x ff", order().String(), fmt.Sprintf("%x", new(secp256k1.Generator()).Compressed())} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pasted string) {
		if key, err := Key("key", pasted); err != nil {
			labtest.WantFault(t, err, "key", ".")
		} else if d, _ := readDigits("", pasted); key.IsInfinity() || !strings.Contains(d.text, fmt.Sprintf("%x", key.X())) {
			t.Errorf("read the key %x", key.Compressed())
		}
		number, err := Number("n", pasted)
		if secret, secretErr := Secret("n", pasted); secretErr == nil && (err != nil || !secret.Equal(&number)) {
			t.Error("the secret is not the number")
		}
		if err != nil {
			labtest.WantFault(t, err, "n", ".")
			return
		}
		encoded := number.Bytes()
		d, _ := readDigits("", pasted)
		if got, want := new(big.Int).SetBytes(encoded[:]), strings.TrimLeft(d.text, "0"); got.Text(10) != want && got.Text(16) != want {
			t.Errorf("read the number %v", got)
		}
	})
}
