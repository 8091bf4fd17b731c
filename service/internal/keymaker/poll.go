package keymaker

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/service/internal/peers"
)

// reportTries is how often one poll asks a member.
const reportTries = 4

// polls are the questions that wait for reports.
type polls struct {
	mu   sync.Mutex
	open map[[16]byte]*poll
}

type poll struct {
	terms   terms
	reports []*report
	full    chan struct{}
}

// poll asks all members of a key, this one included, and returns their reports by place. That of a silent member is nil.
func (m *Maker) poll(ctx context.Context, t terms, q question) []*report {
	var id [16]byte
	hedge.Read(id[:])
	p, self := m.polls.begin(id, t), m.config.Home.ID()
	defer m.polls.end(id)
	m.polls.hear(self, id, m.answer(peers.Sender{ID: self, IsMember: true}, &q))
	for try := 0; try < reportTries && ctx.Err() == nil; try++ {
		for _, peer := range m.polls.silent(p) {
			m.config.Send(peer, &Frame{Poll: id, Question: &q})
		}
		select {
		case <-p.full:
			return p.reports
		case <-ctx.Done():
		case <-time.After(m.pace.report / reportTries):
		}
	}
	return p.reports
}

func (ps *polls) silent(p *poll) (members []ceremony.ID) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for place, r := range p.reports {
		if r == nil {
			members = append(members, p.terms.Members[place].Identity)
		}
	}
	return members
}

func (ps *polls) begin(id [16]byte, t terms) *poll {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.open == nil {
		ps.open = map[[16]byte]*poll{}
	}
	ps.open[id] = &poll{t, make([]*report, len(t.Members)), make(chan struct{})}
	return ps.open[id]
}

func (ps *polls) end(id [16]byte) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	delete(ps.open, id)
}

func (ps *polls) hear(from ceremony.ID, id [16]byte, r *report) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.open[id]
	if p == nil {
		return
	}
	if place := p.terms.place(from); place >= 0 && p.reports[place] == nil {
		if p.reports[place] = r; !slices.Contains(p.reports, nil) {
			close(p.full)
		}
	}
}
