package walletfile_test

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcutil/v2/hdkeychain"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/bitcoin/walletfile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey(name string, algorithm payload.Algorithm) *payload.Key {
	seed := sha256.Sum256([]byte(name))
	_, public := btcec.PrivKeyFromBytes(seed[:])
	return &payload.Key{Algorithm: algorithm, PublicKey: public.SerializeCompressed(), ChainCode: seed}
}

func written(key *payload.Key, version uint32) string {
	return hdkeychain.NewExtendedKey(binary.BigEndian.AppendUint32(nil, version), key.PublicKey, key.ChainCode[:], make([]byte, 4), 0, 0, false).String()
}

var (
	a, b = newKey("a", payload.BIP340), newKey("b", payload.BIP340)
	xprv = hdkeychain.NewExtendedKey([]byte{0x04, 0x88, 0xad, 0xe4}, a.ChainCode[:], a.ChainCode[:], make([]byte, 4), 0, 0, true).String()
	wif  = "K" + strings.Repeat("x", 51)
	keys = strings.NewReplacer(
		"$A", written(a, 0x0488b21e), "$B", written(b, 0x0488b21e), "$T", written(a, 0x043587cf), "$XPRV", xprv, "$WIF", wif,
		"$Z", written(a, 0x04b24746), "$V", written(a, 0x045f1cf6), "$Y", written(a, 0x049d7cb2), "$MULTI", written(a, 0x02aa7ed3),
	)
)

func parse(text string) *descriptor.Descriptor { return must(descriptor.Parse(keys.Replace(text))) }

func addressOf(d *descriptor.Descriptor, branch int, index uint32) string {
	return must(must(d.Derive(branch, index)).Address(descriptor.Mainnet))
}

const (
	plain   = "tr($A/<0;1>/*)"
	twoKeys = "tr([0123abcd/48h/2]$A/<0;1>/*,pk($B/<2;3>/*))"
)

var first = addressOf(parse(plain), 0, 0)

// forms gives each file's plain descriptor.
var forms = map[string]string{
	"tr($A/**)": plain,
	"\ufeff# mine\r\n\r\ntr($A/**) # both\r\n":    plain,
	"# change\rtr($A/1/*)\r# receive\rtr($A/0/*)": plain,
	"tr($A/0/*)\n" + plain + "\ntr($A/1/*)":       plain,
	"tr($A/0/*)\ntr($A/0/*)":                      "tr($A/0/*)",
	"# wrapped\n" + strings.NewReplacer("/", "\n/", "#", "\n#").Replace(parse(plain).String()) + "\n# end": plain,
	"tr([0123abcd/48'/2]$A/0/*,pk($B/2/*))\ntr([0123abcd/48h/2]$A/1/*,pk($B/3/*))":                         twoKeys,

	`{"descriptors":[{"desc":"pkh($B/0/*)"},{"desc":"sh(wpkh($B/0/*))"},{"desc":"tr($A/1/*)"},{"desc":"tr($A/0/*)"}]}`: plain,
	`{"result":{"descriptors":[{"desc":"tr($A/0/*)","internal":true},{"desc":"tr($A/1/*)","internal":false}]}}`:        "tr($A/<1;0>/*)",
	`[{"desc":"tr($A/4/*)","internal":false},{"desc":"tr($A/9/*)","internal":true}]`:                                   "tr($A/<4;9>/*)",
	`{"label":"x","blockheight":1,"descriptor":"tr($A/0/*)"}`:                                                          plain,
	`{"label":"x","blockheight":1,"descriptor":"tr($A)"}`:                                                              plain,
	`{"descriptor":"tr($A/0/*)"}`: "tr($A/0/*)",
	`{"recv_descriptor":"tr($A/0/*)","change_descriptor":"tr($A/1/*)","keys":[{}]}`: plain,
	`{"accounts":[{"descriptor":"` + twoKeys + `","keys":{}}],"network":"bitcoin"}`: twoKeys,

	`{"descriptor_template":"tr(@0/**,pk(@1/<2;3>/*))","keys_info":["[0123abcd/48'/2]$A","$B"]}`: twoKeys,
	"tr(@0/**,pk(@1/<2;3>/*))\n@0: [0123abcd/48'/2]$A\n$B":                                       twoKeys,
	"tr(musig(@0,@1)/**)\n$A\n$B":                                                                "tr(musig($A,$B)/<0;1>/*)",

	"BSMS 1.0\ntr($A/**)\n/0/*,/1/*\n" + first:                                        plain,
	"BSMS 1.0\ntr($A)\n/0/*,/1/*\n" + first:                                           plain,
	"BSMS 1.0\ntr($A/0/*)\n/0/*,/1/*\n" + first:                                       plain,
	"BSMS 1.0\ntr($A/*)\nNo path restrictions\n" + first:                              plain,
	"BSMS 1.0\ntr($A/*)\nNo path restrictions\n" + addressOf(parse("tr($A/*)"), 0, 0): "tr($A/*)",
	"BSMS 1.0\ntr($A/**)\n/5/2/*, /5/7/*\n" + addressOf(parse("tr($A/5/2/*)"), 0, 0):  "tr($A/5/<2;7>/*)",

	"wsh(sortedmulti(2,$B/**,$A/**))\nwsh(sortedmulti(2,$B/0/*,$A/0/*))\nwsh(sortedmulti(2,$A/1/*,$B/1/*))": "wsh(sortedmulti(2,$B/**,$A/**))",
	"sh(wsh(sortedmulti(2,$B/0/*,$A/0/*)))\nsh(wsh(sortedmulti(2,$B/1/*,$A/1/*)))":                          "sh(wsh(sortedmulti(2,$B/**,$A/**)))",
	"wsh(multi(1,$MULTI/**,$B/**))": "wsh(multi(1,$A/**,$B/**))",

	"```json\n// mine\n" + `[{"desc":"tr($A/**)"}]` + "\n```\n": plain,
	"```\ntr($A/**)\n```": plain,

	"$Z":                 "wpkh($A/<0;1>/*)",
	"[0123abcd/84h]$V\n": "wpkh([0123abcd/84h]$T/<0;1>/*)",
	"wpkh($Z/0/*)":       "wpkh($A/0/*)",
}

func TestFormsGiveThePlainDescriptor(t *testing.T) {
	for file, want := range forms {
		if d, err := walletfile.Read(keys.Replace(file), nil); err != nil || d.ID() != parse(want).ID() {
			t.Errorf("%q: got %v, %v, want %s", file, d, err, want)
		}
	}
}

var faults = map[string]string{
	" ":                                 "it is empty",
	"# nothing":                         "only comments",
	"wallet.txt":                        "neither a descriptor nor a wallet file",
	"My wallet\n" + plain:               "line 1 of the wallet file starts no descriptor",
	"tr($A/0/*)\n\ntr($A/1/*)#qqqqqqqq": "line 3 of the wallet file: the descriptor: its checksum does not match",
	"# x\ntr($A/0/*)\n#qqqqqqqq":        "checksum does not match",
	"pkh($A/0/*)\npkh($A/1/*)":          "pkh() is not supported",
	"tr($A/0/*)\ntr($A/5/*)":            "has 2 wallets",
	"tr($A/0/0/*)\ntr($A/1/1/*)":        "has 2 wallets",
	"tr([00000000/0/7]$A/*)\ntr([00000000/1/7]$A/*)":           "has 2 wallets",
	"wsh(multi(2,$B/0/*,$A/0/*))\nwsh(multi(2,$A/1/*,$B/1/*))": "has 2 wallets",
	"sh(wsh(pk($A/0/*)))#qqqqqqqq\n" + plain:                   "checksum does not match",
	"tr($A/<0;1>/**)":                                          "only once",

	`{"descriptors":[{"desc":"pkh($XPRV/0/*)"},{"desc":"tr($A/0/*)"}]}`: "private key",
	"pkh($WIF)\n" + plain:        "private key",
	`{"descriptors":"$WIF"}`:     "wrong type",
	`{"descriptors":[`:           "damaged JSON",
	`{"wallet_type":"standard"}`: "electrum getmpk",
	`{"xfp":"00"}`:               "without a descriptor",

	"tr(@0/**)":                      "without its keys",
	"tr(@1/**)\n$A":                  "asks for @1",
	"tr(@0/**)\n$A\n$B":              "does not use the key @1",
	"tr(@0/**,pk(@1/**))\n$A\n$A":    "same as an earlier",
	"tr(@0/**,pk(@1/**))\n@1 $A\n$B": "must have the key @0",
	"wsh(multi(2,@0/**,@1))\n$A\n$B": "no path after @1",
	"tr(musig(@0,@1))\n$A\n$B":       "no path after @0",
	"tr(@0/**)\n$A/**,pk($B":         "must be an xpub",

	"BSMS 1.0\ntr($B/**)\n/0/*,/1/*\n" + first:     "first address is not",
	"BSMS 1.0\ntr($A/**)\n/1/*,/0/*\n" + first:     "first address is not",
	"BSMS 1.0\ntr($A/**)\n/0h/*\n" + first:         "third line",
	"BSMS 1.0\ntr($A/**)\n/0/0/*,/1/1/*\n" + first: "one step only",
	"BSMS 1.0\ntr($A/**)\n/0/*,/1/*":               "needs four",
	"BSMS 2.0\ntr($A/**)\n/0/*,/1/*\n" + first:     "version 1.0",
	"BSMS 1.0\n00\n[0123abcd/1]$A\nSigner\nAAAA":   "key record",
	strings.Repeat("ab", 100):                      "encrypted BSMS",

	"$A":                      "does not say what its addresses are",
	"$Y":                      "sh(wpkh())",
	"$MULTI":                  "one key of a multisig",
	"tr($Z/**)":               "stands for a wallet of wpkh()",
	"Name: x\nPolicy: 2 of 3": "Coldcard",
	"UR:CRYPTO-OUTPUT/TAAD":   "QR code",
}

func TestFaultsAreNamed(t *testing.T) {
	for file, want := range faults {
		_, err := walletfile.Read(keys.Replace(file), nil)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, xprv[:12]) || strings.Contains(text, wif[:12]) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for want, files := range map[string][]string{
		"at most 16 MiB": {plain + "\n" + strings.Repeat("#", walletfile.MaxSize)},
		"at most 100 descriptors": {
			strings.Repeat(plain+"\n", 101), "[" + strings.Repeat("{},", 100) + "{}]", strings.Repeat("(\n", 600_000),
			"tr(" + strings.Repeat("@0,", 5000) + ")\n$A",
		},
	} {
		for _, file := range files {
			if _, err := walletfile.List(keys.Replace(file)); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%.40q: got %v, want %q", file, err, want)
			}
		}
	}
}

func TestAKeyChoosesItsWallet(t *testing.T) {
	file := keys.Replace("wpkh($A/0/*)\nwpkh($A/1/*)\ntr($A/0/*)\ntr($A/1/*)\ntr($B/0/*)\ntr($B/7/*)")
	for key, want := range map[*payload.Key]string{
		a: parse(plain).String(), newKey("a", payload.ECDSA): parse("wpkh($A/**)").String(),
		b: "the key is in 2 of the file's wallets", newKey("c", payload.BIP340): "the key is in none", nil: "the file has 4 wallets",
	} {
		d, err := walletfile.Read(file, key)
		got := fmt.Sprint(err)
		if err == nil {
			got = d.String()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestExportsHaveTheWalletsAddresses(t *testing.T) {
	all := []walletfile.Format{walletfile.BitcoinCore, walletfile.BSMS, walletfile.Sparrow, walletfile.Electrum}
	for text, supported := range map[string]int{
		"wpkh($A/**)": 4, "wpkh($A/7/**)": 2, "wpkh($A/<0;2>/*)": 2, plain: 3, "wsh(sortedmulti(2,$A/**,$B/**))": 3, "wsh(pk($A/**))": 2, "tr(musig($A,$B)/**)": 3, "tr(musig($A/**,$B/**))": 2, twoKeys: 2,
	} {
		for i, format := range all {
			for _, network := range []descriptor.Network{descriptor.Mainnet, descriptor.Regtest} {
				file, err := walletfile.Export(parse(text), format, network)
				if (err == nil) != (i < supported) {
					t.Errorf("%s for %s: %v", text, format, err)
				} else if err == nil {
					back := must(walletfile.Read(file, nil))
					if addressOf(back, 1, 5) != addressOf(parse(text), 1, 5) || back.HasTestKeys() != (network == descriptor.Regtest) {
						t.Errorf("%s for %s on %s: %s", text, format, network, file)
					}
				}
			}
		}
	}
}

// Sparrow reads an xpub and its origin, and derives /0/* and /1/* whatever follows it.
func TestSparrowGetsOnlyWhatItDerives(t *testing.T) {
	for _, text := range []string{
		"tr($A)", "tr($A/*)", "wpkh($A/0/*)", "tr($A/<1;0>/*)", "wsh(sortedmulti(2,$A/**,$B/<2;3>/*))", "sh(wsh(sortedmulti(2,$A/2/**,$B/**)))",
		"wsh(sortedmulti(2,$A/**,$A/**,$B/**))", fmt.Sprintf("wsh(sortedmulti(1,$A/**,%x))", b.PublicKey),
	} {
		if file, err := walletfile.Export(parse(text), walletfile.Sparrow, descriptor.Mainnet); err == nil {
			t.Errorf("%s is exported as %s", text, file)
		}
	}
}

func TestExportsGiveEachKeyAnOrigin(t *testing.T) {
	// Nunchuk knows BIP-341's unspendable key only without one.
	nobody := written(&payload.Key{PublicKey: must(hex.DecodeString("0250929b74c1a04954b78b4b6035e97a5e078a5a0f28ec96d547bfee9ace803ac0"))}, 0x0488b21e)
	for text, want := range map[string]string{
		"wpkh([0123abcd]$A/**)":                            "wpkh([00000000/84h/0h/0h]$A/**)",
		"wsh(sortedmulti(2,$A/**,$B/**))":                  "wsh(sortedmulti(2,[00000000/48h/0h/0h/2h]$A/**,[00000000/48h/0h/1h/2h]$B/**))",
		"sh(wsh(sortedmulti(2,[0123abcd/2]$B/**,$A/**)))":  "sh(wsh(sortedmulti(2,[0123abcd/2]$B/**,[00000000/48h/0h/0h/1h]$A/**)))",
		"tr(" + nobody + "/**,{pk($A/**),pk($A/<2;3>/*)})": "tr(" + nobody + "/**,{pk([00000000/86h/0h/0h]$A/**),pk([00000000/86h/0h/0h]$A/<2;3>/*)})",
	} {
		if got := must(walletfile.Read(must(walletfile.Export(parse(text), walletfile.BSMS, descriptor.Mainnet)), nil)); got.ID() != parse(want).ID() {
			t.Errorf("%s is exported as %s", text, got)
		}
	}
}

func TestEachAccountFindsItsChange(t *testing.T) {
	file := `[{"desc":"tr($A/0/0/*)","internal":false},{"desc":"tr($A/0/1/*)","internal":true},{"desc":"tr($A/1/0/*)","internal":false},{"desc":"tr($A/1/1/*)","internal":true}]`
	if got := must(walletfile.List(keys.Replace(file))); fmt.Sprint(got) != fmt.Sprint([]any{parse("tr($A/0/**)"), parse("tr($A/1/**)")}) {
		t.Errorf("got %v", got)
	}
}

func TestAGroupFindsItselfUnderItsCosignerKey(t *testing.T) {
	d := parse("tr($B/**,pk(" + must(walletfile.CosignerKey(a, descriptor.Mainnet)) + "/**))")
	if places := must(d.Derive(1, 5)).Find(a); len(places) != 1 || places[0].Path.String() != "m/2/1/5" {
		t.Errorf("got %v", places)
	}
}

// Whatever is read must come out the same from its plain descriptors, since those are what is sent.
func FuzzList(f *testing.F) {
	for _, files := range []map[string]string{forms, faults} {
		for file := range files {
			f.Add(file)
		}
	}
	plainOf := func(wallets []*descriptor.Descriptor) (text string) {
		for _, d := range wallets {
			text += d.String() + "\n"
		}
		return text
	}
	f.Fuzz(func(t *testing.T, file string) {
		wallets, err := walletfile.List(keys.Replace(file))
		if err != nil {
			if strings.Contains(err.Error(), xprv[4:24]) {
				t.Fatalf("the error quotes a private key: %v", err)
			}
			return
		}
		if again, err := walletfile.List(plainOf(wallets)); err != nil || plainOf(again) != plainOf(wallets) {
			t.Fatalf("read as %s and then as %s, %v", plainOf(wallets), plainOf(again), err)
		}
	})
}
