package ethereum

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
)

// signInText takes pairs of a text and its replacement.
func signInText(edits ...string) string {
	return strings.NewReplacer(edits...).Replace("shop.example" + signInPhrase + "\n" + signingAccount + "\n\nWelcome back.\n\n" +
		"URI: https://shop.example/login\nVersion: 1\nChain ID: 10\nNonce: n0nce123\nIssued At: 2026-03-01T09:00:00.000Z")
}

func describeText(t testing.TB, text string) (s payload.Summary, domains string) {
	t.Helper()
	p, err := Decode(payload.Request{Data: []byte(text), Params: map[string]string{ParamForm: FormPersonal}}, testKey)
	if err != nil {
		t.Fatal(err)
	}
	s = p.Describe()
	if s.Chain != "eip155" || string(s.Content) != text {
		t.Fatalf("%q is shown as %q on %s", text, s.Content, s.Chain)
	}
	return s, strings.NewReplacer("message(", "", ",)", "").Replace(guardsOf(s))
}

func withResources(resources ...string) string {
	return signInText() + "\nResources:\n- " + strings.Join(resources, "\n- ")
}

func TestASignInIsShownAsOne(t *testing.T) {
	s, domains := describeText(t, signInText()+"\nExpiration Time: 2026-03-02T09:00:00+01:00\nNot Before: 2026-03-01t10:00:00z\nRequest ID: a:1\nResources:\n- ipfs://abc/\n- urn:x:y")
	want := `{account this account (` + signingAccount + `)} {says "Welcome back."} {URI https://shop.example/login} {chain 10} {issued 2026-03-01T09:00:00.000Z} ` +
		`{starts 2026-03-01t10:00:00z} {expires 2026-03-02T09:00:00+01:00} {resource ipfs://abc/} {resource urn:x:y}`
	if got := fmt.Sprint(s.Lines); !strings.Contains(got, want) || domains != "shop.example" || len(s.Warnings) > 0 || s.Title != "an Ethereum sign-in (ERC-4361) to shop.example" {
		t.Fatal(s.Title, got, domains, s.Warnings)
	}
}

func TestSignInsAndTheirLookalikes(t *testing.T) {
	reCap := func(details string) string {
		return reCapPrefix + base64.RawURLEncoding.EncodeToString([]byte(details))
	}
	const shop, first = "shop.example", "shop.example wants"
	for _, c := range []struct {
		text, domains string
		conforms      bool
		shown         string // empty for no warning
	}{
		{signInText(), shop, true, ""},
		{signInText("Welcome back.\n", ""), shop, true, ""},
		{signInText("Welcome back.", ""), shop, true, ""},
		{signInText("Welcome back.", "URI: https://other.example"), shop, true, ""},
		{signInText() + "\nResources:", shop, true, ""},
		{signInText(signingAccount, strings.ToLower(signingAccount)), shop, true, ""},
		{signInText(first, "https://Shop.Example:8443 wants"), shop + ":8443", true, ""},
		{signInText(shop, "[::1]:80"), "[::1]:80", true, ""},
		{signInText(signingAccount, owner), shop, true, owner + ", which is NOT the signing account"},
		{signInText("https://shop.example", "https://shop.example.other.example"), shop, true, "is not on the host shop.example"},
		{signInText("https://shop.example", "https://shop.example@other.example"), shop, true, "is not on the host shop.example"},
		{signInText("https://shop.example/login", "did:key:abc"), shop, true, "is not on the host shop.example"},
		{signInText(first, "bank.example@"+first), "bank.example@" + shop, true, "the site is shop.example:"},
		{signInText(first, "bank.example://"+first), shop, true, "the site is shop.example:"},
		{signInText(first, "HTTP://"+first), shop, true, ""},
		{signInText("https://shop", "https://bank.example@shop"), shop, true, "its URI is on shop.example:"},
		{signInText("Welcome back.", "bank.example"+signInPhrase), shop + " bank.example", true, `looks like a SIGN-IN to ["bank.example"]`},
		{withResources(reCap(`{"att":{"https://files.example":{"crud/read":[{}],"crud/delete":[{}]}}}`)), shop + " call(" + shop, true, `{grants on "https://files.example": ["crud/read" "crud/delete"]}`},
		{withResources(strings.ToUpper(reCapPrefix) + "!"), shop + " call(" + shop, true, "{grants powers that cannot be read}"},
		{withResources(append(strings.Fields(strings.Repeat("a:b ", 40)), reCap("{}"))...), shop + " call(" + shop, true, "GRANTS POWERS"},

		{signInText("\n", "\r\n"), shop, false, "line 1 must be a domain"},
		{signInText() + "\n", shop, false, "line 11 is one too many"},
		{signInText("Ethereum account", "Polygon account"), shop, false, "line 1 must be"},
		{signInText(" wants you to sign in", "\nWants  you\u00a0to sign-in"), shop, false, "line 1 must be"},
		{"Hello!\n" + signInText(), shop, false, "line 1 must be"},
		{signInText(first, "bank.example or https://"+first), shop + " bank.example", false, "line 1 must be"},
		{signInText(first, " wants"), unnamedDomain, false, "line 1 must be"},
		{signInText(first, "https:// wants"), unnamedDomain, false, "line 1 must be"},
		{signInText(first, "shöp.example wants"), "shöp.example", false, "line 1 must be"},
		{signInText(signingAccount, "0xAb"+strings.Repeat("ab", 19)), shop, false, "line 2 must be an address"},
		{signInText("Welcome back.\n\n", ""), shop, false, "line 4 must be empty"},
		{signInText("back.", "back ☺"), shop, false, "line 4 must be a statement"},
		{signInText("/login", "/log in"), shop, false, `line 6 must be "URI: " and a URI`},
		{signInText("Version: 1", "Version: 2"), shop, false, `line 7 must be "Version: " and 1`},
		{signInText("ID: 10", "ID: 0xa"), shop, false, "line 8 must be"},
		{signInText("n0nce123", "n0nce12"), shop, false, "line 9 must be"},
		{signInText("03-01", "02-30"), shop, false, "line 10 must be"},
		{signInText("00.000Z", "00,000Z"), shop, false, "line 10 must be"},
		{signInText() + "\nNot Before: 2026-03-01T10:00:00Z\nExpiration Time: 2026-03-02T09:00:00Z", shop, false, "line 12 is one too many"},
		{withResources(reCap("{}")) + "\n", shop + " call(" + shop, false, "GRANTS POWERS"},
	} {
		s, domains := describeText(t, c.text)
		shown := fmt.Sprint(s.Lines, s.Warnings)
		if domains != c.domains || strings.Contains(s.Title, "sign-in") != c.conforms || !strings.Contains(shown, c.shown) ||
			(c.shown == "") != (len(s.Warnings) == 0) || !c.conforms && !strings.Contains(shown, "looks like a SIGN-IN") {
			t.Errorf("%q:\n got %s to %s: %s\nwant %s and %q", c.text, s.Title, domains, shown, c.domains, c.shown)
		}
	}
}

func TestASignInCannotFillTheScreenOrHideADomain(t *testing.T) {
	long := strings.Repeat("a", 2000)
	var mentions string
	for i := range 400 {
		mentions += fmt.Sprint(i, long, signInPhrase, "\n")
	}
	for _, text := range []string{
		signInText("back", long, "login", long, "000Z", strings.Repeat("0", 2000)+"Z"), withResources(strings.Fields(strings.Repeat("a:"+long+" ", 400))...), mentions,
	} {
		s, _ := describeText(t, text)
		if shown := fmt.Sprint(s.Title, s.Lines, s.Warnings); len(shown) > 6000 || len(s.Effects) > maxSignInItems+1 {
			t.Errorf("%.100q takes %d bytes and %d effects", text, len(shown), len(s.Effects))
		}
	}
	if s, _ := describeText(t, mentions); s.Effects[maxSignInItems].Action != payload.Call {
		t.Error("the domains that are not listed count for nothing")
	}
}

func FuzzSignIn(f *testing.F) {
	f.Add(signInText("shop.example wants", "https://a@shop.example:1 wants") + "\nNot Before: 2026-03-01T10:00:00Z\nRequest ID: 1")
	f.Add(withResources(reCapPrefix + base64.RawURLEncoding.EncodeToString([]byte(`{"att":{"a:b":{"c/d":[]}}}`))))
	f.Fuzz(func(t *testing.T, text string) {
		s, _ := describeText(t, text[:min(len(text), MaxSize)])
		in, err := parseSignIn(text)
		switch to := s.Effects[0].To; {
		case err == nil && to != strings.ToLower(domainOf(in.site)):
			t.Fatalf("a sign-in to %s counts as one to %s", in.site, to)
		case err != nil && strings.Contains(text, signInPhrase) && (to == "" || len(s.Warnings) == 0):
			t.Fatal("it passes for a plain message")
		}
	})
}
