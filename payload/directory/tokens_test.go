package directory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func entry(chain any, address, symbol string, decimals any) string {
	return fmt.Sprintf(`{"chainId":%v,"address":%q,"name":"A token","symbol":%q,"decimals":%v,"tags":["x"]}`, chain, address, symbol, decimals)
}

func list(entries ...string) string {
	return `{"name":"List","tokens":[` + strings.Join(entries, ",") + `],"version":{"major":1}}`
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func amountIn(d *Directory, chain, address string) string {
	if token, known := d.Token(chain, address); known {
		return token.Amount(big.NewInt(1_020_350_000))
	}
	return "unknown"
}

func TestListsAreJoinedWithoutMisleading(t *testing.T) {
	coin := "0x" + strings.Repeat("E", 40)
	dir := folderOf(t, map[string]string{
		"own.txt": inUTF16(list(
			entry(1, strings.ToLower(alice), "USDX", 6), entry(2, alice, "A", 6), entry(3, alice, "A", 6), entry(4, alice, "USDX", 6),
			entry(5, alice, "ETH", 9), entry(5, coin, "ETH", 9), entry(501000101, wallet, "BONK", 5), entry(103, wallet, "DEV", 0),
		)),
		"deep/er/more.JSON": list(entry(1, alice, "USDX", 6), entry(2, alice, "A", 18), entry(3, alice, "B", 6), entry(4, dollar, "usdx", 6)),
		"cut.json":          strings.TrimSuffix(list(entry(6, alice, "CUT", 6)), "}"),
		".git/hidden.json":  list(entry(7, alice, "HIDDEN", 6)),
	})
	d := New(nil, Files{Registry: dir, Tokens: filepath.Join(dir, "own.txt")})
	for _, c := range [][3]string{
		{"eip155:1", alice, "1,020.35 USDX"}, {"eip155:10", alice, "unknown"}, {"eip155", alice, "unknown"}, {"eip155:1", dollar, "unknown"},
		{"eip155:2", alice, "unknown"}, {"eip155:3", alice, "unknown"},
		{"eip155:4", alice, "1,020.35 USDX [one of 2 tokens with this symbol]"},
		{"eip155:5", alice, "1.02035 ETH [a token]"}, {"eip155:5", coin, "1.02035 ETH"},
		{"eip155:6", alice, "unknown"}, {"eip155:7", alice, "unknown"},
		{"solana", wallet, "10,203.5 BONK"}, {"solana", strings.ToLower(wallet), "unknown"},
	} {
		if got := amountIn(d, c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
	report := d.Check()
	for _, want := range []string{"own.txt: 1, such as entry 8", "cut.json", "different symbols or decimals: 2"} {
		wantError(t, errors.Join(report.PassedOver...), want)
	}
	if report.Tokens != 6 {
		t.Errorf("%d tokens are counted", report.Tokens)
	}
}

// A descriptor writes "1 BNB" for the coin, and its sentence has no addresses.
func TestATokenDoesNotPassForItsChainsCoin(t *testing.T) {
	dir := folderOf(t, map[string]string{"list.json": list(entry(56, alice, "BNB", 9), entry(56, dollar, "ETH", 9), entry(1, alice, "BNB", 9))})
	d := New(nil, Files{Registry: dir})
	for _, c := range [][3]string{
		{"eip155:56", alice, "1.02035 BNB [a token]"}, {"eip155:56", dollar, "1.02035 ETH [a token]"}, {"eip155:1", alice, "1.02035 BNB"},
	} {
		if got := amountIn(d, c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestABadEntryCostsOnlyItself(t *testing.T) {
	for _, bad := range []string{
		"null", "7", `{"address":1}`, entry(0, alice, "A", 6), entry(1.5, alice, "A", 6), entry(1, alice, "A", 256), entry(1, alice, "A", -1),
		entry(1, alice, "A", "null"), entry(1, wallet, "A", 6), entry(1, alice+"::a::A", "A", 6), entry(1, alice, "", 6), entry(1, alice, "000 USDC", 6),
		entry(1, alice, "USD\u0421", 6), entry(1, alice, "A\u202eB", 6), entry(1, alice, "A\u3164", 6), entry(1, alice, stranger, 6),
	} {
		got, err := readTokenList(strings.NewReader(list(bad, entry(`"1"`, dollar, "USD₮0", "6.0"))))
		if err != nil || got.skipped != 1 || len(got.tokens) != 1 || got.tokens[0].address != dollar {
			t.Errorf("%s: got %+v, %v", bad, got, err)
		}
	}
}

func TestWhatIsNoListIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "[]": "no JSON object", `{"tokens":{}}`: `no array "tokens"`, list() + list(): "more text", inUTF16(list())[2:]: "NUL",
		list(`{"decimals":6,"decimals":18}`): "duplicate", list(strings.Repeat("[", 20_000)): "depth",
	} {
		_, err := readTokenList(strings.NewReader(text))
		wantError(t, err, want)
	}
	dir := folderOf(t, map[string]string{"file": list()})
	report := New(nil, Files{Registry: filepath.Join(dir, "file"), Tokens: dir}).Check()
	wantError(t, report.RegistryErr, "no folder")
	wantError(t, report.TokensErr, "no ordinary file")
	if err := New(nil, Files{Registry: filepath.Join(dir, "gone")}).Check().RegistryErr; !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

// endless repeats a text.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestAnEndlessListIsGivenUp(t *testing.T) {
	for want, repeated := range map[string]string{
		"at most 1000000 tokens": strings.Repeat("{},", 1000), "larger than 256 MiB": "{}," + strings.Repeat(" ", 1<<16),
	} {
		_, err := readTokenList(io.MultiReader(strings.NewReader(`{"tokens":[`), &endless{text: repeated}))
		wantError(t, err, want)
	}
}

func FuzzReadTokenList(f *testing.F) {
	f.Add([]byte(list(entry(1, alice, "USDX", 6), entry(101, wallet, "$B", `"255"`), "null")))
	f.Add([]byte(inUTF16(list(entry(1, alice, "币", 0)))))
	f.Fuzz(func(t *testing.T, saved []byte) {
		got, err := readTokenList(bytes.NewReader(saved))
		if err != nil {
			return
		}
		for _, listed := range got.tokens {
			table := newTokenTable()
			table.add(listed)
			token, _ := table.find(listed.chain, listed.address)
			shown := token.Amount(big.NewInt(1))
			if strings.Count(strings.TrimSuffix(shown, " [a token]"), " ") != 1 || strings.ContainsFunc(shown+token.Name, func(r rune) bool { return !isVisible(r) }) {
				t.Errorf("%q of %q", shown, token.Name)
			}
		}
	})
}

func TestAFolderThatGivesNothingIsReported(t *testing.T) {
	for text, isReported := range map[string]bool{`{"name": "a package"}`: true, list(entry(1, alice, "A", 6)): false} {
		report := New(nil, Files{Registry: folderOf(t, map[string]string{"a.json": text})}).Check()
		if strings.Contains(fmt.Sprint(report.PassedOver), "no descriptor and no token list") != isReported {
			t.Errorf("%s: %v", text, report.PassedOver)
		}
	}
	if report := ownNames().Check(); report.PassedOver != nil {
		t.Error(report.PassedOver)
	}
}
