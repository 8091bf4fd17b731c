package signing

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/prose"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member/internal/task"
)

const (
	kindApproval = "approval"
	kindAttempt  = "attempt"
	// KindDone ends a request for those who have not approved it.
	KindDone = "done"

	maxAttempts = 32
	// An attempt that stalls is replaced after this long, doubled with each of the
	// first attempts, if someone else could take over. Detached members take turns by hand.
	attachedPatience = 5 * time.Second
	detachedPatience = time.Hour
)

// An attempt is the requester's choice of signers. Each has a channel and nonces of its own.
type attempt struct {
	_       struct{} `cbor:",toarray"`
	Number  int
	Signers []int // ascending
}

// quorumState is what a signer remembers where fewer than all members sign.
type quorumState struct {
	Attempt attempt       `cbor:"1,keyasint"`
	Started clock.Instant `cbor:"2,keyasint"`
	// Failed is set once the attempt can no longer finish here.
	Failed  bool         `cbor:"3,keyasint"`
	Strikes home.Strikes `cbor:"4,keyasint"`
	// Culprits are never chosen again, and Blame says why.
	Culprits []string `cbor:"5,keyasint"`
	Blame    string   `cbor:"6,keyasint"`
}

// quorumLetters is what the request's channel holds. It is read again on a resume.
type quorumLetters struct {
	approvers []int // in the order of arrival
	vetted    int   // how many of them there were when the bans were last read
	detached  map[int]bool
	latest    attempt
	// exclusions has [a, b] where a will not sign with b.
	exclusions map[[2]int]bool
}

func (s *signer) choosesQuorum() bool { return s.Threshold < len(s.Members) }

func (s *signer) requester() int { return s.key.Roster.Index(s.request.From) }

func (s *signer) hearQuorum(letter ceremony.Letter) {
	from := s.key.Roster.Index(letter.From)
	switch {
	case from < 0 || len(letter.Body) > 1024 && letter.Kind != KindDone:
	case letter.Kind == kindApproval && !slices.Contains(s.heard.approvers, from):
		s.heard.approvers = append(s.heard.approvers, from)
		s.heard.detached[from] = len(letter.Body) > 0
	case letter.Kind == kindAttempt && from == s.requester():
		var a attempt
		if wire.Unmarshal(letter.Body, &a) == nil && s.isLawful(a) {
			s.hearAttempt(a)
		}
	case letter.Kind == KindDone && s.signature == nil:
		_ = s.succeed(letter.Body) // anything but a signature is ignored
	case letter.Kind == kindExclusions:
		s.hearExclusions(from, letter.Body)
	}
}

func (s *signer) hearAttempt(a attempt) {
	if a.Number > s.heard.latest.Number {
		s.heard.latest = a
	}
	if !slices.Contains(a.Signers, s.Place) {
		s.task.MarkMayBeSigned() // they need nothing more from this member
	}
}

func (s *signer) isLawful(a attempt) bool {
	return a.Number <= maxAttempts && s.IsQuorum(a.Signers)
}

func (s *signer) enter(a attempt) {
	s.task.Side = s.task.Channel.Sub(transcript.Int(a.Number))
	s.prepareRun(s.task.Side, a.Signers)
}

// begin spends what is left of the attempt before, and takes part in a if it was chosen.
func (s *signer) begin(a attempt) error {
	s.run.Drop()
	s.quorum.Attempt, s.quorum.Started, s.quorum.Failed = a, clock.Now(), false
	s.enter(a)
	if err := s.readBans(); err != nil {
		return err
	}
	if !slices.Contains(a.Signers, s.Place) || slices.ContainsFunc(a.Signers, s.isExcluded) {
		return nil
	}
	s.task.Reread = true
	err := s.task.PostStep(s.run.Start())
	if failure, _ := errors.AsType[*ceremony.Error](err); err != nil && !errors.Is(err, home.ErrBanned) && (failure == nil || failure.Class != ceremony.Retryable) {
		return err // no other quorum would mend it
	}
	return s.afterStep(err)
}

// setBack notes that the attempt has failed. The request lives on, unless its requester cheated.
func (s *signer) setBack(err error) error {
	e := fault.Of(err)
	s.quorum.Failed = true
	task.Report(s.task.Options.Trace.Setback, error(e))
	if e.Class == fault.Misbehaved {
		s.quorum.Culprits = slices.Compact(slices.Sorted(slices.Values(append(s.quorum.Culprits, e.Culprits...))))
		s.quorum.Blame = e.Error()
		s.task.Blame = s.blame()
		s.postExclusions()
	} else {
		// Nobody is proved at fault, so the choice must move on from all of them.
		s.quorum.Strikes.Add(s.quorum.Attempt.Signers)
	}
	if s.isCulprit(s.requester()) || s.quorum.Attempt.Number == maxAttempts {
		return e
	}
	return nil
}

func (s *signer) blame() *fault.Error {
	if len(s.quorum.Culprits) == 0 {
		return nil
	}
	cause := errors.New(s.quorum.Blame)
	if slices.ContainsFunc(s.banned, s.isCulprit) {
		cause = home.Banning(cause)
	}
	return &fault.Error{Class: fault.Misbehaved, Culprits: s.quorum.Culprits, Err: cause}
}

func (s *signer) isCulprit(member int) bool {
	return slices.Contains(s.quorum.Culprits, s.Members[member].Name)
}

// isOut reports whether a member can no longer be chosen.
func (s *signer) isOut(member int) bool {
	return s.isExcluded(member) || s.task.HeardStop(task.Sender{Identity: s.Members[member].Identity, Task: s.task.Record.ID})
}

func (s *signer) isHopeless() bool {
	_, hopeless := s.pickSigners(slices.DeleteFunc(s.Everyone(), s.isOut))
	return hopeless
}

// direct is the requester's side: it starts the next attempt when one is due.
func (s *signer) direct() (moved bool, err error) {
	if s.task.Blame != nil && s.isHopeless() {
		return false, s.task.Blame
	}
	if clash := s.firstClash(s.Everyone()); clash != nil && s.isHopeless() {
		return false, fault.Refused.Errorf("no quorum is left: %w", clash)
	}
	current := s.quorum.Attempt
	if clash := s.firstClash(current.Signers); clash != nil && !s.quorum.Failed {
		s.quorum.Failed = true
		task.Report(s.task.Options.Trace.Setback, clash)
	}
	if len(s.heard.approvers) > s.heard.vetted {
		s.heard.vetted = len(s.heard.approvers)
		return true, s.readBans()
	}
	ready := slices.DeleteFunc(slices.Clone(s.heard.approvers), s.isOut)
	if possible, _ := s.pickSigners(ready); possible == nil || current.Number == maxAttempts {
		return false, nil
	}
	if s.run.Running() && !s.quorum.Failed {
		stuck := s.stuckOn(ready)
		if len(stuck) == 0 {
			return false, nil
		}
		s.quorum.Strikes.Add(stuck)
		task.Report(s.task.Options.Trace.Setback, fmt.Errorf("%s dropped out", prose.List(roster.NamesAt(s.Members, stuck))))
	}
	next := attempt{Number: current.Number + 1}
	if next.Signers, _ = s.pickSigners(ready); next.Signers == nil {
		return false, nil
	}
	if s.quorum.Failed && slices.Equal(next.Signers, current.Signers) && time.Since(s.quorum.Started.Time()) < attachedPatience<<min(current.Number, 6) {
		return false, nil // others may yet approve, and the attempts must last until then
	}
	s.task.Post(s.task.Channel, kindAttempt, nil, wire.Marshal(next))
	return true, s.begin(next)
}

// stuckOn lists the signers that the running attempt should be given up over.
func (s *signer) stuckOn(ready []int) []int {
	signers := s.quorum.Attempt.Signers
	for _, member := range signers {
		if s.isOut(member) && s.run.Needs(member) {
			return []int{member}
		}
	}
	spares := slices.DeleteFunc(slices.Clone(ready), func(member int) bool { return slices.Contains(signers, member) })
	patience := detachedPatience
	if !s.task.Options.Detach && slices.ContainsFunc(spares, func(member int) bool { return !s.heard.detached[member] }) {
		patience = s.Scheme.Patience(attachedPatience<<min(s.quorum.Attempt.Number-1, 6), len(signers))
	}
	if len(spares) == 0 || time.Since(s.quorum.Started.Time()) < patience {
		return nil
	}
	return s.run.Missing()
}

func (s *signer) waitingForQuorum() task.Wait {
	var absent []string
	ready := 1
	for member, seat := range s.Members {
		switch {
		case member == s.requester() || s.isExcluded(member):
		case slices.Contains(s.heard.approvers, member) && !s.isOut(member), member == s.Place:
			ready++
		default:
			absent = append(absent, seat.Name)
		}
	}
	switch needed := s.Threshold - ready; {
	case s.run.Running() && !s.quorum.Failed:
		wait := task.WaitFor(s.run.MissingNames(), "take the next step")
		wait.Missing = slices.Compact(slices.Sorted(slices.Values(append(absent, wait.Missing...))))
		return wait
	case needed > 0 || s.Place == s.requester() && len(s.heard.exclusions) > 0 && len(absent) > 0:
		return task.Wait{For: fmt.Sprintf("%d more to approve, out of %s", max(needed, 1), prose.List(absent)), Missing: absent}
	}
	return task.WaitFor([]string{s.request.Requester(s.key)}, "finish")
}
