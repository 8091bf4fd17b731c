package share_test

import (
	"flag"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/adversary"
	"github.com/tutti/tutti/internal/independent"
	"github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/share"
)

var large = flag.Bool("large", false, "run the test of 67 out of 100")

func TestSixtySevenOfAHundred(t *testing.T) {
	if !*large && os.Getenv("CI") != "true" {
		t.Skip("takes a while; pass -large")
	}
	run := func(name string, protocols []ceremony.Protocol) {
		start, n := time.Now(), adversary.NewNetwork(1, protocols...)
		if err := n.Run(); err != nil {
			t.Fatal(err)
		}
		for _, party := range n.Parties {
			if !party.Run.Done() {
				t.Fatal(party.Err)
			}
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		t.Logf("%s: %v, with %d MB taken from the system", name, time.Since(start).Round(time.Millisecond), memory.Sys/1e6)
	}

	var keygens, signings []ceremony.Protocol
	var signers []int
	for holder := range 100 {
		keygens = append(keygens, share.NewKeygen("secp256k1", 100, 67))
		if holder >= 33 {
			signers = append(signers, holder)
		}
	}
	run("key generation", keygens)
	message := make([]byte, 32)
	for _, holder := range signers {
		signings = append(signings, rounds.NewSigning("frost-bip340", keygens[holder].(*share.Keygen).Share(), signers, nil, message))
	}
	run("signing", signings)
	key := keygens[0].(*share.Keygen).Public().Key()[1:]
	if valid, by := independent.VerifyBIP340(key, message, signings[0].(*rounds.Signing).Signature()); !valid {
		t.Fatalf("%s rejects the signature", by)
	}
}
