package node

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/internal/attempt"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/peers"
)

// linger is how long a goroutine waits for another job.
const linger = 5 * time.Second

// homeView is the node as a [clerk.Home].
type homeView struct{ *Node }

func (h homeView) IsFrozen(key string) bool { return h.config.Frozen(key) }

func (h homeView) AskOperator(d *call.Decoded) (home.Decision, error) {
	return d.Key.AskPerson(roster.TaskID(d.Content[:]), fmt.Sprintf("%s (its id %q)", d.Caller, d.Body.ID), d.Work.Payload, d.Expires)
}

func (h homeView) Withdraw(content [32]byte) {
	_ = h.config.Home.Withdraw(roster.TaskID(content[:])) // it goes by itself when it expires
}

// anyServedMark is missing from a home that has served only under format 1.
const anyServedMark = "served"

func servedMark(name charter.Hash) string { return fmt.Sprintf("roster %x", name) }

func (h homeView) HasServed(name charter.Hash) (bool, error) {
	return h.config.Home.HasMark(servedMark(name))
}

func (h homeView) MarkServed(name charter.Hash) error {
	return errors.Join(h.config.Home.SetMark(anyServedMark, true), h.config.Home.SetMark(servedMark(name), true))
}

func (h homeView) Presignature(d *call.Decoded, signers []int) []byte {
	return h.stock.Reserve(d, signers)
}

// effects is the node as [clerk.Effects].
type effects struct{ *Node }

// jobs belongs to the loop, apart from the channel.
type jobs struct {
	stops map[*attempt.Job]context.CancelFunc
	// idle reaches the goroutines whose job has ended, since growing a stack for signing is costly.
	idle chan func()
}

func newJobs() jobs { return jobs{map[*attempt.Job]context.CancelFunc{}, make(chan func())} }

func (e effects) Send(to ceremony.ID, f *clerk.Frame) { e.lines.Send(to, peers.Books, f) }

func (e effects) Start(job *attempt.Job) {
	ctx, stop := context.WithCancel(e.ctx)
	e.jobs.stops[job] = stop
	work := func() {
		presignature, err := e.stock.Claim(job)
		outcome := attempt.Outcome{Job: job, Err: err}
		if err == nil {
			outcome = e.carrier.Sign(ctx, job, presignature)
		}
		stop()
		select {
		case e.events <- func() { delete(e.jobs.stops, job); e.clerk.End(outcome) }:
		case <-e.ctx.Done():
		}
	}
	select {
	case e.jobs.idle <- work:
	default:
		e.busy.Go(func() { e.serve(work) })
	}
}

func (n *Node) serve(work func()) {
	for {
		work()
		select {
		case work = <-n.jobs.idle:
		case <-time.After(linger):
			return
		case <-n.ctx.Done():
			return
		}
	}
}

func (e effects) Stop(job *attempt.Job) {
	if stop := e.jobs.stops[job]; stop != nil {
		stop()
	}
}

func (e effects) Attempted(d *call.Decoded, signers []int, isPresigned bool, outcome string) {
	if isPresigned && outcome != "presigned" {
		e.stock.Forget(d.Key.Name, signers)
	}
	if e.config.OnAttempt != nil {
		e.config.OnAttempt(d.Key.Scheme.Name, outcome)
	}
}

func (e effects) Held(d *call.Decoded, rule string, waitingFor []string) {
	if e.config.OnHeld != nil {
		e.config.OnHeld(d, rule, waitingFor)
	}
}
