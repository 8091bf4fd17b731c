// Package wallet runs the official vectors of Bitcoin wallets: bip32, bip86,
// bip328, bip341, bip373 and bip390. It is apart from package conformance so that
// the browser lab does not link the Bitcoin libraries.
package wallet

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// Suites returns the suites for [conformance.Run].
func Suites() []conformance.Extension {
	return []conformance.Extension{
		{Suite: "bip32", File: "vectors.json", Run: runBIP32},
		{Suite: "bip86", File: "vectors.json", Run: runBIP86},
		{Suite: "bip328", File: "vectors.json", Run: runBIP328},
		{Suite: "bip341", File: "wallet-test-vectors.json", Run: runBIP341},
		{Suite: "bip373", File: "vectors.json", Run: runBIP373},
		{Suite: "bip390", File: "vectors.json", Run: runBIP390},
	}
}

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// group judges a list of vectors, and fails if it is shorter than at the pinned commit.
func group[T any](name string, vectors []T, pinned int, judge func(T) conformance.Case) (cases []conformance.Case) {
	for i, vector := range vectors {
		c := judge(vector)
		c.Group, c.Index = name, i
		cases = append(cases, c)
	}
	if len(vectors) < pinned {
		cases = append(cases, conformance.Case{
			Group: name, Index: conformance.NoIndex, Expected: fmt.Sprintf("%d or more cases", pinned), Got: fmt.Sprint(len(vectors)),
		})
	}
	return cases
}

// agrees judges a computation that must give the expected text.
func agrees(comment, expected string, compute func() (string, error)) conformance.Case {
	got, err := compute()
	if err != nil {
		got = "rejected: " + err.Error()
	}
	return conformance.Case{Comment: comment, Expected: expected, Got: got, OK: err == nil && got == expected && got != ""}
}

// A cause links the words of a vector file to those of our error.
type cause struct{ theirs, ours string }

// rejects passes only if err has the words of the first cause that reason mentions.
func rejects(reason string, causes []cause, err error) conformance.Case {
	c := conformance.Case{Comment: reason, Expected: "a known reason for rejection", Got: "accepted"}
	if err != nil {
		c.Got = "rejected: " + err.Error()
	}
	for _, known := range causes {
		if strings.Contains(reason, known.theirs) {
			c.Expected, c.OK = "rejected: "+known.ours, err != nil && strings.Contains(err.Error(), known.ours)
			break
		}
	}
	return c
}

func outputOf(text string, branch int, index uint32) (*descriptor.Output, error) {
	d, err := descriptor.Parse(text)
	if err != nil {
		return nil, err
	}
	return d.Derive(branch, index)
}
