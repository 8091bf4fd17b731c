package directory

import (
	"strings"
	"testing"
)

const (
	alice    = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
	dollar   = "0x2222222222222222222222222222222222222222"
	stranger = "0x3333333333333333333333333333333333333333"
	segwit   = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
	testnet  = "tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx"
	wallet   = "8qbHbw2BbbTHBW1sbeqakYXVKRQM8Ne7pLK7m6CVfeR"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestAddressesAreNormalised(t *testing.T) {
	for _, c := range [][4]string{
		{"", strings.ToLower(alice), "eip155", alice},
		{"Ethereum", " " + alice[2:], "eip155", alice},
		{"010", alice, "eip155:10", alice},
		{"eip155:1", alice, "eip155:1", alice},
		{"10.0", alice, "eip155:10", alice},
		{"", strings.ToUpper(segwit), "bitcoin:mainnet", segwit},
		{"bitcoin", testnet, "bitcoin:testnet", testnet},
		{"bitcoin:signet", testnet, "bitcoin:signet", testnet},
		{"", "1BvBMSEYstWetqTFn5Au4m4GFg7xJaNVN2", "bitcoin:mainnet", "1BvBMSEYstWetqTFn5Au4m4GFg7xJaNVN2"},
		{"", wallet, "solana", wallet},
		{"cosmos:hub-4", "cosmos1abc", "cosmos:hub-4", "cosmos1abc"},
	} {
		got, err := Contact{"A", c[0], c[1]}.Normalize()
		if want := (Contact{"A", c[2], c[3]}); got != want || !got.Is(c[1]) || !got.Is(" A") || got.Is("B") || !got.IsOn(c[0]) {
			t.Errorf("%q: got %v, %v", c, got, err)
		}
	}
	for _, c := range [][3]string{
		{"", strings.Replace(alice, "aA", "AA", 1), "checksum"},
		{"", alice[:41], "40 hex digits"},
		{"", segwit[:41] + "5", "no Bitcoin, Ethereum or Solana address"},
		{"", "", "empty"},
		{"bitcoin:mainnet", testnet, "no address on mainnet"},
		{"bitcoin:moon", segwit, "none of mainnet"},
		{"solana", wallet[:30], "no Solana address"},
		{"solana", wallet[:40] + "é", "no Solana address"},
		{"solana:devnet", wallet, "is no chain"},
		{"polygon", alice, "is no chain"},
		{"eip155:", alice, "is no chain"},
		{"0", alice, "positive"},
		{"cosmos:hub-4", "a\x1bb", "ASCII"},
	} {
		_, err := Contact{"A", c[0], c[1]}.Normalize()
		wantError(t, err, c[2])
	}
}

func TestNamesShowAllOfThemselves(t *testing.T) {
	for given, want := range map[string]string{
		" Zoe\u0308\u00a0 Ltd. ": "Zoë Ltd.", "Cold \u2764\ufe0f": "Cold \u2764", "0xSplits": "0xSplits", "東京支店": "東京支店", "=1+1": "=1+1",
	} {
		if got, err := cleanName(given); got != want {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
	for want, names := range map[string][]string{
		"taken for an address": {alice, "Bob (" + segwit + ")", wallet, "0x5aAeb6", "5aAe…eAed", "０ｘ５ａＡｅｂ６", "0x5a\u200dAeb6"},
		"invisible":            {"a\x1b[2J", "a\nb", "a\u202eb", "a\u2066b", "a\u200bb", "\u3164", "a\u2800"},
		"empty":                {"", " \ufe0f"},
		"longer":               {strings.Repeat("a ", 51)},
		"UTF-8":                {"Zo\xeb"},
	} {
		for _, name := range names {
			_, err := cleanName(name)
			wantError(t, err, want)
		}
	}
}

func TestAContactIsBoundToItsChain(t *testing.T) {
	d := New([]Contact{{"Anywhere", "", alice}, {"On ten", "10", alice}, {"Safe", "1", stranger}, {"Bad\n", "", "0x"}}, Files{})
	for _, c := range [][3]string{
		{"eip155:1", strings.ToLower(alice), "Anywhere"}, {"eip155", alice, "Anywhere"}, {"eip155:10", alice, "On ten"},
		{"eip155:1", stranger, "Safe"}, {"eip155:10", stranger, ""}, {"eip155", stranger, ""}, {"solana", alice, ""}, {"", "", ""},
	} {
		if name, known := d.Contact(c[0], c[1]); name != c[2] || known != (name != "") {
			t.Errorf("%q: got %q", c, name)
		}
	}
}
