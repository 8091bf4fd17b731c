//go:build !race

// The race detector makes pools drop their contents.

package bip340

import "testing"

func TestAllocations(t *testing.T) {
	key, e := newEntry(t, seeded(), 32)
	single := testing.AllocsPerRun(10, func() {
		signature, err := key.SignWithoutSelfCheck(&[32]byte{}, e.Message)
		if err != nil || Verify(e.PublicKey, e.Message, signature[:]) != nil {
			t.Fatal("the signature is invalid")
		}
	})
	if single != 0 {
		t.Errorf("signing and verifying make %v allocations", single)
	}

	entries := validEntries(t, 300)
	if batch := testing.AllocsPerRun(10, func() { VerifyBatch(entries, 1) }); batch > 10 {
		t.Errorf("a batch of %d makes %v allocations", len(entries), batch)
	}
}
