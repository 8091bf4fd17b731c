package node

import (
	"cmp"
	"context"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/policy"
	"github.com/tutti/tutti/service/internal/refusal"
)

// statusPatience is how long a status waits for a loop that is writing, before it gives the one before.
const statusPatience = time.Second

// Sign returns once a request has an answer, waits for a person, or passes its deadline. It goes on if ctx ends first.
func (n *Node) Sign(ctx context.Context, authorization string, body []byte) api.Answer {
	rules := n.Rules()
	r, err := call.Verify(call.Call{Authorization: authorization, Body: body}, rules.Callers)
	if err != nil {
		return refusal.Answer("", err)
	}
	d, err := n.decode(r, rules)
	if err == nil {
		err = r.CheckTime(now())
	}
	if err != nil {
		return refusal.Answer(r.Body.ID, err)
	}
	defer n.leading.Add(-1)
	if n.leading.Add(1) > int64(n.config.MaxInFlight) || n.closing.Load() {
		return refusal.Answer(r.Body.ID, refusal.New(api.CodeBusy, "this signer has no room for another request now"))
	}
	answer, err := await(ctx, n, func(reply func(api.Answer)) { n.clerk.Submit(d, reply) })
	if err != nil {
		return refusal.Answer(r.Body.ID, err)
	}
	return answer
}

func (n *Node) decode(r *call.Request, rules *Rules) (d *call.Decoded, err error) {
	key, err := n.Key(r.Body.Key)
	if err == nil {
		d, err = r.Decode(key)
	}
	if err != nil && refusal.Explain(err).Code == api.CodeFault {
		n.config.Log.Error("opening a key", "key", r.Body.Key, "error", err)
	}
	if err != nil && !rules.Policy.Covers(r.Caller, r.Body.Key) {
		// A caller learns nothing of keys that are not its own.
		_, denial := rules.Policy.Judge(policy.Facts{Caller: r.Caller, Key: r.Body.Key})
		err = (&refusal.Denial{Rule: denial.Rule, Reason: denial.Reason}).Err()
	}
	return d, err
}

// Lookup returns what this node knows of a caller's id.
func (n *Node) Lookup(ctx context.Context, caller, id string) api.Answer {
	answer, err := ask(ctx, n, func() api.Answer { return n.clerk.Lookup(caller, id) })
	if err != nil {
		return refusal.Answer(id, err)
	}
	return answer
}

// IsDeniedByRule is true for an id that will never be signed, unless that was a person's decision.
func (n *Node) IsDeniedByRule(caller, id string) bool {
	a := n.Lookup(n.ctx, caller, id)
	return a.Final && a.State == api.StateDenied && a.Error.Rule != clerk.RuleOperator
}

// Held lists the requests that wait for the named approver.
func (n *Node) Held(ctx context.Context, approver string) ([]clerk.Held, error) {
	return ask(ctx, n, func() []clerk.Held { return n.clerk.Held(approver) })
}

// Answer returns once the log has an approver's signed statement.Answer.
func (n *Node) Answer(ctx context.Context, proof []byte) error {
	refused, err := await(ctx, n, func(reply func(error)) { n.clerk.Answer(proof, reply) })
	if err != nil {
		return err
	}
	return refused
}

// Usage lists what each limit has used. It may be too low while the node is catching up.
func (n *Node) Usage(ctx context.Context) ([]policy.Usage, error) { return ask(ctx, n, n.clerk.Usage) }

// A Status is a node's view of itself and its peers.
type Status struct {
	clerk.Status
	Relay bool
	// Ready means that there are no Troubles: it could sign with every key that has been opened.
	Ready         bool
	InFlight      int
	Presignatures int
	FailedWrites  uint64
	Audit         audit.Head
}

// look reads the audit log's head in the loop too, since that waits for any append.
func (n *Node) look() error {
	ctx, cancel := context.WithTimeout(n.ctx, statusPatience)
	defer cancel()
	_, err := await(ctx, n, func(reply func(bool)) {
		n.status.Store(new(n.clerk.Status()))
		n.auditHead.Store(new(n.audit.Head()))
		reply(true)
	})
	return err
}

// Status answers within a second, also if the disk does not.
func (n *Node) Status() Status {
	// Strangers may ask, and must not be able to crowd the loop.
	_, err, _ := n.looks.Do("", func() (any, error) { return nil, n.look() })
	latest := *cmp.Or(n.status.Load(), &clerk.Status{IsCatchingUp: true})
	s := Status{
		Status: latest, Relay: n.config.Relay.Connected(), InFlight: int(n.leading.Load()), Presignatures: n.stock.Count(),
		FailedWrites: n.failedWrites.Load(), Audit: *n.auditHead.Load(),
	}
	s.Troubles = append([]string(nil), s.Troubles...)
	for _, trouble := range []struct {
		is   bool
		text string
	}{
		{n.fault.Load() != nil, "its state folder has a fault; its log says which"},
		{n.fault.Load() == nil && n.room.IsFailing(), "its state folder is full, or cannot be written"},
		{n.fault.Load() == nil && err != nil, "it is not keeping up"},
		{!s.Relay, "the relay is not connected"},
		{n.closing.Load(), "it is stopping"},
	} {
		if trouble.is {
			s.Troubles = append(s.Troubles, trouble.text)
		}
	}
	s.Ready = len(s.Troubles) == 0
	return s
}
