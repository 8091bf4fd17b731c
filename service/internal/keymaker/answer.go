package keymaker

import (
	"context"
	"errors"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/peers"
	"github.com/tutti/tutti/service/internal/refusal"
)

// answer is nil for a stranger who has no caller's signature.
func (m *Maker) answer(from peers.Sender, q *question) *report {
	if q.Call == nil {
		return m.reportName(from.ID, q.Name)
	}
	o, err := m.judge(*q.Call)
	if o == nil && !from.IsMember {
		return nil
	}
	if err == nil && (o.terms.digest() != q.Terms || o.terms.place(from.ID) < 0) {
		err = deny(o.rule.Name, "the signers differ over the members or the threshold, which this one takes from %q", o.rule.Like)
	}
	var r *report
	if err == nil {
		r, err = m.reportOrder(from.ID, o, q)
	}
	if err != nil {
		return &report{Stage: refused, Problem: problemOf(m.refuse(o, err))}
	}
	return r
}

// reportName is for a member who is settling an attempt. A key in which it has no seat is not of that attempt.
func (m *Maker) reportName(from ceremony.ID, name string) *report {
	m.mu.Lock()
	defer m.mu.Unlock()
	if j := m.jobs[name]; j != nil && j.Terms.place(from) >= 0 {
		return j.report()
	}
	k, err := m.config.Home.Key(name)
	switch {
	case err != nil && !errors.Is(err, home.ErrNoKey):
		return &report{Stage: refused, Problem: problemOf(refusal.Explain(err))}
	case err != nil || k.Roster.Index(from) < 0:
		return &report{Stage: absent}
	case !k.Certified():
		return &report{Stage: working, Attempt: attemptOf(k.Invite)}
	}
	m.republish(k)
	return reportKey(k)
}

func reportKey(k *home.Key) *report {
	return &report{Stage: made, Attempt: attemptOf(k.Invite), Key: keyDigest(k.PublicKey), BackedUp: k.BackedUp}
}

// republish gives the relay the confirmations again, in case it has lost them. It needs the lock.
func (m *Maker) republish(k *home.Key) {
	if m.ctx.Err() != nil || m.isRepublishing.Swap(true) {
		return
	}
	m.busy.Go(func() {
		defer m.isRepublishing.Store(false)
		ctx, cancel := context.WithTimeout(m.ctx, relayPatience)
		defer cancel()
		_ = k.Republish(ctx, m.config.Relay()) // the member asks again
	})
}

// reportOrder also begins an attempt, if the question asks for that and all is clear.
func (m *Maker) reportOrder(from ceremony.ID, o *order, q *question) (*report, error) {
	frozen, banned := m.checkFreeze(o.terms.Name, o.rule.Like), o.checkBans()
	m.mu.Lock()
	defer m.mu.Unlock()
	if j := m.jobs[o.terms.Name]; j != nil && j.Terms.digest() == q.Terms {
		return j.report(), frozen
	} else if j != nil {
		return &report{Stage: occupied}, frozen
	}
	if k, err := m.findKey(o.terms); err != nil {
		return nil, err
	} else if k != nil {
		return reportKey(k), nil
	}
	switch err := o.CheckTime(time.Now()); {
	case err != nil:
		return nil, err
	case frozen != nil:
		return nil, frozen
	case banned != nil:
		return nil, banned
	case m.damage != nil:
		return nil, m.damage
	case m.made[o.rule.Name] >= o.rule.MaxKeys:
		return nil, deny(o.rule.Name, "it has made its max_keys, which is %d", o.rule.MaxKeys)
	case !m.hasRoom(o.rule):
		return &report{Stage: occupied}, nil
	}
	switch isHost := o.terms.place(m.config.Home.ID()) == hostPlace; {
	case isHost && q.Start:
		return m.begin(o, "")
	case !isHost && q.Invite != "" && o.terms.place(from) == hostPlace:
		return m.begin(o, q.Invite)
	}
	return &report{Stage: absent}, nil
}

// findKey returns nil if the name is free, and refuses one that stands for anything but a key on these terms.
func (m *Maker) findKey(t terms) (*home.Key, error) {
	k, err := m.config.Home.Key(t.Name)
	switch {
	case errors.Is(err, home.ErrNoKey):
		if _, err = m.config.Home.Participant(t.Name); errors.Is(err, home.ErrNoKey) {
			return nil, nil
		}
		return nil, errNameTaken(t.Name)
	case err != nil:
		return nil, err
	case !k.Certified():
		return nil, errNameTaken(t.Name)
	case termsOf(k).digest() != t.digest():
		return nil, refusal.New(api.CodeConflict, "the key %q exists with other terms or members; it is %s", t.Name, termsOf(k))
	}
	return k, nil
}

func errNameTaken(name string) *api.Error {
	return refusal.New(api.CodeConflict, "this signer's operator has begun or made something else under the name %q", name)
}

// hasRoom counts every unsettled attempt as a key, since each may become one.
func (m *Maker) hasRoom(rule Rule) bool {
	running, promised := 0, m.made[rule.Name]
	for _, j := range m.jobs {
		if j.isRunning {
			running++
		}
		if j.Rule == rule.Name && j.stage == working {
			promised++
		}
	}
	return running < maxRunning && len(m.jobs) < maxJobs && promised < rule.MaxKeys && m.ctx.Err() == nil
}
