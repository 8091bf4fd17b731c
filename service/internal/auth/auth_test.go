package auth

import (
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func signed(t testing.TB) Call {
	call := Call{Method: "POST", Target: "/v1/sign", Body: []byte("{}")}
	if err := call.Sign("backend", key, time.Unix(1800000000, 0)); err != nil {
		t.Fatal(err)
	}
	return call
}

func TestTheSignatureCoversEveryPart(t *testing.T) {
	public := key.Public().(ed25519.PublicKey)
	callers := map[string]ed25519.PublicKey{"backend": public, "other": public}
	for part, change := range map[string]func(*Call){
		"method": func(c *Call) { c.Method = "GET" },
		"target": func(c *Call) { c.Target += "?" },
		"body":   func(c *Call) { c.Body = nil },
		"caller": func(c *Call) { c.Authorization = strings.Replace(c.Authorization, "backend", "other", 1) },
		"expiry": func(c *Call) { c.Authorization = strings.Replace(c.Authorization, ":18", ":19", 1) },
		"nonce": func(c *Call) {
			c.Authorization = strings.Replace(c.Authorization, strings.Split(c.Authorization, ":")[2], strings.Repeat("0", 32), 1)
		},
	} {
		call := signed(t)
		if _, err := call.Verify(callers); err != nil {
			t.Fatal(err)
		}
		change(&call)
		if _, err := call.Verify(callers); !errors.Is(err, ErrUnknownCaller) {
			t.Errorf("with another %s: %v", part, err)
		}
	}
}

func TestACallHasNoSecondSignature(t *testing.T) {
	call := signed(t)
	_, genuine, _ := call.Claim()
	credential := strings.TrimSuffix(call.Authorization, hex.EncodeToString(genuine))
	verify := func(signature []byte) error {
		call.Authorization = credential + hex.EncodeToString(signature)
		_, err := call.Verify(map[string]ed25519.PublicKey{"backend": key.Public().(ed25519.PublicKey)})
		return err
	}
	if err := verify(genuine); err != nil {
		t.Fatal(err)
	}
	for bit := range 8 * len(genuine) {
		changed := slices.Clone(genuine)
		if changed[bit/8] ^= 1 << (bit % 8); !errors.Is(verify(changed), ErrUnknownCaller) {
			t.Errorf("bit %d does not matter", bit)
		}
	}
	order, _ := new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
	s := slices.Clone(genuine[32:])
	slices.Reverse(s)
	slices.Reverse(order.Add(order, new(big.Int).SetBytes(s)).FillBytes(s))
	if err := verify(slices.Concat(genuine[:32], s)); !errors.Is(err, ErrUnknownCaller) {
		t.Errorf("with the order added to S: %v", err)
	}
	for _, other := range [][]byte{nil, genuine[:63], slices.Concat(genuine, []byte{0})} {
		if err := verify(other); !errors.Is(err, ErrMalformed) {
			t.Errorf("with %d bytes: %v", len(other), err)
		}
	}
}

func FuzzClaim(f *testing.F) {
	genuine := signed(f).Authorization
	for _, header := range []string{"", "Tutti :::", genuine, genuine + "\n", strings.ToUpper(genuine), strings.Replace(genuine, ":18", ":018", 1)} {
		f.Add(header)
	}
	grammar := regexp.MustCompile(`^Tutti [\w.@-]{1,64}:[1-9]\d{0,11}:[0-9a-f]{32}:[0-9a-f]{128}$`)
	f.Fuzz(func(t *testing.T, header string) {
		c, signature, err := (&Call{Authorization: header}).Claim()
		if (err == nil) != grammar.MatchString(header) {
			t.Fatalf("the grammar disagrees with: %v", err)
		}
		if again := fmt.Sprintf("Tutti %s:%d:%x:%x", c.Caller, c.Expires.Unix(), c.Nonce, signature); err == nil && again != header {
			t.Fatalf("it reads as %s", again)
		}
	})
}
