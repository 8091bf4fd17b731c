package history

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

const searched = descriptor.SearchRange

func coinNumber(n int) []mark { return []mark{{byte(n), byte(n >> 8)}} }

// Each payment is seen by its maker and one other member, and a fifth are never signed.
func TestMembersWhoTakeTurnsShareNoChange(t *testing.T) {
	for _, members := range []int{2, 3, 5} {
		random, homes := rand.New(rand.NewPCG(1, uint64(members))), make([]branch, members)
		mined, highest := map[uint32]bool{}, -1
		for n := range searched / members * 3 / 4 {
			maker := random.IntN(members)
			c := homes[maker].nextChange(Lane{maker, members}, coinNumber(n), searched)
			if mined[c.Index] || c.Warning != "" || int(c.Index) > highest+gapLimit {
				t.Fatalf("%d members, payment %d: %v, after %d", members, n, c, highest)
			}
			if n%5 != 0 {
				mined[c.Index], highest = true, max(highest, int(c.Index))
				homes[maker].note(c.Index, false)
				homes[(maker+1+random.IntN(members-1))%members].note(c.Index, false)
			}
		}
	}
}

func TestUnsignedPSBTsStayWithinTheGap(t *testing.T) {
	var b branch
	seen, lane := map[uint32]bool{}, Lane{1, 3}
	for n := range 50 {
		c := b.nextChange(lane, coinNumber(n), searched)
		if c.Index >= gapLimit || seen[c.Index] != (n >= gapLimit) || (c.Warning == "") != (n < 7) {
			t.Fatalf("PSBT %d: %v", n, c)
		}
		seen[c.Index] = true
	}
	b = branch{}
	for n := range 50 {
		if c := b.nextChange(lane, coinNumber(0), searched); !lane.has(c.Index) || c.Warning != "" {
			t.Fatalf("try %d with the same coin: %v", n, c)
		}
	}
}

func TestTryingAgainStaysWithinElectrumsGap(t *testing.T) {
	var b branch
	for n := range 10 {
		if c := b.nextChange(Lane{1, 3}, coinNumber(0), searched); c.Index >= 10 || c.Warning != "" {
			t.Fatalf("try %d with the same coin: %v", n, c)
		}
	}
}

func TestChangeTakesEveryAddressBeforeOneRepeats(t *testing.T) {
	for _, lane := range []Lane{{2, 3}, {127, 128}} {
		var b branch
		for n := range searched {
			c := b.nextChange(lane, coinNumber(n), searched)
			if b.isUsed(c.Index) {
				t.Fatalf("payment %d: %v", n, c)
			}
			b.note(c.Index, true)
		}
		if c := b.nextChange(lane, coinNumber(0), searched); c.Index >= gapLimit || !strings.Contains(c.Warning, "all 1000") {
			t.Errorf("after the last: %v", c)
		}
	}
}

func TestOnlyASpentCoinMovesChangeFarAhead(t *testing.T) {
	var b branch
	b.note(900, false)
	if c := b.nextChange(Lane{}, coinNumber(0), searched); c.Index != 0 {
		t.Errorf("after a requester's far change: %v", c)
	}
	b.note(60, true)
	if c := b.nextChange(Lane{}, coinNumber(1), searched); c.Index != 61 {
		t.Errorf("after a coin at 60: %v", c)
	}
}

func TestRecentTransactionsAreBounded(t *testing.T) {
	if kept := newest(make([]trace, 3*maxRecent)); len(kept) != maxRecent {
		t.Errorf("%d small ones are kept", len(kept))
	}
	large := trace{Marks: make([]byte, maxMarks*markSize/2)}
	if kept := newest([]trace{large, large, large}); len(kept) != 2 {
		t.Errorf("%d large ones are kept", len(kept))
	}
}

func FuzzBranch(f *testing.F) {
	f.Add(wire.Marshal(branch{Paid: 990, Drafts: []draft{{Index: 995}}}), uint8(1), uint32(7))
	f.Add(wire.Marshal(branch{Paid: 1 << 31, Drafts: []draft{{Index: 5000}}}), uint8(200), uint32(1<<31))
	f.Fuzz(func(t *testing.T, data []byte, place uint8, from uint32) {
		var b branch
		if wire.Unmarshal(data, &b) != nil || !b.isSound() {
			return
		}
		if c := b.nextChange(Lane{int(place), 3}, coinNumber(0), searched); c.Index >= searched {
			t.Errorf("change at %d", c.Index)
		}
		before := b
		if c, err := b.nextReceive(from, searched); err == nil && (c.Index < from || c.Index >= searched || before.isUsed(c.Index)) {
			t.Errorf("the address %d, from %d", c.Index, from)
		}
	})
}
