package foreign

import (
	"bytes"
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/base58"
	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/cloudflare/circl/sign/ed448"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/testkit/vectortest"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/internal/xkey"
)

var (
	// secretHex is a scalar of every 32-byte curve, in either byte order.
	secretHex = "05" + strings.Repeat("a1b2c3", 10) + "07"
	longRun   = regexp.MustCompile(`[0-9A-Za-z+/]{16}`)
)

// wantRefusal also fails if the error has anything that looks like a secret.
func wantRefusal(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || longRun.MatchString(err.Error()) {
		t.Errorf("want a refusal with %q and no long value, got %v", cause, err)
	}
}

func mustParse(t testing.TB, c curve.Name, text string, wantChainCode bool) *share.Share {
	t.Helper()
	whole, hasChainCode, err := ParseKey(c, []byte(text), nil)
	if err != nil || hasChainCode != wantChainCode {
		t.Fatalf("%q: chain code %v, %v", text, hasChainCode, err)
	}
	return whole
}

func asOnWindows(text string) string {
	return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"
}

func TestRawKeysMeanWhatTheyDoElsewhere(t *testing.T) {
	for i := range 16 {
		seed := bytes.Repeat([]byte{byte(i + 1), 0x9d, 3}, 19)
		_, k256 := btcec.PrivKeyFromBytes(seed[:32])
		p256, err := ecdh.P256().NewPrivateKey(seed[:32])
		if err != nil {
			t.Fatal(err)
		}
		xy := p256.PublicKey().Bytes()
		ed, goldilocks := ed25519.NewKeyFromSeed(seed[:32]), ed448.NewKeyFromSeed(seed)
		for _, c := range []struct {
			curve     curve.Name
			raw, want []byte
		}{
			{curve.Secp256k1, seed[:32], k256.SerializeCompressed()},
			{curve.P256, seed[:32], append([]byte{2 | xy[64]&1}, xy[1:33]...)},
			{curve.Ed25519, seed[:32], ed[32:]},
			{curve.Ed25519, ed, ed[32:]},
			{curve.Ed448, seed, goldilocks[57:]},
			{curve.Ed448, goldilocks, goldilocks[57:]},
		} {
			for _, layout := range []string{"%x", "0x%X\n", "% x", asOnWindows("%x")} {
				if got := mustParse(t, c.curve, fmt.Sprintf(layout, c.raw), false).Public().Key(); !bytes.Equal(got, c.want) {
					t.Errorf("%s: %x has the key %x, want %x", c.curve, c.raw, got, c.want)
				}
			}
		}
	}
}

func TestAScalarMustBeMarkedWhereSeedsExist(t *testing.T) {
	for _, c := range []struct {
		curve    curve.Name
		text     string
		isScalar bool
	}{
		{curve.Ed25519, secretHex, false},
		{curve.Ed25519, "scalar:" + secretHex, true},
		{"", "Curve: ed25519\n\nScalar : 0x" + secretHex, true},
		{curve.Ristretto255, secretHex, true},
	} {
		if got := fmt.Sprintf("%x", mustParse(t, c.curve, c.text, false).Secret()); (got == secretHex) != c.isScalar {
			t.Errorf("%q on %s gives the scalar %s", c.text, c.curve, got)
		}
	}
}

// Derived addresses depend on this value, which docs/reference/derivation.md defines.
func TestDefaultChainCodeIsFrozen(t *testing.T) {
	got := mustParse(t, curve.Secp256k1, fmt.Sprintf("%064x", 1), false).Public().ChainCode()
	if fmt.Sprintf("%x", got) != "2ec2320c466a937611d0cc189be405a9fc210c1778f638cbe79a1650ea0a7bc0" {
		t.Fatalf("%x", got)
	}
}

func wholeKey(t testing.TB, c curve.Name) *share.Share {
	secret := make([]byte, secretSize(c))
	copy(secret, "\x01 a key that only the tests use")
	whole, err := share.FromSecret(c, secret, [32]byte{1, 2, 3})
	if err != nil {
		t.Fatal(err)
	}
	return whole
}

func TestFormatIsReadBack(t *testing.T) {
	for _, c := range curve.Names() {
		whole := wholeKey(t, c)
		text := string(formatted(whole))
		if strings.HasPrefix(text, "xprv") != (c == curve.Secp256k1) {
			t.Errorf("%s is written as %s", c, text)
		}
		for _, again := range []*share.Share{mustParse(t, "", text, true), mustParse(t, c, asOnWindows(text), true)} {
			if !bytes.Equal(again.MarshalSecret(), whole.MarshalSecret()) {
				t.Errorf("%s comes back as another key", c)
			}
		}
	}
}

func TestDamagedExportNeverGivesAnotherKey(t *testing.T) {
	for _, c := range []curve.Name{curve.Secp256k1, curve.Ed25519} {
		whole := wholeKey(t, c)
		text := formatted(whole)
		for i := range text {
			typo := bytes.Clone(text)
			typo[i] ^= 1
			for _, damaged := range [][]byte{text[:i], typo} {
				if got, _, err := ParseKey(c, damaged, nil); err == nil && !bytes.Equal(got.MarshalSecret(), whole.MarshalSecret()) {
					t.Errorf("accepted %s", damaged)
				}
			}
		}
	}
}

func TestFormatRefusesPartialAndDerivedKeys(t *testing.T) {
	whole := wholeKey(t, curve.Secp256k1)
	shares, err := share.Deal(rand.Reader, whole, 3, 2)
	if err != nil {
		t.Fatal(err)
	}
	child, err := whole.Shifted(bytes.Repeat([]byte{1}, 32))
	if err != nil {
		t.Fatal(err)
	}
	for name, s := range map[string]*share.Share{"nil": nil, "a share": shares[0], "a child": child} {
		if text, err := Format(s); text != nil || err == nil {
			t.Errorf("%s is exported", name)
		}
	}
}

func TestRefusedKeysNameTheCause(t *testing.T) {
	xprv, file := string(formatted(wholeKey(t, curve.Secp256k1))), string(formatted(wholeKey(t, curve.Ed25519)))
	for _, c := range []struct {
		curve       curve.Name
		text, cause string
	}{
		{curve.P256, "\ufeff\r\n", "empty"},
		{curve.P256, strings.Repeat("0", maxKeySize+1), "more than 64 KiB"},
		{"p521", secretHex, "no curve"},
		{"", secretHex, ErrCurveNeeded.Error()},
		{"", "scalar: " + secretHex, ErrCurveNeeded.Error()},
		{curve.P256, secretHex[1:], "odd number"},
		{curve.P256, secretHex[2:], "64 hex digits, not 62"},
		{curve.P256, secretHex + secretHex, "64 hex digits, not 128"},
		{curve.P256, secretHex[1:] + "g", "not a hex digit"},
		{curve.Ed25519, secretHex + secretHex, "halves do not match"},
		{curve.Secp256k1, strings.Repeat("0", 64), "not a secret key"},
		{curve.Secp256k1, btcec.S256().N.Text(16), "not a secret key"},
		{curve.Ed25519, "scalar: " + strings.Repeat("f", 64), "not a secret key"},
		{curve.Ed25519, "scalar: " + secretHex[2:], "62 hex digits instead of 64"},
		{curve.Ed25519, "scalar: " + secretHex + "\nchain-code:", "chain-code: it has 0 hex digits"},
		{curve.Ed25519, secretHex + ": 1", "line 1"},
		{"", "curve: " + secretHex + "\nscalar: 1", "curve is none of"},
		{"", file + "scalar: " + secretHex, "repeats its scalar"},
		{"", strings.Replace(file, "tutti-key: 1", "tutti-key: 2", 1), "version"},
		{"", strings.Replace(file, "check", "#", 1), "has no check"},
		{"", strings.Replace(file, "chain-code: 01", "chain-code: 02", 1), "check does not match"},
		{curve.Ristretto255, file, ErrWrongCurve.Error()},
		{curve.Ed25519, xprv, ErrWrongCurve.Error()},
		{"", xprv[:110], "110 characters"},
		{"", xprv[:110] + "0", "character 111"},
		{"", `{"Xi": 1}`, "JSON"},
		{"", "ssh-ed25519 AAAA", "public key"},
	} {
		_, _, err := ParseKey(c.curve, []byte(c.text), nil)
		wantRefusal(t, err, c.cause)
	}
}

func TestBIP32Vectors(t *testing.T) {
	var file struct {
		Valid []struct {
			Chains []struct{ Path, XPub, XPrv string }
		}
		Invalid []struct{ Key, Reason string }
	}
	if err := json.Unmarshal(vectortest.Read(t, "bip32/vectors.json"), &file); err != nil {
		t.Fatal(err)
	}
	valid := 0
	for _, vector := range file.Valid {
		for _, c := range vector.Chains {
			whole, want := mustParse(t, "", c.XPrv, true), base58.Decode(c.XPub)
			if public := whole.Public(); !bytes.Equal(public.Key(), want[45:78]) || public.ChainCode() != [32]byte(want[13:]) {
				t.Errorf("%s has another key or chain code than its xpub", c.XPrv)
			}
			if got := string(formatted(whole)); c.Path == "m" && got != c.XPrv+"\n" {
				t.Errorf("%s is written as %s", c.XPrv, got)
			}
			_, _, err := ParseKey("", []byte(c.XPub), nil)
			wantRefusal(t, err, "has no secret")
			valid++
		}
	}
	causes := map[string]string{
		"pubkey version": "has no secret", "invalid pubkey": "has no secret",
		"prvkey version": "not marked as private", "invalid prvkey": "not marked as private",
		"zero depth": "depth 0", "unknown extended": "not an xprv",
		"private key": "not a secret key", "invalid checksum": "checksum",
	}
	for _, c := range file.Invalid {
		cause, ok := causes[strings.Join(strings.Fields(c.Reason)[:2], " ")]
		if !ok {
			t.Fatalf("unknown reason %q", c.Reason)
		}
		_, _, err := ParseKey(curve.Secp256k1, []byte(c.Key), nil)
		wantRefusal(t, err, cause)
	}
	if valid != 17 || len(file.Invalid) != 16 {
		t.Errorf("%d valid and %d invalid keys", valid, len(file.Invalid))
	}
}

func TestOnlyBIP32VersionsAreRead(t *testing.T) {
	key := xkey.Key{Version: xkey.TPrv, Data: [33]byte{32: 1}}
	mustParse(t, "", string(key.Encode()), true)
	key.Version = xkey.XPrv + 1
	_, _, err := ParseKey("", key.Encode(), nil)
	wantRefusal(t, err, "neither xprv nor tprv")
}

func FuzzParseKey(f *testing.F) {
	for i, c := range curve.Names() {
		f.Add(byte(i), formatted(wholeKey(f, c)))
		f.Add(byte(i), []byte(secretHex))
	}
	text, _ := sshKeyByPackage(f, "")
	f.Add(byte(5), text)
	names := append(curve.Names(), "")
	f.Fuzz(func(t *testing.T, c byte, text []byte) {
		before := bytes.Clone(text)
		whole, _, err := ParseKey(names[int(c)%len(names)], text, func() ([]byte, error) { return nil, errors.ErrUnsupported })
		if !bytes.Equal(text, before) {
			t.Fatal("the input was changed")
		}
		if err == nil && !bytes.Equal(mustParse(t, "", string(formatted(whole)), true).MarshalSecret(), whole.MarshalSecret()) {
			t.Fatal("the key does not survive an export")
		}
	})
}

func formatted(whole *share.Share) []byte {
	text, err := Format(whole)
	if err != nil {
		panic(err)
	}
	return text
}
