package ceremony

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/tutti/tutti/internal/base/wire"
)

const (
	kindComplaint    = "run/complaint"
	maxComplaintSize = receiptSize + 4*itemOverhead
)

// ErrCannotJudge sets a complaint aside. The run goes on, and still waits for the accuser.
var ErrCannotJudge = errors.New("a party has complained of a message that this one has not checked")

// An Arbiter is a protocol whose broadcasts have parts that only one recipient
// checks, though anyone could. That recipient refuses with [Accuse].
type Arbiter interface {
	Protocol
	// Recheck repeats the accuser's checks on the accused's broadcast, in a round
	// that this party has read. They may depend only on that broadcast and on
	// rounds that were echoed. If it finds no fault, the accuser is blamed. If it
	// cannot look, it returns [ErrCannotJudge].
	Recheck(session Session, round, accuser, accused int) error
}

// Accuse is [Blame] for an [Arbiter]'s latest round. The run tells the others,
// so that all name the same party.
func Accuse(cause error, culprit int) *Error {
	e := Blame(cause, culprit)
	e.tell = true
	return e
}

// A complaint carries the receipt of the letter in question, so that nobody is
// judged on another version of it.
type complaint struct {
	_       struct{} `cbor:",toarray"`
	Step    uint16
	Accused uint16
	Receipt receipt
}

// complaints returns the letter that a failure calls for, if any.
func (r *Run) complaints(err error) [][]byte {
	failure, ok := errors.AsType[*Error](err)
	if !ok || !failure.tell {
		return nil
	}
	step, accused := r.latestRound(), failure.Culprits[0]
	body := complaint{Step: uint16(step), Accused: uint16(accused), Receipt: r.state.Slots[step][accused].Receipt}
	return [][]byte{r.config.Channel.Seal(r.config.Self, kindComplaint, r.subject(step), wire.Marshal(body))}
}

func (r *Run) receiveComplaint(from int, letter Letter) error {
	_, judges := r.protocol.(Arbiter)
	ours := r.Started() && len(letter.Subject) == len(r.subject(0)) && bytes.HasPrefix(letter.Subject, r.state.Session[:])
	if !judges || !ours || r.state.Complaints[from] != nil {
		return nil
	}
	c := new(complaint)
	if len(letter.Body) > maxComplaintSize || wire.Unmarshal(letter.Body, c) != nil || !r.isLawful(c) ||
		int(c.Accused) == from || c.Step != binary.BigEndian.Uint16(letter.Subject[32:]) {
		return Blame(ErrMalformed, from)
	}
	r.state.Complaints[from] = c
	return r.judgeComplaints()
}

// isLawful is true for a round in which this party has spoken, as its accuser must have heard.
func (r *Run) isLawful(c *complaint) bool {
	return int(c.Step) <= r.state.Step && r.steps[c.Step].round > 0 && int(c.Accused) < len(r.config.Parties)
}

// judgeComplaints waits with each until the protocol has read its round. Every verdict ends the run.
func (r *Run) judgeComplaints() error {
	arbiter, judges := r.protocol.(Arbiter)
	for accuser, c := range r.state.Complaints {
		if !judges || c == nil || int(c.Step) >= r.latestRound() {
			continue
		}
		if verdict := r.judge(arbiter, accuser, c); verdict != nil {
			return verdict
		}
	}
	return nil
}

// judge names the accused or the accuser, or returns nil if the protocol cannot tell.
func (r *Run) judge(arbiter Arbiter, accuser int, c *complaint) error {
	step, accused := int(c.Step), int(c.Accused)
	if err := r.compareReceipt(step, accused, accuser, c.Receipt); err != nil {
		return err
	}
	switch err := arbiter.Recheck(r.session(), r.steps[step].round, accuser, accused); {
	case errors.Is(err, ErrCannotJudge):
		return nil
	case err != nil:
		return Blame(err, accused)
	}
	return Blame(ErrFalseComplaint, accuser)
}
