package share_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/share"
)

// Outside .ci/long, a group of 14 out of 20 stands in.
func TestSixtySevenOfAHundred(t *testing.T) {
	threshold, holders := sweep.Size(14, 67), sweep.Size(20, 100)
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
	for holder := range holders {
		keygens = append(keygens, share.NewKeygen("secp256k1", holders, threshold))
		if holder >= holders-threshold {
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
