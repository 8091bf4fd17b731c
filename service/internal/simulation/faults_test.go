package simulation

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/mark"
)

var (
	seeds    = flag.Int("seeds", 0, "how many seeds to run")
	failures = flag.Int64("failures", 8, "how many seeds may fail before the run stops")
	first    = flag.Int("first", 0, "the first seed; with -seeds 1 its story is told")
)

// A layout is a kind of group. Every threshold is 2.
type layout struct {
	name string
	keys []string
	// Those who are cold hold a share, and serve only if they are woken.
	cold   []int
	listed []string
}

var layouts = []layout{
	{name: "2-of-2", keys: []string{"two"}},
	{name: "2-of-3", keys: []string{"three"}},
	{name: "2-of-4", keys: []string{"four"}},
	{name: "2-of-3 with a cold share", keys: []string{"three"}, cold: []int{carol}},
	{name: "2-of-4 with two cold shares", keys: []string{"four"}, cold: []int{carol, dave}, listed: []string{"alice", "bob"}},
	{name: "two rosters under one limit", keys: []string{"three", "other"}},
}

// A story is one seed: calls amid faults, and then a time of peace.
type story struct {
	*world
	layout
	limit int
	// epoch is that of the first key, which alone is reshared.
	epoch int
	// unsettled has those who have lost a ledger, or must carry a key, and have not been ready since.
	unsettled map[int]bool
	// calmUntil keeps faults away while a peer shows a rollback.
	calmUntil time.Duration
	images    [people]*image
	transfers []transfer
	// wasStrict says that some signer has had rules that allow nothing.
	wasStrict bool
	struck    map[string]int
}

type image struct {
	disk disk
	mark mark.Mark
}

// serving lists those who should be up.
func (s *story) serving(keys ...string) (all []*signer) {
	for i, signer := range s.signers {
		holds := func(key string) bool { return epochs()[key][map[bool]int{true: s.epoch}[key == s.keys[0]]][i] != nil }
		if slices.ContainsFunc(keys, holds) && !slices.Contains(s.cold, i) {
			all = append(all, signer)
		}
	}
	return all
}

func (s *story) anyone() *signer {
	all := s.serving(s.keys...)
	return all[s.random.IntN(len(all))]
}

func (s *story) isSettled() bool {
	maps.DeleteFunc(s.unsettled, func(i int, _ bool) bool {
		return s.signers[i].isReady() && s.now > s.calmUntil && s.signers[i].epochs[s.keys[0]] == s.epoch
	})
	return len(s.unsettled) == 0
}

// A mishap reports whether it has struck. The promises hold only while some ledger has all that was committed.
type mishap struct {
	name   string
	weight int
	strike func(*story) bool
}

var faults = []mishap{
	{"kill", 5, func(s *story) bool {
		victim := s.anyone()
		victim.kill()
		s.restart(victim)
		return true
	}},
	{"partition", 4, func(s *story) bool {
		for i := range s.side {
			s.side[i] = s.random.IntN(5) / 2
		}
		s.after(s.upTo(5*time.Second), func() { s.side = [people]int{} })
		return true
	}},
	{"bad network", 2, func(s *story) bool {
		s.loss, s.slowest = s.random.Float64()/4, time.Millisecond+s.upTo(150*time.Millisecond)
		s.after(s.upTo(4*time.Second), func() { s.loss, s.slowest = 0, 5*time.Millisecond })
		return true
	}},
	{"lost ledger", 4, func(s *story) bool {
		if !s.isSettled() {
			return false
		}
		victims := []*signer{s.anyone()}
		if len(s.serving(s.keys[0])) == 4 && s.random.IntN(2) == 0 {
			victims = append(victims, s.anyone())
		}
		for _, victim := range victims {
			victim.kill()
			victim.disk, s.unsettled[victim.self] = disk{}, true
			s.restart(victim)
		}
		return true
	}},
	{"backup of a ledger", 2, func(s *story) bool {
		if victim := s.anyone(); victim.clerk != nil {
			s.images[victim.self] = &image{victim.disk.clone(), victim.sent}
		}
		return true
	}},
	{"rolled-back ledger", 6, (*story).rollBack},
	{"clock jump", 2, func(s *story) bool {
		skew := []time.Duration{31 * day, 2 * day, -2 * day, -31 * day, 20 * time.Second}[s.random.IntN(5)]
		for range 2 {
			victim := s.anyone()
			if victim.skew = skew; s.random.IntN(2) == 0 {
				victim.kill()
				s.restart(victim)
			}
			s.after(s.upTo(6*time.Second), func() { victim.skew = 0 })
		}
		return true
	}},
	{"reload", 3, func(s *story) bool {
		victim := s.anyone()
		victim.rules = rulesWith(fmt.Sprint("rule ", s.random.IntN(2)), 3+s.random.IntN(2), s.limit)
		if s.limit < generous && s.random.IntN(3) == 0 {
			victim.rules.Policy, s.wasStrict = nil, true
			s.after(s.upTo(2*time.Second), func() { s.reload(victim) })
		}
		victim.turn(func() { victim.clerk.SetRules(victim.rules) })
		return true
	}},
	{"reshare", 3, (*story).reshare},
	{"cold share woken", 2, func(s *story) bool {
		if len(s.cold) == 0 || !s.isSettled() {
			return false
		}
		woken := s.signers[s.cold[0]]
		if s.cold = s.cold[1:]; slices.Contains(s.serving(s.keys...), woken) {
			s.unsettled[woken.self] = true
			woken.start()
		}
		return true
	}},
}

func (s *story) restart(victim *signer) {
	s.after(s.upTo(4*time.Second), func() {
		if slices.Contains(s.serving(s.keys...), victim) {
			victim.start()
		}
	})
}

func (s *story) reload(victim *signer) {
	victim.rules = rulesWith("rule", 3, s.limit)
	victim.turn(func() { victim.clerk.SetRules(victim.rules) })
}

// rollBack needs a peer who is there to show it. Otherwise the signer counts as corrupt.
func (s *story) rollBack() bool {
	victim := s.anyone()
	old := s.images[victim.self]
	canShow := func(peer *signer) bool {
		seen := peer.seen[victim.self]
		sharesAll := !slices.ContainsFunc(s.keys, func(key string) bool {
			return slices.Contains(s.serving(key), victim) && !slices.Contains(s.serving(key), peer)
		})
		return peer.clerk != nil && sharesAll && (seen.Generation > old.mark.Generation || seen.Ledger == old.mark.Ledger && seen.Count > old.mark.Count)
	}
	if old == nil || !s.isSettled() || !slices.ContainsFunc(s.serving(s.keys...), canShow) {
		return false
	}
	victim.kill()
	victim.disk, s.unsettled[victim.self] = old.disk.clone(), true
	s.side, s.loss, s.slowest, s.calmUntil = [people]int{}, 0, 5*time.Millisecond, s.now+time.Second
	victim.start()
	return true
}

// reshare has the members' homes take the new epoch at slightly different times. The one who has left may serve on.
func (s *story) reshare() bool {
	key := s.keys[0]
	if s.epoch+1 == len(epochs()[key]) || !s.isSettled() || len(s.layout.listed) > 0 && len(s.cold) > 0 || len(s.cold) > 0 && s.epoch > 0 {
		return false
	}
	before := s.serving(key)
	s.epoch++
	for _, member := range s.signers {
		isLeaver := slices.Contains(before, member) && !slices.Contains(s.serving(key), member)
		if slices.Contains(s.serving(key), member) {
			s.unsettled[member.self] = true
		}
		if isLeaver && len(s.keys) == 1 && s.random.IntN(2) == 0 {
			s.after(s.upTo(5*time.Second), member.kill)
			continue
		}
		epoch := s.epoch
		s.after(s.upTo(time.Second), func() {
			if member.epochs[key] = epoch; slices.Contains(s.serving(key), member) && !slices.Contains(before, member) {
				member.start()
			}
			member.turn(member.noticeKeys)
		})
	}
	return true
}

func (s *story) strike() {
	var weighted []mishap
	for _, f := range faults {
		weighted = append(weighted, slices.Repeat([]mishap{f}, f.weight)...)
	}
	if f := weighted[s.random.IntN(len(weighted))]; s.now > s.calmUntil && f.strike(s) {
		s.trace("FAULT %s; sides %v", f.name, s.side)
		s.struck[f.name]++
	}
}

// insist asks one signer after another, as the shipped client does.
func (s *story) insist(t transfer, tries int, done func(api.Answer)) {
	at := s.serving(t.Key)
	signer := at[s.random.IntN(len(at))]
	if tries > 1 && s.random.IntN(8) == 0 {
		signer = s.signers[s.random.IntN(people)] // which may have left the group
	}
	signer.ask(t, func(a api.Answer) {
		if a.Final || tries == 1 {
			done(a)
		} else {
			s.after(s.upTo(300*time.Millisecond), func() { s.insist(t, tries-1, done) })
		}
	})
}

func (s *story) call() {
	t := transfer{ID: len(s.transfers), Units: 1 + s.random.IntN(3), Key: s.keys[s.random.IntN(len(s.keys))]}
	if len(s.transfers) > 0 && s.random.IntN(4) == 0 {
		old := s.transfers[s.random.IntN(len(s.transfers))]
		if t.ID = old.ID; s.random.IntN(2) == 0 {
			t = old
		}
	}
	s.transfers = append(s.transfers, t)
	s.insist(t, 1+s.random.IntN(3), func(api.Answer) {})
}

const (
	generous = 1000
	turmoil  = 14 * time.Second
)

func tell(seed int, trace func(string, ...any)) *story {
	l := layouts[seed%len(layouts)]
	limit := map[bool]int{true: generous, false: 12 + seed%17}[seed/len(layouts)%3 == 0]
	s := &story{world: newWorld(uint64(seed), rulesWith("rule", 3, limit), l.keys...), layout: l, limit: limit, unsettled: map[int]bool{}, struck: map[string]int{}}
	s.world.listed, s.encodes = l.listed, seed%11 == 0
	if trace != nil {
		s.trace = func(format string, args ...any) {
			trace("%9v "+format, append([]any{s.now.Truncate(time.Millisecond)}, args...)...)
		}
	}
	for _, member := range s.serving(l.keys...) {
		s.unsettled[member.self] = true
		s.after(s.upTo(time.Second), member.start)
	}
	for range 14 {
		s.after(s.upTo(turmoil), s.strike)
	}
	for range 8 {
		at := s.upTo(turmoil)
		for range 1 + s.random.IntN(4) {
			s.after(at+s.upTo(20*time.Millisecond), s.call)
		}
	}
	s.pass(turmoil)
	s.heal()
	s.checkHistory(limit)
	return s
}

func (s *story) heal() {
	s.trace("HEAL")
	s.side, s.loss, s.slowest = [people]int{}, 0, 5*time.Millisecond
	s.pass(time.Second) // for a reshare that is under way
	serving := s.serving(s.keys...)
	for _, member := range serving {
		member.skew = 0
		member.start()
		s.reload(member)
	}
	if !s.await(20*time.Second, func() bool { return !slices.ContainsFunc(serving, func(m *signer) bool { return !m.isReady() }) }) {
		for _, member := range serving {
			s.fail("%s stays unready: %q", names[member.self], member.clerk.Status().Troubles)
		}
		return
	}
	answers, open := map[transfer]api.Answer{}, 0
	for _, t := range s.transfers {
		if _, isAsked := answers[t]; !isAsked {
			answers[t], open = api.Answer{}, open+1
			s.insistToTheEnd(t, 3, func(a api.Answer) { answers[t], open = a, open-1 })
		}
	}
	s.await(time.Minute, func() bool { return open == 0 })
	for _, t := range s.transfers {
		s.checkEnd(t, answers)
	}
	for _, member := range s.signers {
		member.kill()
	}
}

func (s *story) insistToTheEnd(t transfer, tries int, done func(api.Answer)) {
	s.insist(t, 1, func(a api.Answer) {
		if a.Error != nil && a.Error.Code == api.CodeNoQuorum && tries > 1 {
			s.insistToTheEnd(t, tries-1, done)
		} else {
			done(a)
		}
	})
}

// checkEnd wants every call signed that the rules allow.
func (s *story) checkEnd(t transfer, answers map[transfer]api.Answer) {
	a := answers[t]
	isRival := func(other transfer) bool { return other.ID == t.ID && other != t }
	switch {
	case a.State == api.StateSigned:
	case a.Error == nil:
		s.fail("%+v has no answer", t)
	case (a.Error.Code == api.CodeConflict || strings.Contains(a.Error.Message, "other content")) && slices.ContainsFunc(s.transfers, isRival):
	case s.wasStrict && strings.Contains(a.Error.Message, "no rule lets"):
	case s.limit < generous && strings.Contains(a.Error.Message, "would pass its limit"):
	default:
		s.fail("%+v ends as %v", t, a.Error)
	}
}

func TestFaults(t *testing.T) {
	count := *seeds
	if count == 0 {
		count = sweep.Size(60, 2000)
	}
	var trace func(string, ...any)
	if count == 1 {
		trace = func(format string, args ...any) { fmt.Printf(format+"\n", args...) }
	}
	var next, failed atomic.Int64
	var workers sync.WaitGroup
	var mu sync.Mutex
	totals := map[string]int{}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := int(next.Add(1)); n <= count && failed.Load() < *failures; n = int(next.Add(1)) {
				s := tell(*first+n-1, trace)
				if len(s.faults) > 0 {
					failed.Add(1)
					t.Errorf("seed %d, %s: %s", *first+n-1, s.name, strings.Join(s.faults[:min(len(s.faults), 3)], "\n"))
				}
				mu.Lock()
				for name, times := range s.struck {
					totals[name] += times
				}
				for _, op := range s.operations {
					totals[map[bool]string{true: op.Output.(string), false: "signed"}[len(op.Output.(string)) < 64]]++
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	t.Logf("%d seeds: %v", count, totals)
	if count >= 60 && len(totals) != len(faults)+3 && !t.Failed() {
		t.Error("some fault has never struck, or some outcome has never come")
	}
}

func TestASeedTellsOneStory(t *testing.T) {
	sweep.Slow(t)
	for seed := range layouts {
		var stories [2]strings.Builder
		for i := range stories {
			tell(seed, func(format string, args ...any) { fmt.Fprintf(&stories[i], format+"\n", args...) })
		}
		if stories[0].String() != stories[1].String() || stories[0].Len() == 0 {
			t.Errorf("seed %d does not repeat", seed)
		}
	}
}
