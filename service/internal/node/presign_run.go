package node

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/schemes"
)

func (p *presigner) refill() {
	for {
		select {
		case <-p.node.ctx.Done():
			return
		case <-p.wake:
		}
		for next := p.lacking(); next != nil && p.node.ctx.Err() == nil; next = p.lacking() {
			p.fill(next)
		}
	}
}

func (p *presigner) lacking() *pool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pool := range slices.Backward(p.pools) {
		if len(pool.ready) < p.node.config.Presignatures {
			return pool
		}
	}
	return nil
}

func (p *presigner) fill(wanted *pool) {
	start := frame{Kind: kindPresign, Request: make([]byte, 32), Key: wanted.key.Name, Path: wanted.path, Signers: wanted.signers, Shares: wanted.key.Transcript}
	hedge.Read(start.Request)
	p.mu.Lock()
	inbox := p.open(start)
	p.mu.Unlock()
	made := p.run(wanted.key, start, inbox)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.runs, [32]byte(start.Request))
	if made != nil && slices.Contains(p.pools, wanted) {
		wanted.ready = append(wanted.ready, made)
		return
	}
	made.Discard()
	p.drop(func(pool *pool) bool { return pool == wanted }) // until it is used again
}

func (p *presigner) open(start frame) chan arrival {
	inbox := make(chan arrival, 8*len(start.Signers))
	p.runs[[32]byte(start.Request)] = inbox
	return inbox
}

func (p *presigner) deliver(a arrival) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch inbox := p.runs[[32]byte(a.Request)]; {
	case inbox != nil:
		offer(inbox, a)
	case !p.node.mesh.isMember(a.from):
	case a.Kind == kindPresign:
		p.join(a)
	case a.mayWait():
		early := p.early[a.from]
		p.early[a.from] = append(early[max(len(early)-maxEarly+1, 0):], a)
	}
}

func offer(inbox chan arrival, a arrival) {
	select {
	case inbox <- a:
	default:
	}
}

func (p *presigner) join(start arrival) {
	key, err := p.node.Key(start.Key)
	if err != nil || p.node.config.Presignatures == 0 || p.following[start.from] >= 2 || !key.Scheme.Presigns || !bytes.Equal(start.Shares, key.Transcript) ||
		!key.IsQuorum(start.Signers) || !slices.Contains(start.Signers, place(key, start.from)) || !slices.Contains(start.Signers, key.Place) {
		p.node.mesh.send(start.from, frame{Kind: kindPresignAbort, Request: start.Request})
		return
	}
	inbox := p.open(start.frame)
	offer(inbox, start)
	for _, signer := range start.Signers {
		for _, a := range p.early[p.node.mesh.known(key.Members[signer].Identity)] {
			if bytes.Equal(a.Request, start.Request) {
				offer(inbox, a)
			}
		}
	}
	p.following[start.from]++
	p.node.busy.Go(func() { p.follow(key, start, inbox) })
}

func (p *presigner) follow(key *Key, start arrival, inbox chan arrival) {
	made := p.run(key, frame{Kind: kindPresignRun, Request: start.Request, Path: start.Path, Signers: start.Signers}, inbox)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.runs, [32]byte(start.Request))
	p.following[start.from]--
	if made == nil {
		return
	}
	if p.lent[start.from] = append(p.lent[start.from], loan{made, key}); len(p.lent[start.from]) > maxLent {
		p.lent[start.from][0].Discard()
		p.lent[start.from] = slices.Delete(p.lent[start.from], 0, 1)
	}
}

// run sends its first envelopes in the frame f, and returns nil on any failure.
func (p *presigner) run(key *Key, f frame, inbox chan arrival) *schemes.Presignature {
	n, signers := p.node, f.Signers
	if n.config.Frozen(key.Name) {
		n.mesh.sendTo(key, signers, frame{Kind: kindPresignAbort, Request: f.Request})
		return nil
	}
	run := key.Presign(n.setting(key, f.Request), signers, f.Path)
	out, err := run.Start()
	due := time.Now().Add(presignPatience)
	for {
		if f.Envelopes = out; len(out) > 0 {
			due = time.Now().Add(presignPatience) // which chatter does not put off
			err = errors.Join(err, p.send(key, signers, f))
		}
		if err != nil || run.Done() {
			break
		}
		f = frame{Kind: kindPresignRun, Request: f.Request}
		out, err = p.step(key, signers, run, inbox, due)
	}
	if err == nil {
		return run.Presignature()
	}
	run.Drop()
	n.config.Log.Warn("presigning failed", "key", key.Name, "error", err)
	n.mesh.sendTo(key, signers, frame{Kind: kindPresignAbort, Request: f.Request})
	return nil
}

func (p *presigner) send(key *Key, signers []int, f frame) error {
	p.node.presigning.RLock()
	defer p.node.presigning.RUnlock()
	if p.node.config.Frozen(key.Name) {
		return errFrozen
	}
	p.node.mesh.sendTo(key, signers, f)
	return nil
}

func (p *presigner) step(key *Key, signers []int, run *home.Attempt, inbox chan arrival, due time.Time) (out [][]byte, err error) {
	select {
	case <-p.node.ctx.Done():
		return nil, p.node.ctx.Err()
	case <-time.After(time.Until(due)):
		return nil, fmt.Errorf("no answer from %v", namesOf(key, run.Missing()))
	case a := <-inbox:
		if p.node.config.Frozen(key.Name) {
			return nil, errFrozen
		}
		from := place(key, a.from)
		if a.Kind == kindPresignAbort && slices.Contains(signers, from) {
			return nil, fmt.Errorf("%s has stopped", key.Members[from].Name)
		}
		for i := 0; i < len(a.Envelopes) && err == nil; i++ {
			var more [][]byte
			more, err = run.ReceiveEnvelope(a.Envelopes[i])
			out = append(out, more...)
		}
		return out, err
	}
}
