package node

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/policy"
	"github.com/tutti/tutti/service/internal/refusal"
)

const (
	// askEvery spaces the requests for spends that have gone missing.
	askEvery = 200 * time.Millisecond
	// sameTime is how far apart two runs of a request may begin, and count from the first.
	// A later one counts from its own time, or stale requests could be finished all at once.
	sameTime = time.Second
)

// spends counts against the limits all that any member has begun to sign.
//
// A signer stores a spend before it joins a run, and sends it to every member
// ahead of anything else. Before each step of the run it must have its co-signers'
// spends, and checks the limits again. Any two majorities share a signer, so the
// last of any racing requests to be stored sees all the others.
type spends struct {
	node *Node

	mu    sync.Mutex
	meter policy.Meter
	// unwritten has what is in the meter, but not yet in the ledger.
	unwritten map[[32]byte]*unwritten
}

type unwritten struct {
	spend  ledger.Spend
	writes int
}

func newSpends(n *Node) *spends { return &spends{node: n, unwritten: map[[32]byte]*unwritten{}} }

// recount puts new rules in force, with a meter that has what they would have counted.
func (s *spends) recount(rules *Rules) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	meter, now, seen := policy.Meter{}, time.Now(), map[[32]byte]bool{}
	var fault error
	add := func(spend ledger.Spend) {
		if fault != nil {
			return
		}
		r, err := s.node.recall(spend.Call)
		if err != nil && explain(err).Code == api.CodeFault {
			_, cause := s.node.Key(r.body.Key) // with the detail that is kept from callers
			fault = fmt.Errorf("cannot count what the key %q has signed: %s; before starting, put its file back from a copy of the home, or delete it and run tutti restore",
				r.body.Key, cmp.Or(cause, err).Error())
		}
		if err != nil || seen[r.content] {
			return // its key is gone
		}
		if s.unwritten[r.content] != nil {
			seen[r.content] = true
		}
		match, _ := rules.Policy.Judge(r.facts)
		if match == nil && spend.Allowed {
			match = rules.Policy.Legacy(r.facts)
		}
		if match != nil {
			meter.Add(match, time.Time{}, time.UnixMilli(spend.At), now)
		}
	}
	for _, u := range s.unwritten {
		add(u.spend)
	}
	if longest := rules.Policy.Longest(); longest > 0 {
		if err := s.node.ledger.Spends(now.Add(-longest), add); err != nil {
			return err
		}
	}
	if fault != nil {
		return fault
	}
	s.meter = meter
	s.node.rules.Store(rules)
	return nil
}

func (s *spends) counted(content [32]byte) (at time.Time, err error) {
	if u := s.unwritten[content]; u != nil {
		return time.UnixMilli(u.spend.At), nil
	}
	return s.node.ledger.Counted(content)
}

// judge applies the policy with its limits.
func (s *spends) judge(r *request) (*policy.Match, *policy.Denial, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.judgeLocked(r)
}

func (s *spends) judgeLocked(r *request) (*policy.Match, *policy.Denial, error) {
	match, denial := s.node.Rules().Policy.Judge(r.facts)
	if match == nil || !match.Limited() {
		return match, denial, nil
	}
	counted, err := s.counted(r.content)
	if denial = s.meter.Check(match, counted, time.Now()); denial != nil || err != nil {
		return nil, denial, err
	}
	return match, nil, nil
}

// begin judges and counts in one step, and then commits a change with the spend.
// shared says that this node has done so before.
func (s *spends) begin(r *request, change ledger.Change, shared bool) (*policy.Denial, error) {
	s.mu.Lock()
	match, denial, err := s.judgeLocked(r)
	done := func() {}
	if match != nil && r.facts.Moves() {
		change.Content = r.content
		change.Spend, done, err = s.add(r, time.Now(), !shared)
	}
	s.mu.Unlock()
	if denial != nil || err != nil {
		return denial, err
	}
	var peers []*peer
	for _, other := range r.key.Members {
		if p := s.node.mesh.known(other.Identity); p != nil && change.Spend != nil {
			peers, change.ShareWith = append(peers, p), append(change.ShareWith, p.id)
		}
	}
	written := make(chan error, 1)
	s.node.ledger.Queue(change, func(err error) {
		// Marked at once, so that no frame leaves without a spend that is on the disk.
		for _, p := range peers {
			p.behind.Store(true)
		}
		written <- err
	})
	if err := <-written; err != nil {
		return nil, err // it stays counted
	}
	done()
	for _, p := range peers {
		s.node.mesh.send(p, frame{Kind: kindSpends})
	}
	return nil, nil
}

// add counts a request once, and returns a spend to write if that has changed anything,
// or always. The caller holds the lock, and calls written without it.
func (s *spends) add(r *request, at time.Time, always bool) (_ *ledger.Spend, written func(), err error) {
	counted, err := s.counted(r.content)
	match, _ := s.node.Rules().Policy.Judge(r.facts)
	isNew := counted.IsZero() || match != nil && at.Sub(counted) > sameTime
	if err != nil || !isNew && !always {
		return nil, func() {}, err
	}
	if at = time.UnixMilli(at.UnixMilli()); !isNew {
		at = counted
	} else if match != nil {
		s.meter.Add(match, counted, at, time.Now())
	}
	u := cmp.Or(s.unwritten[r.content], new(unwritten))
	u.spend, u.writes = ledger.Spend{At: at.UnixMilli(), Call: r.call, Allowed: match != nil}, u.writes+1
	s.unwritten[r.content] = u
	return new(u.spend), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if u.writes--; u.writes == 0 {
			delete(s.unwritten, r.content)
		}
	}, nil
}

// hear follows a peer's spends in any frame, and reports whether this node has them all.
func (s *spends) hear(a arrival) (inStep bool) {
	p := a.from
	if p.received.Ledger != a.Ledger {
		p.received = ledger.Cursor{Ledger: a.Ledger}
		s.node.mesh.send(p, frame{Kind: kindPing}) // a new ledger learns at once what it lacks
	}
	progress := a.Kind == kindSpends && a.After <= p.received.Number && a.Through > p.received.Number
	for i := 0; progress && i < len(a.Spends); i++ {
		if err := s.learn(p, a.Spends[i]); err != nil && explain(err).Code == api.CodeFault {
			s.node.config.Log.Error("cannot count a peer's spend, so will not sign with it", "peer", p.id, "error", err)
			progress = false
		} else if err != nil && s.node.mesh.isMember(p) {
			s.node.config.Log.Warn("a peer's spend is not counted", "peer", p.id, "error", err)
		}
	}
	if progress {
		p.received.Number = a.Through
		if s.node.mesh.isMember(p) {
			s.node.ledger.Queue(ledger.Change{Peer: p.id, Received: new(p.received)}, nil)
		}
	}
	if a.Kind == kindResend {
		s.node.mesh.resend(p, a.After)
	}
	inStep = a.Last <= p.received.Number
	if !inStep && (progress || time.Since(p.lastAsked) > askEvery) {
		p.lastAsked = time.Now()
		s.node.mesh.send(p, frame{Kind: kindResend, After: p.received.Number})
	}
	return inStep
}

// learn counts only what a caller has signed, for a key of that peer's, so a corrupt peer can make up nothing.
func (s *spends) learn(from *peer, spend ledger.Spend) error {
	r, err := s.node.admit(spend.Call)
	if err != nil {
		return err
	}
	if place(r.key, from) < 0 {
		return refusal.New(api.CodeDenied, "it is no member of the key")
	}
	s.mu.Lock()
	counted, err := s.counted(r.content)
	// A peer that dated it back could hide it from a limit, and one that dated it ahead could keep it there.
	now := time.Now()
	at := time.UnixMilli(max(min(spend.At, now.UnixMilli(), r.Expires.UnixMilli()), 0))
	if counted.IsZero() && r.Expires.After(now) {
		at = now
	}
	var changed *ledger.Spend
	var written func()
	if err == nil {
		changed, written, err = s.add(r, at, false)
	}
	s.mu.Unlock()
	if changed != nil {
		s.node.ledger.Queue(ledger.Change{Content: r.content, Spend: changed}, func(err error) {
			if err == nil {
				go written() // the lock's holder may be waiting for this very writer
			}
		})
	}
	return err
}
