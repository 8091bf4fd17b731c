package erc7730_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/erc7730"
)

func FuzzDescriptor(f *testing.F) {
	for _, c := range shownCases {
		f.Add(descriptorOf(c.key(), c.fields), callOf(f, c.key(), c.values...).Data)
	}
	for _, c := range brokenCases {
		if len(c[0]) < 4096 {
			f.Add(c[0], []byte{})
		}
	}
	chain, message := invocationIn(f, []byte(mail))
	f.Add(mailDescriptor(mailDeployments+`, "schemas": [{`+mailTypes+`}]`, "Mail"), []byte{})
	f.Add(`{"includes": "base.json",`+formats("pay(string memo)", `{"path": "memo", "label": "Memo"}`)+`}`, callOf(f, "pay(string)", "x").Data)
	f.Fuzz(func(t *testing.T, descriptor string, calldata []byte) {
		registry := load(t, folderOf("d.json", descriptor, "base.json", nesting))
		for _, problem := range registry.Problems() {
			if !strings.Contains(problem.Error(), "d.json") {
				t.Errorf("a problem does not name its file: %v", problem)
			}
		}
		bounded(t, registry, chain, payload.Invocation{Contract: contract, Data: calldata})
		bounded(t, registry, chain, message)
	})
}

// FuzzRender gives each descriptor a contract of its own. They all print, so what does not print came from the request.
func FuzzRender(f *testing.F) {
	addressOf := func(number uint8) string { return contract[:39] + strconv.Itoa(100+int(number)) }
	pairs := []string{"nesting.json", nesting}
	for i, c := range shownCases {
		address := addressOf(uint8(i) + 20)
		pairs = append(pairs, address+".json", strings.ReplaceAll(descriptorOf(c.key(), c.fields), contract, address))
		f.Add(uint8(i)+20, callOf(f, c.key(), c.values...).Data)
	}
	f.Add(uint8(11), callOf(f, "run(address,bytes[])", contract, list{callOf(f, "pay(string)", "\n").Data}).Data)
	registry := sound(f, pairs...)
	f.Fuzz(func(t *testing.T, number uint8, calldata []byte) {
		text := bounded(t, registry, mainnet, payload.Invocation{Sender: sender, Contract: addressOf(number), Data: calldata})
		if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
			t.Errorf("%q does not print", text)
		}
	})
}

// bounded returns all the words of a display.
func bounded(t *testing.T, registry *erc7730.Registry, chain string, call payload.Invocation) string {
	display, shown := registry.Describe(chain, call, book{})
	text := display.Intent + display.Sentence
	for _, field := range display.Fields {
		text += field.Label + field.Text()
	}
	if len(text) > 128<<10 || len(display.Fields) > 1000 || !shown && text != "" {
		t.Errorf("shown: %t, with %d fields and %d bytes", shown, len(display.Fields), len(text))
	}
	lines, _ := describe(registry, chain, call)
	return text + lines
}
