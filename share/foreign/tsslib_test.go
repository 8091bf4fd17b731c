package foreign

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"
	"github.com/btcsuite/btcd/btcec/v2"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/testkit/vectortest"
	"github.com/tutti/tutti/share"
)

type bigPoint struct {
	Curve  string `json:",omitempty"`
	Coords []*big.Int
}

// A bigFile is a share file in the types that tss-lib gives it.
type bigFile struct {
	Xi, ShareID        *big.Int
	Ks                 []*big.Int
	BigXj              []*bigPoint
	ECDSAPub, EDDSAPub *bigPoint `json:",omitempty"`
}

func (f *bigFile) key() *bigPoint { return cmp.Or(f.ECDSAPub, f.EDDSAPub) }

func (f *bigFile) text() []byte {
	text, _ := json.Marshal(f) // these types cannot fail
	return text
}

var orderOf = map[string]*big.Int{
	"ecdsa": btcec.S256().N,
	"eddsa": func() *big.Int {
		one, _ := edwards25519.NewScalar().SetCanonicalBytes(append([]byte{1}, make([]byte, 31)...))
		last := one.Negate(one).Bytes()
		slices.Reverse(last)
		return plus(new(big.Int).SetBytes(last), big.NewInt(1))
	}(),
}

func plus(a, b *big.Int) *big.Int { return new(big.Int).Add(a, b) }

func fixture(t *testing.T, kind string, holder int) (text []byte, file *bigFile) {
	text = vectortest.Read(t, fmt.Sprintf("tss-lib/%s/keygen_data_%d.json", kind, holder))
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	return text, file
}

func mustImport(t *testing.T, text []byte) *share.Share {
	t.Helper()
	imported, err := ParseTSSLib(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return imported
}

// originalKey encodes a file's key, and the key of a secret, with other libraries.
func originalKey(t *testing.T, f *bigFile, secret []byte) (stated, computed []byte) {
	x, y := f.key().Coords[0], f.key().Coords[1]
	if f.ECDSAPub != nil {
		_, public := btcec.PrivKeyFromBytes(secret)
		return append([]byte{2 | byte(y.Bit(0))}, x.FillBytes(make([]byte, 32))...), public.SerializeCompressed()
	}
	stated = new(big.Int).SetBit(y, 255, x.Bit(0)).FillBytes(make([]byte, 32))
	slices.Reverse(stated)
	scalar, err := edwards25519.NewScalar().SetCanonicalBytes(secret)
	if err != nil {
		t.Fatal(err)
	}
	return stated, new(edwards25519.Point).ScalarBaseMult(scalar).Bytes()
}

func TestTSSLibFixturesKeepTheirKey(t *testing.T) {
	for kind, c := range map[string]curve.Name{"ecdsa": curve.Secp256k1, "eddsa": curve.Ed25519} {
		var shares []*share.Share
		for holder := range 5 {
			text, _ := fixture(t, kind, holder)
			imported := mustImport(t, text)
			shares = append(shares, imported)
			public := imported.Public()
			if public.Curve() != c || public.Threshold() != 3 || public.Holders() != 5 || imported.Index() != holder || !bytes.Equal(public.Marshal(), shares[0].Public().Marshal()) {
				t.Errorf("%s %d is holder %d of another group, %d of %d", kind, holder, imported.Index(), public.Threshold(), public.Holders())
			}
		}
		text, file := fixture(t, kind, 0)
		for _, quorum := range [][]*share.Share{shares[:3], shares[2:], {shares[4], shares[0], shares[3]}} {
			whole, err := share.Combine(quorum)
			if err != nil {
				t.Fatal(err)
			}
			stated, computed := originalKey(t, file, whole.Secret())
			if !bytes.Equal(computed, stated) || !bytes.Equal(shares[0].Public().Key(), stated) {
				t.Errorf("%s: the key %x became %x", kind, stated, computed)
			}
			raw := mustParse(t, c, fmt.Sprintf("scalar: %x", whole.Secret()), false)
			if raw.Public().ChainCode() != shares[0].Public().ChainCode() {
				t.Errorf("%s: the whole key gets another chain code than its shares", kind)
			}
		}
		if imported, err := ParseTSSLib(text, &[32]byte{9}); err != nil || imported.Public().ChainCode() != [32]byte{9} {
			t.Errorf("%s: the given chain code is not kept: %v", kind, err)
		}
	}
}

func TestTSSLibVariantsReadTheSame(t *testing.T) {
	for kind, order := range orderOf {
		text, _ := fixture(t, kind, 1)
		variants := map[string][]byte{
			"Windows":           []byte(asOnWindows(string(text))),
			"numbers in quotes": regexp.MustCompile(`\d{20,}`).ReplaceAll(text, []byte(`"$0"`)),
			"no curve":          regexp.MustCompile(`"Curve": "\w+",`).ReplaceAll(text, nil),
		}
		for name, edit := range map[string]func(*bigFile){
			"compact, without Paillier keys": func(*bigFile) {},
			"another order":                  func(f *bigFile) { slices.Reverse(f.Ks); slices.Reverse(f.BigXj) },
			"unreduced secret":               func(f *bigFile) { f.Xi = plus(f.Xi, new(big.Int).Lsh(order, 7)) },
			"long position":                  func(f *bigFile) { f.Ks[4] = plus(f.Ks[4], new(big.Int).Lsh(order, 999)) },
		} {
			_, file := fixture(t, kind, 1)
			edit(file)
			variants[name] = file.text()
		}
		want := mustImport(t, text).MarshalSecret()
		for name, variant := range variants {
			if got, err := ParseTSSLib(variant, nil); err != nil || bytes.Equal(variant, text) || !bytes.Equal(got.MarshalSecret(), want) {
				t.Errorf("%s, %s: %v", kind, name, err)
			}
		}
	}
}

// sampleFile shares a key by the polynomial 1 + x + x² + ..., at positions from 7.
func sampleFile(holders, threshold int) *bigFile {
	point := func(k *big.Int) *bigPoint {
		_, public := btcec.PrivKeyFromBytes(k.Bytes())
		return &bigPoint{Coords: []*big.Int{public.X(), public.Y()}}
	}
	f := &bigFile{ECDSAPub: point(big.NewInt(1))}
	for holder := range holders {
		f.ShareID, f.Xi = big.NewInt(int64(7+holder)), new(big.Int)
		for range threshold {
			f.Xi.Mod(plus(f.Xi.Mul(f.Xi, f.ShareID), big.NewInt(1)), orderOf["ecdsa"])
		}
		f.Ks, f.BigXj = append(f.Ks, f.ShareID), append(f.BigXj, point(f.Xi))
	}
	return f
}

func TestTSSLibThresholdIsFound(t *testing.T) {
	for _, c := range [][2]int{{1, 1}, {2, 2}, {6, 1}, {6, 2}, {6, 5}, {6, 6}, {128, 86}} {
		imported := mustImport(t, sampleFile(c[0], c[1]).text())
		if imported.Public().Threshold() != c[1] || imported.Index() != c[0]-1 {
			t.Errorf("%d of %d: holder %d, threshold %d", c[1], c[0], imported.Index(), imported.Public().Threshold())
		}
	}
	_, err := ParseTSSLib(sampleFile(129, 2).text(), nil)
	wantRefusal(t, err, "from 1 to 128")
}

func TestDamagedTSSLibValuesAreRefused(t *testing.T) {
	two := big.NewInt(2)
	for kind, order := range orderOf {
		for _, c := range []struct {
			cause string
			edit  func(*bigFile)
		}{
			{share.ErrWrongSecret.Error(), func(f *bigFile) { f.Xi = plus(f.Xi, two) }},
			{share.ErrWrongSecret.Error(), func(f *bigFile) { f.ShareID = f.Ks[1] }},
			{"Xi is missing", func(f *bigFile) { f.Xi = nil }},
			{"Xi is not a decimal integer", func(f *bigFile) { f.Xi.Neg(f.Xi) }},
			{"Xi has more than 1024 digits", func(f *bigFile) { f.Xi.Lsh(f.Xi, 4000) }},
			{"ShareID is missing", func(f *bigFile) { f.ShareID = nil }},
			{"ShareID is not among", func(f *bigFile) { f.ShareID = two }},
			{"Ks[2] is missing", func(f *bigFile) { f.Ks[2] = nil }},
			{"Ks[4] is zero", func(f *bigFile) { f.Ks[4] = order }},
			{"Ks[4] is zero or repeats", func(f *bigFile) { f.Ks[4] = plus(f.Ks[3], order) }},
			{"4 positions (Ks) and 5", func(f *bigFile) { f.Ks = f.Ks[:4] }},
			{"0 positions", func(f *bigFile) { f.Ks, f.BigXj = nil, nil }},
			{"under any threshold", func(f *bigFile) { f.Ks, f.BigXj = f.Ks[:2], f.BigXj[:2] }},
			{"under any threshold", func(f *bigFile) { f.BigXj[1] = f.BigXj[2] }},
			{"under any threshold", func(f *bigFile) { *f.key() = *f.BigXj[2] }},
			{share.ErrInconsistent.Error(), func(f *bigFile) { f.BigXj[4] = f.BigXj[2] }},
			{"BigXj[3] has 0 coordinates", func(f *bigFile) { f.BigXj[3] = nil }},
			{"BigXj[3] is not a point", func(f *bigFile) { f.BigXj[3].Coords[0].Add(f.BigXj[3].Coords[0], two) }},
			{"BigXj[3] is not a point", func(f *bigFile) { f.BigXj[3].Coords[1].Add(f.BigXj[3].Coords[1], two) }},
			{"key is not a point", func(f *bigFile) { f.key().Coords[0].SetBit(f.key().Coords[0], 256, 1) }},
			{`names the curve "p256"`, func(f *bigFile) { f.key().Curve = "p256" }},
			{"exactly one of", func(f *bigFile) { f.ECDSAPub, f.EDDSAPub = f.key(), f.key() }},
			{"exactly one of", func(f *bigFile) { f.ECDSAPub, f.EDDSAPub = nil, nil }},
		} {
			_, file := fixture(t, kind, 0)
			c.edit(file)
			_, err := ParseTSSLib(file.text(), nil)
			wantRefusal(t, err, c.cause)
		}
	}
}

func TestTSSLibEdwardsPointsAreStrict(t *testing.T) {
	p := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 255), big.NewInt(19))
	for cause, edit := range map[string]func(x, y *big.Int){
		curve.ErrSubgroup.Error(): func(x, y *big.Int) { x.Sub(p, x); y.Sub(p, y) }, // adds the point of order 2
		curve.ErrIdentity.Error(): func(x, y *big.Int) { x.SetInt64(0); y.SetInt64(1) },
		"not a point":             func(x, _ *big.Int) { x.Add(x, p) },
	} {
		_, file := fixture(t, "eddsa", 0)
		edit(file.key().Coords[0], file.key().Coords[1])
		_, err := ParseTSSLib(file.text(), nil)
		wantRefusal(t, err, cause)
	}
}

func TestDamagedTSSLibTextIsRefused(t *testing.T) {
	text := string(sampleFile(3, 2).text())
	rounded := func(replacement string) string {
		return regexp.MustCompile(`(\d)(\d{16})\d{40,}`).ReplaceAllString(text, replacement)
	}
	for _, c := range [][2]string{
		{rounded("$1.${2}e+76"), "rounded by a JSON tool"},
		{rounded(`"$1.${2}E76"`), "rounded by a JSON tool"},
		{rounded("$1${2}" + strings.Repeat("0", 60)), "rounded by a JSON tool"},
		{"\n\n" + text[:len(text)/2], "cut short at line 3"},
		{text + text, "JSON is damaged"},
		{"[" + text + "]", "not one JSON object"},
		{`{"Ks": 12345678901234567890}`, "Ks contains the wrong kind"},
		{strings.Replace(text, `"Xi":10`, `"Xi":"0xa"`, 1), "Xi is not a decimal integer"},
		{"", "empty"},
		{text + strings.Repeat(" ", maxTSSLibSize), "more than 4096 KiB"},
	} {
		_, err := ParseTSSLib([]byte(c[0]), nil)
		wantRefusal(t, err, c[1])
	}
}

func FuzzParseTSSLib(f *testing.F) {
	f.Add(sampleFile(3, 2).text())
	f.Add([]byte(`{"Xi":"1","ShareID":1,"Ks":[1],"BigXj":[{"Coords":[0,1]}],"EDDSAPub":{"Curve":"ed25519","Coords":[0,1]}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		imported, err := ParseTSSLib(text, nil)
		if err != nil {
			return
		}
		if _, err := share.Parse(imported.MarshalSecret()); err != nil {
			t.Fatalf("the share cannot be stored and loaded: %v", err)
		}
	})
}
