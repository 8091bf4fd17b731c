package erc7730_test

import (
	"io/fs"
	"math/big"
	"testing"

	"github.com/tutti/tutti/payload/ethereum/erc7730"
)

func load(t testing.TB, folder fs.FS) *erc7730.Registry {
	t.Helper()
	registry, err := erc7730.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

func integer(text string) *big.Int {
	n, _ := new(big.Int).SetString(text, 0)
	return n
}
