package derive

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"
	"github.com/btcsuite/btcd/btcec/v2"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/curve/k256"
)

func hmac512(key []byte, parts ...[]byte) []byte {
	h := hmac.New(sha512.New, key)
	h.Write(slices.Concat(parts...))
	return h.Sum(nil)
}

func ser32(i uint32) []byte { return []byte{byte(i >> 24), byte(i >> 16), byte(i >> 8), byte(i)} }

// The references derive secret keys, so they also show that the tweak signs.

func referenceBIP32(seed [64]byte, path Path) (parent, child, tweak []byte) {
	n := btcec.S256().N
	public := func(k *big.Int) []byte {
		_, key := btcec.PrivKeyFromBytes(k.Bytes())
		return key.SerializeCompressed()
	}
	master, chainCode := new(big.Int).SetBytes(seed[:32]), seed[32:]
	k := new(big.Int).Set(master)
	for _, index := range path {
		sum := hmac512(chainCode, public(k), ser32(index))
		k.Mod(k.Add(k, new(big.Int).SetBytes(sum[:32])), n)
		chainCode = sum[32:]
	}
	difference := new(big.Int).Sub(k, master)
	return public(master), public(k), difference.Mod(difference, n).FillBytes(make([]byte, 32))
}

func referenceEd25519(seed [64]byte, path Path) (parent, child, tweak []byte) {
	name := []byte("tutti/derive/ed25519/1")
	public := func(a *edwards25519.Scalar) []byte { return new(edwards25519.Point).ScalarBaseMult(a).Bytes() }
	master, _ := edwards25519.NewScalar().SetBytesWithClamping(seed[:32])
	a, chainCode := edwards25519.NewScalar().Set(master), seed[32:]
	for _, index := range path {
		t, _ := edwards25519.NewScalar().SetUniformBytes(hmac512(chainCode, name, []byte{0}, public(a), ser32(index)))
		chainCode = hmac512(chainCode, name, []byte{1}, public(a), ser32(index))[:32]
		a.Add(a, t)
	}
	return public(master), public(a), edwards25519.NewScalar().Subtract(a, master).Bytes()
}

func FuzzChildAgreesWithIndependentDerivations(f *testing.F) {
	for _, path := range []string{"m", "0", "0/7", "2147483647/256/65536/16777216", "m" + strings.Repeat("/3", 255)} {
		f.Add([]byte(path), path)
	}
	f.Fuzz(func(t *testing.T, entropy []byte, text string) {
		path, err := ParsePath(text)
		if err != nil {
			return
		}
		seed := sha512.Sum512(entropy)
		for c, reference := range map[curve.Name]func([64]byte, Path) (_, _, _ []byte){curve.Secp256k1: referenceBIP32, curve.Ed25519: referenceEd25519} {
			parent, wantKey, wantTweak := reference(seed, path)
			key, tweak, err := Child(c, parent, [32]byte(seed[32:]), path)
			if err != nil || !bytes.Equal(key, wantKey) || !bytes.Equal(tweak.Bytes(), wantTweak) {
				t.Errorf("%s at %v: key %x, tweak %x, %v", c, path, key, tweak, err)
			}
		}
	})
}

// Funds depend on these values: a change needs a new name for the scheme.
func TestEd25519SchemeIsFrozenAsDocumented(t *testing.T) {
	var chainCode [32]byte
	for i := range chainCode {
		chainCode[i] = byte(i)
	}
	key, tweak, err := Child(curve.Ed25519, ed25519.Group{}.Generator().Bytes(), chainCode, Path{0, 7})
	if err != nil {
		t.Fatal(err)
	}
	doc, err := os.ReadFile("../../docs/reference/derivation.md")
	if err != nil {
		t.Fatal(err)
	}
	for want, got := range map[string][]byte{
		"a64b8b85bda08b93d9b9039bd06e2dc9d24ccb66d8c09f06329ebcce7f9d2caa": key,
		"674383a55299596953ea0c4cd941052c2a23cff44d79ae85da463687db950a02": tweak.Bytes(),
	} {
		if hex.EncodeToString(got) != want || !bytes.Contains(doc, []byte(want)) {
			t.Errorf("got %x; it and the docs must say %s", got, want)
		}
	}
}

func TestChildRefusals(t *testing.T) {
	g, edG := k256.Group{}.Generator().Bytes(), ed25519.Group{}.Generator().Bytes()
	orderFour := make([]byte, 32)
	for name, c := range map[string]struct {
		curve curve.Name
		key   []byte
		path  Path
		want  error
	}{
		"index 2^31":         {curve.Secp256k1, g, Path{0, 1 << 31}, ErrHardened},
		"Ed25519 index 2^31": {curve.Ed25519, edG, Path{1 << 31}, ErrHardened},
		"depth 256":          {curve.Secp256k1, g, make(Path, 256), errDepth},
		"x-only key":         {curve.Secp256k1, g[1:], nil, curve.ErrLength},
		"small order":        {curve.Ed25519, orderFour, Path{0}, curve.ErrSubgroup},
		"P-256":              {curve.P256, g, Path{0}, ErrUnsupported},
		"ristretto255":       {curve.Ristretto255, edG, Path{0}, ErrUnsupported},
	} {
		if key, tweak, err := Child(c.curve, c.key, [32]byte{}, c.path); !errors.Is(err, c.want) || key != nil || tweak != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, key := range [][]byte{nil, edG, make([]byte, 33)} {
		if xpub, err := XPub(key, [32]byte{}); xpub != "" || err == nil {
			t.Errorf("%x has the xpub %s", key, xpub)
		}
	}
}

// Nobody can find such hashes, so they are injected.
func TestInvalidStepsAreRefused(t *testing.T) {
	g := k256.Group{}
	for cause, tweak := range map[string][]byte{
		"m/5: its tweak is not below the group order": btcec.S256().N.Bytes(),
		"m/5: its key is the point at infinity":       g.NewScalar(1).Neg().Bytes(),
	} {
		step := func([32]byte, []byte) ([]byte, [32]byte) { return tweak, [32]byte{} }
		if _, _, err := descend(g, step, g.Generator().Bytes(), [32]byte{}, Path{5, 6}); !errors.Is(err, ErrNoChild) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}
