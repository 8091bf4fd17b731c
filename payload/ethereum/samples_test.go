package ethereum

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/payload"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The digests come from ethers, viem, eth-sig-util and go-ethereum.
func TestDigestsOfWhatToolsWrite(t *testing.T) {
	for name, want := range map[string]string{
		"7702.hex":           "4a5d8a1cd86f8769545790f9b39bdd73b731580e6d0b302065521e5d0b8fb936",
		"extra.json":         "4cf4c224bea0bbd163222e72a19353fab3c25d6b631fddded4414239e377c176",
		"colon.json":         "e6d393d2f86faab6c67326d31a843b4939e1f9ccac4a1883805587c2bab18ba6",
		"spaced-name.json":   "c9045a32f5df3d4f0378bb2560f99bec484a4ebb8ebf221ad3e2bacdb06a57bf",
		"domain-only.json":   "c095819e591a40ccc04e27f98d8683ff9ae5d0b7d513df657dbb0e034f2e8e7f",
		"geth-unsigned.json": "205ff077df5d5090c6d5f133a0609042c96d6d7c2698172e89d5250ca7726930",
	} {
		p, err := Decode(payload.Request{Data: []byte(sample(t, name))}, nil)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := p.Describe().Inputs[0]["sighash"]; got != want {
			t.Errorf("%s: the digest is %s", name, got)
		}
	}
}
