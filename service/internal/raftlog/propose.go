package raftlog

import (
	"crypto/sha256"
	"slices"

	pb "go.etcd.io/raft/v3/raftpb"
)

// The ages of a proposal, in ticks. A large one has longer, since it may still be on its way.
const (
	resendTicks = 5
	// appealTicks is when the other voters get it too, so that they see the leader leave it out.
	appealTicks = 20
	// ignoredTicks is when this voter stands against the leader.
	ignoredTicks = 50
	// lapseTicks is how long it is kept without being proposed again.
	lapseTicks   = 30
	bytesPerTick = 16 << 10
	maxWaiting   = 1 << 16
	maxBatch     = 1024
)

type proposal struct {
	sum  [32]byte
	data []byte
	// These are ticks, and the term and the leader to which it was last given.
	since, renewed, sent int
	term                 uint64
	leader               int
}

type proposals struct {
	waiting map[[32]byte]*proposal
	order   []*proposal
	bytes   int
	// isDue is set when there may be one to hand to the leader.
	isDue bool
}

// Propose asks for an entry. It must be asked for again, every second or so, until it has been applied
// or is no longer wanted. It may be applied more than once.
func (l *Log) Propose(data []byte) {
	sum := sha256.Sum256(data)
	p := l.waiting[sum]
	if p == nil {
		if len(data) == 0 || len(data) > MaxEntrySize || len(l.waiting) >= maxWaiting || l.bytes > maxUnsettled {
			return
		}
		p = &proposal{sum: sum, data: data, since: l.ticks}
		l.waiting[sum], l.order, l.bytes, l.isDue = p, append(l.order, p), l.bytes+len(data), true
	}
	p.renewed = l.ticks
}

func (p *proposal) isOlder(than, since, now int) bool {
	return now-since >= than+len(p.data)/bytesPerTick
}

func (l *Log) ageProposals() (isIgnored bool) {
	l.order = slices.DeleteFunc(l.order, func(p *proposal) bool {
		if l.waiting[p.sum] == p && p.isOlder(lapseTicks, p.renewed, l.ticks) {
			delete(l.waiting, p.sum)
		}
		if l.waiting[p.sum] != p {
			l.bytes -= len(p.data)
			return true
		}
		isIgnored = isIgnored || p.isOlder(ignoredTicks, p.since, l.ticks)
		return false
	})
	l.isDue = true
	// Voters who stood all at once would split the vote.
	return isIgnored && l.Leader() >= 0 && l.Random.IntN(electionTicks) == 0
}

// submit appends what is waiting, once in a term, or passes it to the leader.
func (l *Log) submit() {
	leader := l.Leader()
	if leader < 0 || !l.isDue {
		return
	}
	l.isDue = false
	var due, overdue []*proposal
	for _, p := range l.order {
		isNew := p.term != l.state.Term || p.leader != leader
		if l.waiting[p.sum] != p || !isNew && (leader == l.Self || !p.isOlder(resendTicks, p.sent, l.ticks)) {
			continue
		}
		if p.sent, p.term, p.leader = l.ticks, l.state.Term, leader; isNew {
			p.since = l.ticks
		}
		if due = append(due, p); p.isOlder(appealTicks, p.since, l.ticks) {
			overdue = append(overdue, p)
		}
	}
	for batch := range slices.Chunk(due, maxBatch) {
		l.handOver(leader, batch)
	}
	for batch := range slices.Chunk(overdue, maxBatch) {
		for place := range l.Voters {
			if place != leader && place != l.Self {
				l.handOver(place, batch)
			}
		}
	}
}

func (l *Log) handOver(to int, batch []*proposal) {
	if to != l.Self {
		m := Message{Type: pb.MsgProp}
		for _, p := range batch {
			m.Entries = append(m.Entries, Entry{Data: p.data})
		}
		l.outbox = append(l.outbox, Outgoing{to, m})
		return
	}
	m := &pb.Message{Type: pb.MsgProp.Enum(), From: new(raftID(l.Self))}
	for _, p := range batch {
		m.Entries = append(m.Entries, &pb.Entry{Data: p.data})
	}
	if l.step(m) != nil {
		for _, p := range batch {
			p.term = 0
		}
	}
}
