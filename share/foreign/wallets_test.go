package foreign

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/base58"
	"github.com/cosmos/go-bip39"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share/internal/xkey"
)

const (
	words = "cigar crumble pave leg tongue alpha praise fit urge skirt heart carbon"
	// ethers wrote this for the passphrase "café ①", which it normalises.
	ethersKeystore = `{"address":"2bea4a0ad993c48fc627547033e68c01eb892e9f","version":3,"Crypto":{"cipher":"aes-128-ctr",
"cipherparams":{"iv":"950f4ed29dde69d9140433b1c7cd764a"},"ciphertext":"642b44dd323f967ae5be364124d4d824e057fe084e8ea72673512c465875584d",
"kdf":"scrypt","kdfparams":{"salt":"83f9ae298947ad3f1daad578460675536409c958cabf018845d9b9ec20faa9b9","n":2,"dklen":32,"p":1,"r":8},
"mac":"856f966a4e0d52688a7980475a8189687146ec3e9bad9a2707f3f965aae2ff6f"}}`
	// ethers opens this one, which has no address, with the empty passphrase.
	pbkdf2Keystore = `{"version":3,"crypto":{"cipher":"aes-128-ctr","cipherparams":{"iv":"b66345583d2af37bf62c1a5885decbe4"},
"ciphertext":"9252d7b96e52eb0bf7f177954a91e6fe6ffeb4824a0c5cd8eb5407ce719d9f5a","kdf":"pbkdf2","kdfparams":{"c":2,"dklen":32,"prf":"hmac-sha256","salt":"31e45422347226c6"},
"mac":"cf43dfe232d7433272dd049b87ddf022ebd2a4086ece6680ed0ff0a264ecebd4"}}`
	keystoreSecret = "28e69a863fae460e2a62beef7955a9116df0ae3041feb92167394049b77d81cb"
)

func masterOf(t *testing.T, text string) []byte {
	t.Helper()
	key, err := ReadKey("", []byte(text), nil)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return key.Whole.Secret()
}

func TestWordsOfEveryLengthGiveTheLibrarysSeed(t *testing.T) {
	for size := 16; size <= 32; size += 4 {
		sentence, err := bip39.NewMnemonic(bytes.Repeat([]byte{byte(size), 0xc7}, size/2))
		if err != nil {
			t.Fatal(err)
		}
		if want := hmacSHA512([]byte("Bitcoin seed"), bip39.NewSeed(sentence, "")); !bytes.Equal(masterOf(t, sentence), want[:32]) {
			t.Errorf("%d bytes of entropy give another key", size)
		}
	}
}

func TestWordsAreReadAsPeopleWriteThem(t *testing.T) {
	list := strings.Fields(words)
	var columns, short string
	for i, word := range list[:6] {
		columns += fmt.Sprintf("%d. %s\t%d) %s\n", i+1, word, i+7, list[i+6])
	}
	for _, word := range list {
		short += fmt.Sprintf("%.4s ", word)
	}
	for _, text := range []string{
		columns, short, strings.ToUpper(words), asOnWindows(strings.Join(list, "\n")), strings.Join(list, ",\u00a0"),
		"#\n" + words, `MNEMONIC="` + words + `"`,
		"# cold wallet\nRecovery phrase: " + words, `["` + strings.Join(list, `","`) + `"]`, strings.Replace(words, "fit", "ﬁt", 1),
	} {
		if !bytes.Equal(masterOf(t, text), masterOf(t, words)) {
			t.Errorf("%q gives another key", text)
		}
	}
}

func TestRefusedWordsNameTheCauseAndNoWord(t *testing.T) {
	for text, cause := range map[string]string{
		strings.Replace(words, "pave leg", "leg pave", 1):                              "checksum",
		strings.Replace(words, "tongue", "tonxue", 1):                                  "word 5 is not",
		"#\n" + words + "\n" + words:                                                   "checksum",
		words + " horse":                                                               "13 words",
		words + "\nPassphrase: 314159":                                                 "after the last word",
		"pepper cost column trade young glad absorb step flavor sunny account quarter": "send its coins",
		"1. " + words:                        "number every word",
		strings.Repeat("1. cigar ", 12):      "number every word",
		strings.Repeat("ábaco abdomen ", 6):  "another language",
		strings.Repeat("あいこくしん\u3000", 12):   "another language",
		strings.Repeat("academic acid ", 10): "SLIP-39",
		"flight royal chat project village idle raise family impose silk mammal choice": "Electrum seed",
	} {
		_, err := ReadKey("", []byte(text), neverAsked)
		wantRefusal(t, err, cause)
		if err != nil && slices.ContainsFunc(strings.Fields(words+" tonxue"), func(word string) bool { return strings.Contains(err.Error(), word) }) {
			t.Errorf("a word is in %q", err)
		}
	}
	_, err := ReadKey("", []byte(words), typing("caf\xe9"))
	wantRefusal(t, err, "not text in UTF-8")
	if _, err := ReadKey(curve.P256, []byte(words), nil); !errors.Is(err, ErrWrongCurve) {
		t.Errorf("got %v", err)
	}
	if _, _, err := ParseKey("", []byte(words), nil); !errors.Is(err, ErrAccountNeeded) {
		t.Errorf("got %v", err)
	}
}

func wif(network byte, suffix ...byte) string {
	return base58.CheckEncode(append(mustHex(secretHex), suffix...), network)
}

func TestBitcoinKeysSayWhatTheyAreFor(t *testing.T) {
	extended := func(version uint32) string {
		return string((&xkey.Key{Version: version, Data: [33]byte(mustHex("00" + secretHex))}).Encode())
	}
	want := map[string]Origin{
		wif(0x80, 1): {Form: WIF}, wif(0xef, 1): {WIF, "", true}, wif(0x80): {WIF, Uncompressed, false},
		wif(0x80, 0x12): {WIF, NestedSegWit, false}, "p2wpkh:" + wif(0x80, 1): {WIF, P2WPKH, false},
		"# cold\n" + wif(0x80, 1) + "\n# 2021": {Form: WIF}, `"` + wif(0x80, 1) + `"`: {Form: WIF},
	}
	byPrefix := map[string]Origin{
		"xprv": {}, "yprv": {Script: NestedSegWit}, "Yprv": {Script: NestedP2WSH}, "zprv": {Script: P2WPKH}, "Zprv": {Script: P2WSH},
		"tprv": {Testnet: true}, "uprv": {"", NestedSegWit, true}, "Uprv": {"", NestedP2WSH, true}, "vprv": {"", P2WPKH, true}, "Vprv": {"", P2WSH, true},
	}
	for _, version := range extendedVersions {
		text, public := extended(version.private), extended(version.public)
		origin, known := byPrefix[text[:4]]
		if want[text] = origin; !known || public[:4] != text[:1]+"pub" {
			t.Errorf("no key begins with %.4s or %.4s", text, public)
		}
		_, err := ReadKey("", []byte(public), nil)
		wantRefusal(t, err, "no secret")
	}
	for text, origin := range want {
		if key, err := ReadKey("", []byte(text), nil); err != nil || key.Origin != origin || !bytes.Equal(key.Whole.Secret(), mustHex(secretHex)) {
			t.Errorf("%s: %+v, %v", text, key.Origin, err)
		}
	}
}

func solanaForms(seed []byte) (pair ed25519.PrivateKey, forms []string) {
	pair = ed25519.NewKeyFromSeed(seed)
	return pair, []string{base58.Encode(pair), strings.ReplaceAll(fmt.Sprintf("%d", []byte(pair)), " ", ",\n")}
}

func TestSolanaPairsKeepTheirAddress(t *testing.T) {
	for _, seed := range [][]byte{sshSeed, slices.Concat([]byte{0, 0}, sshSeed[2:])} {
		pair, forms := solanaForms(seed)
		for _, text := range forms {
			if !bytes.Equal(mustParse(t, "", text, false).Public().Key(), pair[32:]) {
				t.Errorf("%s gives another key", text)
			}
		}
	}
}

func TestKeystoresOpen(t *testing.T) {
	for text, passphrase := range map[string]func() ([]byte, error){ethersKeystore: typing("café ①"), pbkdf2Keystore: nil} {
		if whole, _, err := ParseKey("", []byte(text), passphrase); err != nil || !bytes.Equal(whole.Secret(), mustHex(keystoreSecret)) {
			t.Errorf("%s: %v", text, err)
		}
		if _, _, err := ParseKey("", []byte(text), typing("cafe")); !errors.Is(err, ErrPassphrase) {
			t.Errorf("got %v", err)
		}
	}
	_, _, err := ParseKey("", []byte(strings.Replace(ethersKeystore, `"iv":"95`, `"iv":"96`, 1)), typing("café ①"))
	wantRefusal(t, err, "halves do not match")
}

func TestRefusedWalletKeysNameTheCause(t *testing.T) {
	pair, solana := solanaForms(sshSeed)
	edited := func(from, to string) string { return strings.Replace(ethersKeystore, from, to, 1) }
	for text, cause := range map[string]string{
		wif(0x80, 1)[:50]:                         "50 characters",
		wif(0x80, 1)[:48] + "zzzz":                "checksum",
		wif(0x80, 2):                              "last byte",
		"6P" + strings.Repeat("R", 56):            "BIP-38",
		base58.Encode(pair[32:]):                  "an address",
		"0x" + secretHex[:40]:                     "an address",
		solana[0][:len(solana[0])-1]:              "halves do not match",
		strings.Repeat("z", 88):                   "too long",
		strings.Replace(solana[1], "94", "95", 1): "halves do not match",
		"// mine\n" + ethersKeystore:              "before its JSON",
		"[1,2,3]":                                 "64 numbers, not 3",
		"[256]":                                   "from 0 to 255",
		`{"kty":"EC"}`:                            "JWK",
		ethersKeystore[:99]:                       "cut short",
		edited(`"version":3`, `"version":4`):      "BLS",
		edited("128-ctr", "128-cbc"):              "cipher",
		edited(`"iv":"95`, `"iv":"`):              "damaged",
		edited(`"n":2`, `"n":2097152`):            "costs more",
		edited(`"p":1`, `"p":1000000`):            "costs more",
		edited(`"r":8`, `"r":0`):                  "invalid",
		strings.Replace(pbkdf2Keystore, `"c":2`, `"c":10000001`, 1): "rounds of PBKDF2",
	} {
		_, _, err := ParseKey("", []byte(text), neverAsked)
		wantRefusal(t, err, cause)
	}
}

var highCost = regexp.MustCompile(`:\s*\d{5}`)

// checkParse fails if parsing changes its input, or gives a key that does not survive an export.
func checkParse(t *testing.T, text []byte) {
	if highCost.Match(text) {
		t.Skip("it may take seconds to open")
	}
	before := bytes.Clone(text)
	key, err := ReadKey("", text, typing("horse"))
	if !bytes.Equal(text, before) {
		t.Fatal("the input was changed")
	}
	if err == nil && !bytes.Equal(mustParse(t, "", string(formatted(key.Whole)), true).MarshalSecret(), key.Whole.MarshalSecret()) {
		t.Fatal("the key does not survive an export")
	}
}

func fuzzFrom(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkParse)
}

func FuzzParseWords(f *testing.F) {
	fuzzFrom(f, words, "Seed: 2. crumble 1. cigar pave leg tongue alpha")
}
func FuzzParseKeystore(f *testing.F) { fuzzFrom(f, ethersKeystore, pbkdf2Keystore) }
func FuzzParseWIF(f *testing.F)      { fuzzFrom(f, wif(0xef), "p2wpkh:"+wif(0x80, 1)) }

func FuzzParseSolana(f *testing.F) {
	_, forms := solanaForms(sshSeed)
	fuzzFrom(f, forms...)
}
