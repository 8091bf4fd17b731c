package simulation

import (
	"context"
	"slices"

	"github.com/tutti/tutti/service/internal/attempt"
)

// A run stands for the envelopes of a signature. A signer contributes once it has
// had everyone's greeting, and has the result once it has everyone's contribution.
type run struct {
	parts     []*part
	signature []byte
}

type part struct {
	signer                 *signer
	job                    *attempt.Job
	hasContributed, isOver bool
}

func (s *signer) Start(job *attempt.Job) {
	r := s.runs[job.Name]
	if r == nil {
		r = new(run)
		s.runs[job.Name] = r
	}
	if slices.ContainsFunc(r.parts, func(p *part) bool { return p.signer == s }) {
		r = &run{parts: slices.DeleteFunc(slices.Clone(r.parts), func(p *part) bool { return p.signer == s })}
		s.runs[job.Name] = r
	}
	p := &part{signer: s, job: job}
	s.jobs[job], r.parts = p, append(r.parts, p)
	s.after(attempt.Patience(job.Request.Key.Scheme, job.Number, len(job.Signers), false), func() {
		p.end(attempt.Outcome{Err: attempt.ErrStalled, Missing: slices.DeleteFunc(slices.Clone(job.Signers), func(place int) bool { return place == job.Request.Key.Place })})
	})
	if len(r.parts) == len(job.Signers) {
		s.step(r, func(p *part) { s.contribute(r, p) })
	}
}

// step does the next thing for each signer whom the others' envelopes reach.
func (w *world) step(r *run, do func(*part)) {
	for _, p := range r.parts {
		if !slices.ContainsFunc(r.parts, func(other *part) bool { return other != p && !w.connects(other.signer.slot, p.signer.slot) }) {
			w.after(w.upTo(4*w.slowest), func() {
				if !p.isOver {
					do(p)
				}
			})
		}
	}
}

func (w *world) contribute(r *run, p *part) {
	if p.hasContributed = true; slices.ContainsFunc(r.parts, func(p *part) bool { return !p.hasContributed }) {
		return
	}
	if r.signature = w.make(p.job.Request); w.isKept {
		return
	}
	w.step(r, func(p *part) { p.end(attempt.Outcome{Signatures: r.signature}) })
}

// Pass has nothing to do, since every job has a run of its own here.
func (*signer) Pass(attempt.Name) {}

func (s *signer) Stop(job *attempt.Job) {
	if p := s.jobs[job]; p != nil {
		s.after(s.upTo(s.slowest), func() { p.end(attempt.Outcome{Err: context.Canceled}) })
	}
}

func (p *part) end(o attempt.Outcome) {
	if !p.isOver {
		p.isOver, o.Job, o.HasContributed = true, p.job, p.hasContributed
		delete(p.signer.jobs, p.job)
		p.signer.turn(func() { p.signer.clerk.End(o) })
	}
}
