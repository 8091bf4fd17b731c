// Package contracts knows what the calls and the typed data of common contracts do, and writes that
// into a report. Bytes that are not exactly such a form stay unknown.
package contracts

import (
	"slices"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/eth/abi"
)

// A form is one function, or one type of typed data.
type form struct {
	// text is a signature with its arguments' names, or an encoded type. One that ends with a comma may go on.
	text string
	// read returns why the arguments make no sense after all.
	read func(u *use, args abi.Value) error
	// isPayable takes the coin. Its read must then account for it.
	isPayable bool
	// isOutdated leaves its bare name to the form that has replaced it.
	isOutdated bool

	standard *standard
	function *abi.Function
}

// A standard is a family of contracts.
type standard struct {
	// name completes "read as".
	name string
	// guard is the override that one of its calls needs if it cannot be read, since a contract may still take it.
	guard        string
	calls, types []form
}

var table struct {
	once         sync.Once
	calls, types []form
	bySelector   map[[abi.SelectorSize]byte]*form
}

func load() {
	table.once.Do(func() {
		for _, s := range []*standard{
			erc20(), permits(), authorizations(), wrappedEther(), nfts(), permit2(), uniswapV2(), safe(), safeSettings(), multiSend(), multicall(),
		} {
			for _, f := range s.calls {
				f.standard = s
				f.function, _ = abi.ParseFunction(f.text) // a test parses them all
				table.calls = append(table.calls, f)
			}
			for _, f := range s.types {
				f.standard = s
				table.types = append(table.types, f)
			}
		}
		table.bySelector = map[[abi.SelectorSize]byte]*form{}
		for i, f := range table.calls {
			table.bySelector[f.function.Selector] = &table.calls[i]
		}
	})
}

func formOfCall(data []byte) *form {
	if load(); len(data) < abi.SelectorSize {
		return nil
	}
	return table.bySelector[[abi.SelectorSize]byte(data)]
}

func formOfType(encoded string) *form {
	load()
	i := slices.IndexFunc(table.types, func(f form) bool {
		if f.isOpen() {
			return strings.HasPrefix(encoded, f.text) && strings.Contains(encoded, ")"+tokenPermissions)
		}
		return f.text == encoded
	})
	if i < 0 {
		return nil
	}
	return &table.types[i]
}

func (f form) isOpen() bool { return strings.HasSuffix(f.text, ",") }

// Functions returns the signatures, with their arguments' names, that a bare name or a canonical signature stands for.
func Functions(name string) (signatures []string) {
	load()
	for _, f := range table.calls {
		if f.function.Name == name || f.function.Signature == name {
			signatures = append(signatures, f.text)
		}
	}
	return signatures
}

// Types returns the encoded types that a bare name or an encoded type stands for.
func Types(name string) (encoded []string) {
	if formOfType(name) != nil {
		return []string{name}
	}
	for _, f := range table.types {
		if strings.HasPrefix(f.text, name+"(") && !f.isOpen() && !f.isOutdated {
			encoded = append(encoded, f.text)
		}
	}
	return encoded
}
