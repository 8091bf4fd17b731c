package erc7730_test

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tutti/tutti/internal/base/clone"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/ethereum/erc7730"
)

// published is $TUTTI_ERC7730, which may be a clone of the whole registry, or else the part of it in ../shared.
func published(t testing.TB) fs.FS {
	if dir := os.Getenv("TUTTI_ERC7730"); dir != "" {
		return os.DirFS(dir)
	}
	root, err := clone.Working()
	dir := filepath.Join(root, "..", "shared", "erc7730")
	if err == nil {
		_, err = os.Stat(dir)
	}
	if errors.Is(err, fs.ErrNotExist) && os.Getenv("CI") != "true" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return os.DirFS(dir)
}

type publishedFile struct {
	Provider provider `json:"dataProvider"`
	Tests    []struct {
		Description, RawTx, From string
		Data                     jsontext.Value
		Expected                 rendered
	}
}

type rendered struct {
	Intent, InterpolatedIntent, Owner string
	Fields                            []renderedField
}

type renderedField struct {
	Label string
	Value renderedValue
}

type renderedValue struct {
	Text string
	Call rendered
}

func (v *renderedValue) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &v.Text)
	}
	return json.Unmarshal(text, &v.Call, json.MatchCaseInsensitiveNames(true))
}

func renderedOf(d erc7730.Display) rendered {
	r := rendered{d.Intent, d.Sentence, d.Owner, []renderedField{}}
	for _, f := range d.Fields {
		value := renderedValue{Text: f.Value}
		if f.Call != nil {
			value = renderedValue{Call: renderedOf(*f.Call)}
		}
		r.Fields = append(r.Fields, renderedField{f.Label, value})
	}
	return r
}

// A provider stands for the signer's token list and address book.
type provider struct {
	Tokens                                     map[string]payload.Token
	AddressNames, ENSNames, NFTCollectionNames map[string]string
}

func find[T any](address string, tables ...map[string]T) (value T, found bool) {
	for _, table := range tables {
		for key, value := range table {
			if strings.EqualFold(key, address) {
				return value, true
			}
		}
	}
	return value, false
}

func (p provider) Token(_, address string) (payload.Token, bool) { return find(address, p.Tokens) }

func (p provider) Contact(_, address string) (string, bool) {
	return find(address, p.AddressNames, p.ENSNames, p.NFTCollectionNames)
}

func TestPublishedDescriptorsLoad(t *testing.T) {
	for _, problem := range load(t, published(t)).Problems() {
		t.Error(problem)
	}
}

func TestPublishedExpectations(t *testing.T) {
	folder := published(t)
	registry := load(t, folder)
	files, _ := fs.Glob(folder, "registry/*/testsv2/*.json")
	count := 0
	for _, name := range files {
		var file publishedFile
		text, err := fs.ReadFile(folder, name)
		if err = errors.Join(err, json.Unmarshal(text, &file, json.MatchCaseInsensitiveNames(true))); err != nil {
			t.Fatal(name, err)
		}
		for _, test := range file.Tests {
			count++
			t.Run(path.Base(name)+"/"+test.Description, func(t *testing.T) {
				request := []byte(test.Data)
				if test.RawTx != "" {
					request = unsigned(t, test.RawTx)
				}
				chain, call := invocationIn(t, request)
				call.Sender = test.From
				display, shown := registry.Describe(chain, call, file.Provider)
				if got := renderedOf(display); !shown || !reflect.DeepEqual(got, test.Expected) {
					t.Errorf("\n got %v\nwant %v\n%s", got, test.Expected, display.Warnings)
				}
			})
		}
	}
	if t.Logf("%d tests in %d files", count, len(files)); count < 80 {
		t.Error("tests are missing")
	}
}

func invocationIn(t testing.TB, request []byte) (chain string, _ payload.Invocation) {
	decoded, err := ethereum.Decode(payload.Request{Data: request}, nil)
	if err != nil {
		t.Fatal(err)
	}
	summary := decoded.Describe()
	if len(summary.Invocations) == 0 {
		t.Fatal("the summary has no invocation")
	}
	return summary.Chain, summary.Invocations[0]
}

// unsigned writes a transaction as JSON without its signature, since many of the published ones have one.
func unsigned(t *testing.T, rawTx string) []byte {
	raw, err := hex.DecodeString(rawTx[2:])
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"nonce", "gasPrice", "gas", "to", "value", "data", "chainId"}
	isLegacy := raw[0] != 2
	if !isLegacy {
		raw, names = raw[1:], []string{"chainId", "nonce", "maxPriorityFeePerGas", "maxFeePerGas", "gas", "to", "value", "data"}
	}
	rest, _ := splitRLP(raw)
	fields := map[string]any{}
	for _, name := range names {
		var item []byte
		item, rest = splitRLP(rest)
		if name == "to" || name == "data" {
			fields[name] = "0x" + hex.EncodeToString(item)
			continue
		}
		n := integer("0x0" + hex.EncodeToString(item))
		if isLegacy && name == "chainId" {
			if r, _ := splitRLP(rest); len(r) > 0 {
				n.Rsh(n.Sub(n, integer("35")), 1) // It is the v of EIP-155.
			}
		}
		fields[name] = "0x" + n.Text(16)
	}
	text, _ := json.Marshal(fields)
	return text
}

func splitRLP(raw []byte) (content, rest []byte) {
	if raw[0] < 0x80 {
		return raw[:1], raw[1:]
	}
	start, size := 1, int(raw[0]&0x3f)
	if size > 55 {
		start += size - 55
		size = int(integer("0x" + hex.EncodeToString(raw[1:start])).Int64())
	}
	return raw[start : start+size], raw[start+size:]
}

func BenchmarkLoad(b *testing.B) {
	folder := published(b)
	b.ReportAllocs()
	for b.Loop() {
		load(b, folder)
	}
}
