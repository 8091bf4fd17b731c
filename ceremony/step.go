package ceremony

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/wire"
)

const (
	kindStep = "run/step"
	// itemOverhead bounds the CBOR around one field.
	itemOverhead = 16
	receiptSize  = 32 + 64
	// maxEarly is enough for a first step and the letter that contradicts it.
	maxEarly = 2
)

// A step is one letter from every party: a hello, a round, or an echo alone.
type step struct {
	round  int // from 1; 0 if the protocol has no part in this step
	limits Round
	echoes bool // whether it carries the receipts of the step before
}

func schedule(plan Plan) []step {
	steps := []step{{limits: Round{MaxBroadcast: plan.MaxGreeting}}}
	echoes := false
	for i, round := range plan.Rounds {
		steps = append(steps, step{round: i + 1, limits: round, echoes: echoes})
		echoes = round.Echo == EchoWithNext && i+1 < len(plan.Rounds)
		if round.Echo != EchoNone && !echoes {
			steps = append(steps, step{echoes: true})
		}
	}
	return steps
}

// stepOf is -1 for a round that the plan does not have.
func stepOf(steps []step, round int) int {
	return slices.IndexFunc(steps, func(s step) bool { return s.round == round })
}

func (s step) maxSize(parties int) int {
	perParty := receiptSize + s.limits.MaxDirect + directOverhead + 2*itemOverhead
	return s.limits.MaxBroadcast + parties*perParty + 2*itemOverhead
}

type stepBody struct {
	_         struct{} `cbor:",toarray"`
	Echo      []receipt
	Broadcast []byte
	Direct    []wire.View // sealed, by recipient; the sender's own entry is empty
}

// An arrival is a step's letter, before it is checked against the session.
type arrival struct {
	_        struct{} `cbor:",toarray"`
	Session  [32]byte
	Step     uint16
	Receipt  receipt
	Body     []byte
	TooLarge bool
}

func (r *Run) subject(step int) []byte {
	return binary.BigEndian.AppendUint16(bytes.Clone(r.state.Session[:]), uint16(step))
}

func (r *Run) sendStep() ([]byte, error) {
	next := r.state.Step + 1
	s := r.steps[next]
	var body stepBody
	own := new(slot)
	if s.echoes {
		for _, received := range r.state.Slots[next-1] {
			body.Echo = append(body.Echo, received.Receipt)
		}
	}
	if s.round > 0 {
		out, err := r.protocol.Round(r.session(), s.round, r.takeMessages())
		if err != nil {
			return nil, err
		}
		if len(out.Broadcast) > s.limits.MaxBroadcast {
			return nil, fmt.Errorf("own broadcast in round %d: %w", s.round, ErrTooLarge)
		}
		if body.Direct, err = r.sealDirect(next, out.Direct); err != nil {
			return nil, err
		}
		body.Broadcast, own.Message.Broadcast = out.Broadcast, out.Broadcast
		if len(out.Direct) > 0 {
			own.Message.Direct = bytes.Clone(out.Direct[r.self])
		}
	}
	var sealed []byte
	wire.Lend(&body, func(encoded []byte) {
		sealed, own.Receipt = r.config.Channel.seal(r.config.Self, kindStep, r.subject(next), encoded)
	})
	r.state.Slots[next][r.self] = own
	r.state.Step = next
	return sealed, nil
}

// latestRound is the step of the last round that this party has sent, which an echo may have followed.
func (r *Run) latestRound() int {
	step := r.state.Step
	if step > 0 && r.steps[step].round == 0 {
		step--
	}
	return step
}

func (r *Run) takeMessages() []Message {
	step := r.latestRound()
	if step == 0 {
		return nil
	}
	var in []Message
	for _, s := range r.state.Slots[step] {
		in = append(in, s.Message)
		s.Message = Message{}
	}
	return in
}

func (r *Run) receiveStep(from int, letter Letter) error {
	if len(letter.Subject) != len(r.subject(0)) {
		return Blame(ErrMalformed, from)
	}
	a := arrival{
		Session: [32]byte(letter.Subject),
		Step:    binary.BigEndian.Uint16(letter.Subject[32:]),
		Receipt: letter.receipt,
	}
	if int(a.Step) < len(r.steps) && len(letter.Body) <= r.steps[a.Step].maxSize(len(r.config.Parties)) {
		a.Body = letter.Body
	} else {
		a.TooLarge = true
	}
	if r.state.Step > 0 {
		return r.admit(from, a)
	}
	early := r.state.Early[from]
	repeated := slices.ContainsFunc(early, func(b arrival) bool {
		return a.Session == b.Session && a.Step == b.Step && a.Receipt.Digest == b.Receipt.Digest
	})
	if !repeated && len(early) < maxEarly {
		r.state.Early[from] = append(early, a)
	}
	return nil
}

func (r *Run) admitEarly() error {
	for from, early := range r.state.Early {
		r.state.Early[from] = nil
		for _, a := range early {
			if err := r.admit(from, a); err != nil {
				return err
			}
		}
	}
	return nil
}

// admit checks the session first, so that all blame rests on this run's letters.
func (r *Run) admit(from int, a arrival) error {
	index := int(a.Step)
	switch {
	case a.Session != r.state.Session:
		return r.otherSession(from)
	case index == 0 || index >= len(r.steps):
		return Blame(ErrMalformed, from)
	case index > r.state.Step+1:
		// An honest sender would have waited for a letter that this party has not sent.
		return Blame(ErrOutOfTurn, from)
	case a.TooLarge:
		return Blame(ErrTooLarge, from)
	}
	if earlier := r.state.Slots[index][from]; earlier != nil {
		switch {
		case earlier.Receipt.Digest == a.Receipt.Digest:
			return nil
		case earlier.passedOver():
			return Blame(ErrOutOfTurn, from)
		}
		return Blame(ErrEquivocation, from)
	}

	s := r.steps[index]
	echoes := 0
	if s.echoes {
		echoes = len(r.config.Parties)
	}
	var body stepBody
	if wire.Unmarshal(a.Body, &body) != nil || len(body.Echo) != echoes {
		return Blame(ErrMalformed, from)
	}
	if len(body.Broadcast) > s.limits.MaxBroadcast {
		return Blame(ErrTooLarge, from)
	}
	direct, err := r.openDirect(index, from, body.Direct)
	if err != nil {
		return err
	}
	r.state.Slots[index][from] = &slot{
		Receipt: a.Receipt, Echo: body.Echo,
		Message: Message{Broadcast: body.Broadcast, Direct: direct},
	}
	return nil
}

// otherSession answers a letter that belongs to another session. It could be a
// replay, so it convicts nobody, and must not let its sender leave unnamed: one
// who is known to be in this session, or may have its result, stays awaited.
func (r *Run) otherSession(from int) error {
	signedOurs := slices.ContainsFunc(r.state.Slots[1:], func(row []*slot) bool {
		return row[from] != nil && !row[from].passedOver()
	})
	if signedOurs || r.Contributed() {
		return nil
	}
	return &Error{Class: Retryable, Err: ErrOtherSession}
}

// checkEchoes compares what each party says that it received with this party's own view.
func (r *Run) checkEchoes() error {
	step := r.state.Step
	for reporter, report := range r.state.Slots[step] {
		for sender, claimed := range report.Echo {
			if err := r.compareReceipt(step-1, sender, reporter, claimed); err != nil {
				return err
			}
		}
		report.Echo = nil
	}
	return nil
}

// compareReceipt relies on the sender's signature in a receipt: a difference
// always convicts either the sender or the party that made the receipt up.
func (r *Run) compareReceipt(step, sender, reporter int, claimed receipt) error {
	switch {
	case claimed.Digest == r.state.Slots[step][sender].Receipt.Digest:
		return nil
	case r.config.Channel.verify(r.config.Parties[sender], kindStep, r.subject(step), claimed):
		return Blame(ErrEquivocation, sender)
	}
	return Blame(ErrFalseEcho, reporter)
}
