package books

import (
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/internal/booktime"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/policy"
	"github.com/tutti/tutti/service/internal/refusal"
)

const window = time.Hour

var signer = ceremony.ID{1}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func limited(largest int64) policy.Policy {
	amount := func(n int64) *policy.Amount { return &policy.Amount{Int: *big.NewInt(n)} }
	return policy.Policy{{
		Name: "rule", Callers: []string{"*"}, Keys: []string{"*"}, Chains: []string{"*"}, To: []string{"*"},
		Assets: []policy.Asset{{Name: policy.Coin, Max: amount(largest), Limits: []policy.Limit{{Amount: amount(1e9), Per: policy.Window{Duration: window}}}}},
	}}
}

func newBooks(t *testing.T) (b *Books, restart func(policy.Policy) *Books) {
	disk := sure(ledger.OpenDatabase(t.TempDir()))
	t.Cleanup(func() { sure(0, disk.Close()) })
	restart = func(p policy.Policy) *Books {
		if b != nil {
			b.Save()
			sure(0, b.store.Commit())
		}
		b = Open(sure(ledger.New(disk)))
		b.Clock().Begin(booktime.At(time.Unix(1e9, 0)), nil)
		b.SetPolicy(p)
		return b
	}
	return restart(limited(100)), restart
}

func idOf(i int) [32]byte { return [32]byte{byte(i), byte(i >> 8), 1} }

func newRecord(i int) *Record {
	r := &Record{id: idOf(i), Content: idOf(i), Key: "key", IsAllowed: true}
	r.Read(policy.Facts{Key: "key", Chain: "chain", Effects: []payload.Effect{{Action: payload.Transfer, To: "you", Amount: big.NewInt(int64(1 + i%100))}}})
	return r
}

func (b *Books) try(i int) {
	r := b.Get(idOf(i))
	if r == nil {
		r = newRecord(i)
	}
	r.Choose(signer, r.Attempts+1)
	r.Tried = b.Clock().Now
	b.Put(r)
}

func TestTheMeterAgreesWithTheRecordsThroughRestartsAndRecounts(t *testing.T) {
	b, restart := newBooks(t)
	random, p, checks := rand.New(rand.NewPCG(1, 2)), limited(100), 0
	tried := map[int]booktime.Time{}
	for step := range 6000 {
		b.Clock().Advance(time.Duration(random.IntN(3000)) * time.Millisecond)
		switch i, kind := random.IntN(1500), random.IntN(200); {
		case kind == 0:
			p = limited(int64(50 + random.IntN(50)))
			b.SetPolicy(p)
		case kind == 1:
			b = restart(p)
		case kind < 20 && b.IsCounting():
			b.Count(nil)
		case kind < 60 && tried[i] != 0:
			r := b.Get(idOf(i))
			r.Waive(Waiver{Signer: signer, Through: r.Attempts})
			b.Put(r)
			delete(tried, i)
		default:
			b.try(i)
			tried[i] = b.Clock().Now
		}
		if b.IsCounting() || step%10 != 0 {
			continue
		}
		var least, most int64
		for i, at := range tried {
			if at > b.Clock().Now.Add(-window) {
				least += int64(1 + i%100)
			}
			if at >= b.Clock().Now.Add(-window-window/255) {
				most += int64(1 + i%100)
			}
		}
		if checks++; b.Usage()[0].Used.Int64() < least || b.Usage()[0].Used.Int64() > most {
			t.Fatalf("step %d: %v is used, want from %d to %d", step, b.Usage()[0].Used, least, most)
		}
	}
	if checks < 200 {
		t.Errorf("only %d checks", checks)
	}
}

func TestPruningLeavesOnlyWhatHasChangedLately(t *testing.T) {
	b, restart := newBooks(t)
	for i := range 600 {
		b.try(i)
		b.Clock().Advance(time.Second)
	}
	b.try(0)
	rounds := 1
	for b = restart(limited(100)); b.Prune(10 * time.Second); {
		rounds++
	}
	for i, isKept := range map[int]bool{0: true, 1: false, 589: false, 590: true} {
		if (b.Get(idOf(i)) != nil) != isKept {
			t.Errorf("%d is kept: %v", i, !isKept)
		}
	}
	if page, _, _ := b.Page(0, "", func(*Record) bool { return true }); len(page) != 11 || rounds < 2 {
		t.Errorf("%d are left after %d rounds", len(page), rounds)
	}
}

func TestPagesGiveEachRecordOnce(t *testing.T) {
	b, _ := newBooks(t)
	for i := range 700 {
		b.try(i % 600)
	}
	for after, want := range map[uint64]int{0: 600, 355: 345, 700: 0, 1<<64 - 1: 0} {
		got, pages := 0, 0
		for through, more := after, true; more; pages++ {
			var page []Shared
			page, through, more = b.Page(through, "", func(*Record) bool { return true })
			got += len(page)
		}
		if got != want || pages != want/stride+1 {
			t.Errorf("after %d: %d records in %d pages", after, got, pages)
		}
	}
}

func TestARacerWhoHasLostCostsNothingWhileAChosenSignerIsDown(t *testing.T) {
	down, other := ceremony.ID{2}, ceremony.ID{3}
	for name, c := range map[string]struct {
		change func(*Record)
		used   int64
	}{
		"denied here":          {func(*Record) {}, 0},
		"admitted before":      {func(r *Record) { r.IsAdmitted = true }, 1},
		"not denied here":      {func(r *Record) { r.Denial = nil }, 1},
		"tried by others too":  {func(r *Record) { r.Try([]ceremony.ID{down, other}, 2, r.Tried) }, 1},
		"tried by one alone":   {func(r *Record) { r.Try([]ceremony.ID{down}, 2, r.Tried) }, 1},
		"heard of from a peer": {func(r *Record) { r.merge(&Record{Shared: Shared{Chosen: []Choice{{Signer: down, Attempt: 2}}}}) }, 1},
		"signed all the same":  {func(r *Record) { r.Signatures = []byte{1} }, 1},
	} {
		b, _ := newBooks(t)
		r := newRecord(0)
		r.Try([]ceremony.ID{signer, down}, 1, b.Clock().Now)
		r.Denial = new(refusal.Denial)
		r.Waive(Waiver{Signer: signer, Through: 1})
		c.change(r)
		if b.Put(r); b.Usage()[0].Used.Int64() != c.used {
			t.Errorf("%s: %v is used, want %d", name, b.Usage()[0].Used, c.used)
		}
	}
}
