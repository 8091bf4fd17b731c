package erc7730_test

import (
	"encoding/hex"
	"fmt"
	"io/fs"
	"math/big"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/erc7730"
)

const (
	mainnet  = "eip155:1"
	contract = "0x1111111111111111111111111111111111111111"
	sender   = "0x2222222222222222222222222222222222222222"
	token    = "0x3333333333333333333333333333333333333333"
	friend   = "0x4444444444444444444444444444444444444444"
	stranger = "0x5555555555555555555555555555555555555555"

	deployments = `"deployments": [{"chainId": 1, "address": "` + contract + `"}]`
	context     = `"context": {"contract": {` + deployments + `}}`
	metadata    = `"metadata": {
		"owner": "Owner", "token": {"name": "Share", "ticker": "SHR", "decimals": 2},
		"constants": {"token": "` + token + `", "word": "shares", "big": 115792089237316195423570985008687907853269984665640564039457584007913129639935},
		"enums": {"mode": {"1": "stable", "0x02": "variable"}, "flag": {"True": "on"}},
		"maps": {"tokens": {"values": {"1": "` + token + `"}}}}`
)

// book knows one token and one contact, on the main network.
type book struct{}

func (book) Contact(chain, address string) (string, bool) {
	return "Friend", chain == mainnet && address == friend
}

func (book) Token(chain, address string) (payload.Token, bool) {
	return payload.Token{Name: "A Token", Symbol: "TOK", Decimals: 6}, chain == mainnet && address == token
}

func load(t testing.TB, folder fs.FS) *erc7730.Registry {
	t.Helper()
	registry, err := erc7730.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

// folderOf takes names and contents in turn.
func folderOf(pairs ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		folder[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return folder
}

func sound(t testing.TB, pairs ...string) *erc7730.Registry {
	t.Helper()
	registry := load(t, folderOf(pairs...))
	if problems := registry.Problems(); problems != nil {
		t.Fatal(problems)
	}
	return registry
}

func formats(key, fields string) string {
	return fmt.Sprintf(`"display": {
		"definitions": {"paid": {"label": "Paid", "format": "tokenAmount", "params": {"token": %q, "threshold": "100"}}},
		"formats": {%q: {"intent": "Do", "fields": [%s]}}}`, token, key, fields)
}

func descriptorOf(key, fields string) string {
	return "{" + context + "," + metadata + "," + formats(key, fields) + "}"
}

// describe returns a person's lines and the warnings, with bars between them.
func describe(r *erc7730.Registry, chain string, call payload.Invocation) (text string, shown bool) {
	display, shown := r.Describe(chain, call, book{})
	var lines []string
	for _, line := range display.Lines() {
		lines = append(lines, line.Label+"="+line.Text)
	}
	return strings.Join(append(lines, display.Warnings...), "|"), shown
}

func integer(text string) *big.Int {
	n, _ := new(big.Int).SetString(text, 0)
	return n
}

type list = []any

// valueOf takes lists for arrays and tuples, hex or []byte for bytes, and anything that prints as a number for the rest.
func valueOf(t *abi.Type, given any) abi.Value {
	v, text := abi.Value{Type: t}, fmt.Sprint(given)
	switch t.Kind {
	case abi.Array, abi.Tuple:
		for i, item := range given.(list) {
			if t.Kind == abi.Array {
				v.Items = append(v.Items, valueOf(t.Elem, item))
			} else {
				v.Items = append(v.Items, valueOf(t.Fields[i].Type, item))
			}
		}
	case abi.String:
		v.Bytes = []byte(text)
	case abi.Bytes, abi.FixedBytes:
		if v.Bytes, _ = given.([]byte); v.Bytes == nil {
			v.Bytes, _ = hex.DecodeString(text[2:])
		}
		copy(v.Word[:], v.Bytes)
	default:
		new(big.Int).Mod(integer(text), new(big.Int).Lsh(big.NewInt(1), 256)).FillBytes(v.Word[:])
	}
	return v
}

func callOf(t testing.TB, signature string, arguments ...any) payload.Invocation {
	t.Helper()
	f, err := abi.ParseFunction(signature)
	if err != nil {
		t.Fatal(err)
	}
	return payload.Invocation{Sender: sender, Contract: contract, Value: big.NewInt(5e17), Data: append(f.Selector[:], abi.Encode(valueOf(f.Inputs, arguments))...)}
}
