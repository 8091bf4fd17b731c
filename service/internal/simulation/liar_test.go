package simulation

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"testing"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/books"
	"github.com/tutti/tutti/service/internal/booktime"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/group"
	"github.com/tutti/tutti/service/internal/raftlog"
	"github.com/tutti/tutti/service/internal/refusal"
	"github.com/tutti/tutti/service/internal/statement"
)

// leader is whoever sends heartbeats.
func (s *scene) leader() (leader int) {
	before := s.meddle
	leader = -1
	s.meddle = func(from, to int, f *clerk.Frame) *clerk.Frame {
		for _, g := range f.Groups {
			if slices.ContainsFunc(g.Raft, func(m raftlog.Message) bool { return m.Type == pb.MsgHeartbeat }) {
				leader = from
			}
		}
		if before != nil {
			return before(from, to, f)
		}
		return f
	}
	s.await(10*time.Second, func() bool { return leader >= 0 })
	s.meddle = before
	return leader
}

// cast returns a liar who leads or follows, and the two who are honest.
func (s *scene) cast(leads bool) (liar, one, other int) {
	if liar = s.leader(); !leads {
		liar = (liar + 1) % 3
	}
	s.isUnchecked[liar] = true
	return liar, (liar + 1) % 3, (liar + 2) % 3
}

func (s *scene) contributions(i int) (count int) {
	seen := map[transfer]bool{}
	for _, r := range s.runs {
		for _, p := range r.parts {
			if t := transferOf(p.job.Request); p.signer.slot == i && p.hasContributed && !seen[t] {
				seen[t], count = true, count+t.Units
			}
		}
	}
	return count
}

func TestALeaderWhoShowsTwoLogsStaysWithinTheBoundAndIsSeen(t *testing.T) {
	const limit = 4
	s := newScene(t, "three", limit, alice, bob, carol)
	s.sign(alice, 0)
	s.pass(time.Second)
	// The liar runs twice, with no limit of its own and deaf to being shown a rollback.
	s.kill(carol)
	s.isUnchecked[carol], s.signers[carol].rules = true, rulesWith("rule", 3, generous)
	twin := *s.signers[carol]
	twin.slot, twin.disk, s.signers[erin] = erin, twin.disk.clone(), &twin
	s.side[bob], s.side[erin] = 1, 1
	s.meddle = func(_, to int, f *clerk.Frame) *clerk.Frame {
		if to == carol {
			f.Echo = nil
		}
		return f
	}
	s.start(carol, erin)
	s.pass(3 * time.Second)
	for id := 1; id < 8; id++ {
		s.ask(carol, id)
		s.ask(erin, 10+id)
	}
	if a, b := s.contributions(alice), s.contributions(bob); a > limit || b > limit || s.signed() <= limit || s.signed() > 2*limit {
		t.Errorf("alice has signed %d, bob %d, and the group %d", a, b, s.signed())
	}

	s.kill(carol, erin)
	s.pass(4 * time.Second)
	s.side = [people]int{}
	s.pass(2 * time.Second)
	s.refuse(alice, 20, "its log differs from that of bob")
	if !slices.Contains(slices.Concat(s.signers[alice].events, s.signers[bob].events), "fork") {
		t.Error("no audit log tells of the fork")
	}
	s.reshare(1, alice, bob, dave)
	s.start(dave)
	s.sign(dave, 1, 11)
	s.refuse(dave, 21, "800000 of coin")
	s.checkHistory(2 * limit)
}

func TestALeaderWhoLeavesCallsOutIsReplaced(t *testing.T) {
	s := newScene(t, "three", 1, alice, bob, carol)
	liar, honest, _ := s.cast(true)
	s.meddle = func(_, to int, f *clerk.Frame) *clerk.Frame {
		for i := 0; i < len(f.Groups) && to == liar; i++ {
			f.Groups[i].Raft = slices.DeleteFunc(f.Groups[i].Raft, func(m raftlog.Message) bool { return m.Type == pb.MsgProp })
		}
		return f
	}
	for range 2 {
		s.ask(honest, 0)
	}
	if s.sign(honest, 0); s.leader() == liar {
		t.Error("the liar still leads")
	}
}

// These are the log's entries as docs/internals/formats.md has them.
func ownerEntry(kind int, value any) []byte {
	return append([]byte{0}, wire.Marshal(map[int]any{kind: value})...)
}

func (s *scene) attemptEntry(c call.Call, by int, signers ...int) []byte {
	var set charter.Set
	for _, i := range signers {
		set = set.With(homes()[i].ID())
	}
	now := booktime.At(beginning.Add(s.now))
	return ownerEntry(1, map[int]any{1: c, 2: homes()[by].ID(), 3: booktime.Reading{Wall: now, Books: now}, 4: 1, 5: set, 6: epochs()[s.key][0][alice].Transcript})
}

// propose has a liar hand entries to the log, with its next frames.
func (s *scene) propose(liar int, entries ...[]byte) {
	m := raftlog.Message{Type: pb.MsgProp}
	for _, e := range entries {
		m.Entries = append(m.Entries, raftlog.Entry{Data: e})
	}
	var sent [people]bool
	s.meddle = func(from, to int, f *clerk.Frame) *clerk.Frame {
		if from == liar && !sent[to] && len(f.Groups) > 0 && len(f.Groups[0].Raft) > 0 {
			f.Groups[0].Raft, sent[to] = append(f.Groups[0].Raft, m), true
		}
		return f
	}
	s.pass(4 * time.Second)
	if s.meddle = nil; !slices.Contains(sent[:], true) {
		s.Fatal("the liar has sent nothing")
	}
}

func forge(c call.Call) call.Call {
	forged := auth.Call{Method: http.MethodPost, Target: call.Target, Body: c.Body}
	sure(0, forged.Sign(caller, ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, 32)), beginning.Add(day)))
	return call.Call{Authorization: forged.Authorization, Body: c.Body}
}

func waiver(by int, c call.Call, denial *refusal.Denial) []byte {
	r := sure(call.Parse(c))
	return statement.Sign(homes()[by].Identity(), statement.Waiver{Request: r.ID, Content: r.Content, Through: math.MaxUint32, Denial: denial})
}

func TestALiarInventsNoEntry(t *testing.T) {
	s := newScene(t, "three", 3, alice, bob, carol)
	liar, one, other := s.cast(false)
	genuine, lie := s.callFor(transfer{0, 1, s.key}), &refusal.Denial{Signer: names[one], Rule: "a lie"}
	altered := call.Call{Authorization: genuine.Authorization, Body: s.callFor(transfer{0, 3, s.key}).Body}
	s.now -= 7 * day
	expired := s.callFor(transfer{1, 3, s.key})
	s.now += 7 * day
	roster := group.Members(epochs()[s.key][0][alice].Members).Hash()
	eviction := charter.Stand(homes()[liar].Identity(), roster, [16]byte{1}, 1)
	eviction.Signer = homes()[one].ID()
	s.propose(liar,
		s.attemptEntry(forge(s.callFor(transfer{2, 3, s.key})), liar, liar, one), s.attemptEntry(altered, liar, liar, one), s.attemptEntry(expired, liar, liar, one),
		s.attemptEntry(s.callFor(transfer{3, 9, s.key}), liar, liar, one), s.attemptEntry(s.callFor(transfer{4, 3, s.key}), liar, dave, erin),
		ownerEntry(1, map[int]any{1: genuine, 2: ceremony.ID{}, 3: booktime.Reading{Wall: 1, Books: 1}}),
		ownerEntry(2, []any{call.ID(caller, "0"), sure(call.Parse(genuine)).Content, bytes.Repeat([]byte{1}, 64)}),
		ownerEntry(3, waiver(liar, genuine, lie)), ownerEntry(3, waiver(dave, genuine, lie)), ownerEntry(3, []byte("junk")), ownerEntry(4, waiver(liar, genuine, nil)),
		append([]byte{2}, wire.Marshal(eviction)...), append([]byte{2}, wire.Marshal(charter.Stand(homes()[dave].Identity(), roster, [16]byte{1}, 1))...),
		[]byte{0}, []byte{1}, []byte{2}, []byte{9, 9})
	if a := s.signers[other].clerk.Lookup(caller, "3"); a.State != api.StateDenied {
		t.Fatalf("the entries have not arrived: %v", a.Error)
	}
	for _, i := range []int{one, other} {
		changes := len(slices.DeleteFunc(slices.Clone(s.signers[i].events), func(event string) bool { return event != "voters" }))
		if used := s.signers[i].clerk.Usage()[0].Used; used.Sign() != 0 || s.signed() > 0 || changes != 1 {
			t.Errorf("%s counts %v, with %d signed and %d sets of voters", names[i], used, s.signed(), changes)
		}
	}
	s.sign(one, 0, 1, 2)
	s.checkHistory(3)
}

func TestALiarInventsNoRecord(t *testing.T) {
	s := newScene(t, "three", 2, alice, bob, carol)
	s.sign(alice, 0)
	s.meddle = func(from, _ int, f *clerk.Frame) *clerk.Frame {
		for i := 0; from == carol && len(f.Groups) > 0 && i < len(f.Groups[0].Pages); i++ {
			page := &f.Groups[0].Pages[i]
			if len(page.Records) == 0 {
				continue
			}
			genuine := page.Records[0]
			replayed, invented := genuine, books.Shared{Call: forge(s.callFor(transfer{1, 3, s.key})), Chosen: genuine.Chosen}
			replayed.Call.Body = bytes.Replace(genuine.Call.Body, []byte(`"id":"0"`), []byte(`"id":"2"`), 1)
			genuine.Signatures, genuine.Verdict, genuine.Tried = nil, &refusal.Denial{Rule: "a lie"}, math.MaxInt64
			page.Records = []books.Shared{invented, replayed, genuine, {}}
		}
		return f
	}
	s.wipe(alice)
	s.start(alice)
	s.meddle = nil
	if a := s.signers[alice].clerk.Lookup(caller, "2"); a.Error == nil || a.Error.Code != api.CodeNotFound {
		t.Errorf("an id that nobody has used is %s", a.State)
	}
	s.sign(alice, 0, 1)
	s.refuse(alice, 3, "300000 of coin")
	s.checkHistory(2)
}

// A caller who is told no for good pays again under another id.
func TestALiarWhoKeepsASignatureGetsNoFinalDenial(t *testing.T) {
	s := newScene(t, "three", 1, alice, bob, carol)
	liar, one, other := s.cast(false)
	s.isKept = true
	c := s.callFor(transfer{0, 1, s.key})
	s.propose(liar, s.attemptEntry(c, liar, liar, one))
	s.propose(liar, ownerEntry(3, waiver(liar, c, &refusal.Denial{Rule: "a lie"})))
	for _, i := range []int{one, other} {
		s.kill(i)
		s.signers[i].rules = &clerk.Rules{Callers: s.signers[i].rules.Callers}
	}
	s.start(one, other)
	for _, i := range []int{one, other} {
		if a := s.refuse(i, 0, "denied"); a.Final || s.signed() != 1 {
			t.Errorf("with %d signed, %s says %+v", s.signed(), names[i], a)
		}
	}
}

// garble changes a few things anywhere in a value.
func garble(v reflect.Value, random *rand.Rand, odds int) {
	isHit := random.IntN(odds) == 0
	switch v.Kind() {
	case reflect.Pointer:
		if isHit && v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		if !v.IsNil() {
			garble(v.Elem(), random, odds)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				garble(v.Field(i), random, odds)
			}
		}
	case reflect.Slice, reflect.Array:
		if isHit && v.Kind() == reflect.Slice && random.IntN(2) == 0 {
			v.Set(reflect.Append(v.Slice(0, random.IntN(v.Len()+1)), reflect.Zero(v.Type().Elem())))
		}
		if v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				garble(v.Index(i), random, odds)
			}
		} else if isHit && v.Len() > 0 {
			v.Index(random.IntN(v.Len())).SetUint(random.Uint64() % 256)
		}
	case reflect.Bool:
		v.SetBool(v.Bool() != isHit)
	default:
		others := []uint64{0, 1, 2, 3, 7, 1 << 19, 1 << 40, 1 << 62, math.MaxInt64, math.MaxUint64}
		if change := others[random.IntN(len(others))]; isHit && v.CanUint() {
			v.SetUint(v.Uint()*uint64(random.IntN(2)) + change)
		} else if isHit && v.CanInt() {
			v.SetInt(v.Int()*int64(random.IntN(2)) + int64(change))
		}
	}
}

func TestALiarCrashesNobodyAndStaysWithinTheBound(t *testing.T) {
	sweep.Slow(t)
	const limit = 6
	signed := 0
	for seed := range uint64(sweep.Size(24, 600)) {
		s := &scene{t, newWorld(seed, rulesWith("rule", 3, limit), "three"), "three", limit}
		s.start(alice, bob, carol)
		liar, one, other := s.cast(seed%2 == 0)
		odds := []int{15, 60, 250}[seed/2%3]
		s.meddle = func(from, _ int, f *clerk.Frame) *clerk.Frame {
			if from == liar {
				garble(reflect.ValueOf(f).Elem(), s.random, odds)
			}
			return f
		}
		for id := range 20 {
			s.signers[s.random.IntN(3)].ask(transfer{id, 1, s.key}, func(api.Answer) {})
			if s.pass(s.upTo(time.Second)); id%7 == 6 {
				s.kill(other)
				s.pass(time.Second)
				s.signers[other].start()
			}
		}
		s.pass(6 * time.Second)
		s.kill(one, other)
		// A liar can have a content signed twice, which is no second payment.
		for i, op := range s.operations {
			if len(op.Output.(outcome)) > len("denied") {
				s.operations[i].Output = "some signature"
			}
		}
		s.checkHistory(2 * limit)
		if signed += s.signed(); len(s.faults) > 0 || s.contributions(one) > limit || s.contributions(other) > limit {
			t.Errorf("seed %d: %v; the honest have signed %d and %d", seed, s.faults, s.contributions(one), s.contributions(other))
		}
	}
	if signed == 0 {
		t.Error("nothing was ever signed")
	}
}

// FuzzFrame gives a signer whatever a peer likes, in the midst of a request.
func FuzzFrame(f *testing.F) {
	s := &scene{world: newWorld(0, rulesWith("rule", 3, 1), "two"), key: "two"}
	kinds := map[[3]int]bool{}
	s.meddle = func(from, _ int, frame *clerk.Frame) *clerk.Frame {
		for _, g := range frame.Groups {
			if kind := [3]int{min(len(g.Raft), 1), len(g.Asks) + 2*len(g.Pages), len(frame.Stances)}; from == bob && !kinds[kind] {
				kinds[kind] = true
				f.Add(wire.Marshal(frame))
			}
		}
		return frame
	}
	s.start(alice, bob)
	s.ask(bob, 0)
	s.ask(bob, 1)
	f.Fuzz(func(t *testing.T, data []byte) {
		frame := new(clerk.Frame)
		if wire.Unmarshal(data, frame) != nil {
			return
		}
		s := &scene{t, newWorld(0, rulesWith("rule", 3, 1), "two"), "two", 1}
		s.start(alice, bob)
		s.signers[alice].ask(transfer{0, 1, s.key}, func(api.Answer) {})
		s.deliver(bob, alice, frame)
		s.pass(time.Second)
		s.kill(alice)
		if s.checkHistory(1); len(s.faults) > 0 {
			t.Error(s.faults)
		}
	})
}

// offer has bob show a new ledger for a moment, so that his books are fetched, and puts records in their place.
func (s *scene) offer(to int, records ...books.Shared) {
	hasShown, pagesLeft := false, 8
	s.meddle = func(from, receiver int, f *clerk.Frame) *clerk.Frame {
		for i := 0; from == bob && receiver == to && i < len(f.Groups); i++ {
			m := &f.Groups[i]
			if m.Status != nil && !hasShown {
				m.Status.Candidacy, hasShown = charter.Stand(homes()[bob].Identity(), m.Roster, [16]byte{9}, 1), true
			}
			for j := 0; j < len(m.Pages) && pagesLeft > 0; j++ {
				pagesLeft--
				pair := charter.Set{}.With(homes()[bob].ID(), homes()[to].ID())
				m.Pages[j].Records, m.Pages[j].Charter = records, charter.Charter{Voters: []charter.Voter{{Signer: pair[0]}, {Signer: pair[1]}}}
			}
		}
		return f
	}
	s.signers[to].start()
	s.pass(2 * time.Second)
	if s.meddle = nil; pagesLeft == 8 {
		s.Fatal("nothing has been fetched")
	}
	s.pass(3 * time.Second)
}

func TestALiarGetsNoFinalDenialOfACallThatMayBeForgotten(t *testing.T) {
	s := newScene(t, "two", 0, alice, bob)
	honest := s.leader()
	liar := alice + bob - honest
	for id, age := range []time.Duration{0, 60 * day} {
		s.now -= age
		c := s.callFor(transfer{id, 1, s.key})
		entry := s.attemptEntry(c, liar, alice, bob)
		s.now += age
		s.propose(liar, entry, ownerEntry(3, waiver(liar, c, &refusal.Denial{Rule: "a lie"})))
		if a := s.signers[honest].clerk.Lookup(caller, fmt.Sprint(id)); a.Final != (age == 0) {
			t.Errorf("a call of %v ago is %s, final: %v", age, a.State, a.Final)
		}
	}
}

func TestALiarsCopyMakesNoSignedIDDenied(t *testing.T) {
	for seed := range uint64(4) {
		s := newScene(t, "three", 1)
		s.random = rand.New(rand.NewPCG(seed, 0))
		s.start(alice, bob)
		s.sign(alice, 0)
		c, lie := s.callFor(transfer{0, 1, s.key}), &refusal.Denial{Rule: "a lie"}
		s.offer(carol, books.Shared{Call: c, Verdict: lie, Waivers: []books.Waiver{{Proof: waiver(bob, c, lie)}}})
		s.sign(carol, 0)
	}
}

func TestALiarsCopyPutsNoSignatureUnderAnotherID(t *testing.T) {
	s := newScene(t, "three", 1, alice, bob, carol)
	s.sign(alice, 0)
	s.refuse(alice, 1, overLimit)
	c := s.callFor(transfer{0, 1, s.key})
	under := func(id string) books.Shared {
		moved := call.Call{Authorization: c.Authorization, Body: bytes.Replace(c.Body, []byte(`"id":"0"`), []byte(`"id":"`+id+`"`), 1)}
		return books.Shared{Call: moved, Signatures: signature(sure(sure(call.Parse(c)).Decode(epochs()[s.key][0][alice])), 1)}
	}
	s.offer(alice, under("1"), under("2"))
	if one, two := s.signers[alice].clerk.Lookup(caller, "1"), s.signers[alice].clerk.Lookup(caller, "2"); one.State != api.StateDenied || two.State != api.StateFailed {
		t.Errorf("the ids are %s and %s", one.State, two.State)
	}
}

func TestALiarsCopyHidesNothingFromTheMeter(t *testing.T) {
	s := newScene(t, "two", 1)
	s.signers[bob].rules = rulesWith("rule", 3, generous)
	s.start(alice, bob)
	var records []books.Shared
	for id := range 2 {
		record := books.Shared{Call: s.callFor(transfer{id, 1, s.key})}
		r := sure(call.Parse(record.Call))
		for i := range 512 {
			invented := ceremony.NewIdentity([32]byte{byte(i), byte(i >> 8), 1})
			proof := statement.Sign(invented, statement.Waiver{Request: r.ID, Content: r.Content, Through: 1000})
			record.Chosen, record.Waivers = append(record.Chosen, books.Choice{Signer: invented.ID(), Attempt: 1}), append(record.Waivers, books.Waiver{Proof: proof})
		}
		records = append(records, record)
	}
	s.offer(alice, records...)
	s.ask(bob, 0)
	s.ask(bob, 1)
	s.checkHistory(1)
}

func TestALiarsClockSilencesNoNewLedger(t *testing.T) {
	s := newScene(t, "three", 1, alice, bob)
	s.meddle = func(from, _ int, f *clerk.Frame) *clerk.Frame {
		if from == bob {
			f.Clock.Books = 1<<43 - 1000
		}
		return f
	}
	s.start(carol)
	s.kill(bob)
	s.pass(10 * time.Second)
	s.sign(carol, 0)
}
