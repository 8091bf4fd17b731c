package member

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
)

const (
	kindApproval = "approval"
	kindAttempt  = "attempt"
	kindDone     = "done"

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
	Attempt attempt `cbor:"1,keyasint"`
	Started instant `cbor:"2,keyasint"`
	// Failed is set once the attempt can no longer finish here.
	Failed bool `cbor:"3,keyasint"`
	// Strikes counts, by member, the attempts that stalled on it.
	Strikes map[int]int `cbor:"4,keyasint"`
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
	// shuns holds [a, b] where a will not sign with b.
	shuns map[[2]int]bool
}

func (s *signer) choosesQuorum() bool { return s.key.Roster.Offer.Threshold < len(s.key.Roster.Seats) }

func (s *signer) requester() int { return s.key.Roster.index(s.request.From) }

func (s *signer) hearQuorum(letter ceremony.Letter) {
	from := s.key.Roster.index(letter.From)
	switch {
	case from < 0 || len(letter.Body) > 1024 && letter.Kind != kindDone:
	case letter.Kind == kindApproval && !slices.Contains(s.heard.approvers, from):
		s.heard.approvers = append(s.heard.approvers, from)
		s.heard.detached[from] = len(letter.Body) > 0
	case letter.Kind == kindAttempt && from == s.requester():
		var a attempt
		if wire.Unmarshal(letter.Body, &a) == nil && s.isLawful(a) {
			s.hearAttempt(a)
		}
	case letter.Kind == kindDone && s.signature == nil:
		_ = s.succeed(letter.Body) // anything but a signature is ignored
	case letter.Kind == kindShun:
		s.hearShun(from, letter.Body)
	}
}

func (s *signer) hearAttempt(a attempt) {
	if a.Number > s.heard.latest.Number {
		s.heard.latest = a
	}
	if !slices.Contains(a.Signers, s.self) {
		s.task.markMayBeSigned() // they need nothing more from this member
	}
}

func (s *signer) isLawful(a attempt) bool {
	return a.Number <= maxAttempts && s.key.isQuorum(a.Signers)
}

// enter points the runner at an attempt.
func (s *signer) enter(a attempt) {
	s.members = nil
	for _, signer := range a.Signers {
		s.members = append(s.members, s.key.Roster.members()[signer])
	}
	s.channel = s.task.channel.Sub(transcript.Int(a.Number))
	s.task.side = s.channel
	s.signWith(a.Signers)
}

// begin spends what is left of the attempt before, and takes part in a if it was chosen.
func (s *signer) begin(a attempt) error {
	s.discard()
	s.run = nil
	s.quorum.Attempt, s.quorum.Started, s.quorum.Failed = a, now(), false
	s.enter(a)
	if err := s.readBans(); err != nil {
		return err
	}
	if !slices.Contains(a.Signers, s.self) || slices.ContainsFunc(a.Signers, s.isShunned) {
		return nil
	}
	s.task.reread = true
	err := s.start()
	if failure, ok := errors.AsType[*ceremony.Error](err); err != nil && (!ok || failure.Class == ceremony.Aborted) {
		return err // no other quorum would mend it
	}
	return s.afterStep(runError(err, s.members))
}

// setBack notes that the attempt has failed. The request lives on, unless its requester cheated.
func (s *signer) setBack(err error) error {
	e := classify(err)
	s.quorum.Failed = true
	report(s.task.options.Trace.Setback, error(e))
	if e.Class == Misbehaved {
		s.quorum.Culprits = slices.Compact(slices.Sorted(slices.Values(append(s.quorum.Culprits, e.Culprits...))))
		s.quorum.Blame = e.Error()
		s.task.blame = s.blame()
		s.postShuns()
	} else {
		// Nobody is proved at fault, so the choice must move on from all of them.
		for _, member := range s.quorum.Attempt.Signers {
			s.quorum.Strikes[member]++
		}
	}
	if s.isCulprit(s.requester()) || s.quorum.Attempt.Number == maxAttempts {
		return e
	}
	return nil
}

func (s *signer) blame() *Error {
	if len(s.quorum.Culprits) == 0 {
		return nil
	}
	cause := errors.New(s.quorum.Blame)
	if slices.ContainsFunc(s.banned, s.isCulprit) {
		cause = banning{cause}
	}
	return &Error{Class: Misbehaved, Culprits: s.quorum.Culprits, Err: cause}
}

func (s *signer) isCulprit(member int) bool {
	return slices.Contains(s.quorum.Culprits, s.key.Roster.Seats[member].Name)
}

// isOut reports whether a member can no longer be chosen.
func (s *signer) isOut(member int) bool {
	return s.isShunned(member) || s.task.heardStop(sender{s.key.Roster.Seats[member].Identity, s.task.record.ID})
}

func (s *signer) isHopeless() bool {
	_, hopeless := s.pickSigners(slices.DeleteFunc(s.everyone(), s.isOut))
	return hopeless
}

// direct is the requester's side: it starts the next attempt when one is due.
func (s *signer) direct() (moved bool, err error) {
	if s.task.blame != nil && s.isHopeless() {
		return false, s.task.blame
	}
	if clash := s.firstClash(s.everyone()); clash != nil && s.isHopeless() {
		return false, failf(Refused, "no quorum is left: %w", clash)
	}
	current := s.quorum.Attempt
	if clash := s.firstClash(current.Signers); clash != nil && !s.quorum.Failed {
		s.quorum.Failed = true
		report(s.task.options.Trace.Setback, clash)
	}
	if len(s.heard.approvers) > s.heard.vetted {
		s.heard.vetted = len(s.heard.approvers)
		return true, s.readBans()
	}
	ready := slices.DeleteFunc(slices.Clone(s.heard.approvers), s.isOut)
	if possible, _ := s.pickSigners(ready); possible == nil || current.Number == maxAttempts {
		return false, nil
	}
	if s.running() && !s.quorum.Failed {
		stuck := s.stuckOn(ready)
		if len(stuck) == 0 {
			return false, nil
		}
		for _, member := range stuck {
			s.quorum.Strikes[member]++
		}
		report(s.task.options.Trace.Setback, fmt.Errorf("%s dropped out", listNames(namesAt(s.key.Roster.members(), stuck))))
	}
	rank := func(member int) int {
		if s.heard.detached[member] {
			return 2*s.quorum.Strikes[member] + 1
		}
		return 2 * s.quorum.Strikes[member]
	}
	slices.SortStableFunc(ready, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	next := attempt{Number: current.Number + 1}
	if next.Signers, _ = s.pickSigners(ready); next.Signers == nil {
		return false, nil
	}
	if s.quorum.Failed && slices.Equal(next.Signers, current.Signers) && time.Since(s.quorum.Started.time()) < attachedPatience<<min(current.Number, 6) {
		return false, nil // others may yet approve, and the attempts must last until then
	}
	s.task.post(s.task.channel, kindAttempt, nil, wire.Marshal(next))
	return true, s.begin(next)
}

// stuckOn lists the signers that the running attempt should be given up over.
func (s *signer) stuckOn(ready []int) (stuck []int) {
	signers := s.quorum.Attempt.Signers
	for party, member := range signers {
		if s.isOut(member) && s.run.Needs(party) {
			return []int{member}
		}
	}
	spares := slices.DeleteFunc(slices.Clone(ready), func(member int) bool { return slices.Contains(signers, member) })
	patience := detachedPatience
	if !s.task.options.Detach && slices.ContainsFunc(spares, func(member int) bool { return !s.heard.detached[member] }) {
		patience = attachedPatience << min(s.quorum.Attempt.Number-1, 6)
		if s.holding.cggmp != nil {
			patience *= time.Duration(len(signers) * len(signers)) // naming a cheater takes that much work
		}
	}
	if len(spares) == 0 || time.Since(s.quorum.Started.time()) < patience {
		return nil
	}
	for _, party := range s.run.Missing() {
		stuck = append(stuck, signers[party])
	}
	return stuck
}

func (s *signer) waitingForQuorum() Wait {
	var absent []string
	ready := 1
	for member, seat := range s.key.Roster.Seats {
		switch {
		case member == s.requester() || s.isShunned(member):
		case slices.Contains(s.heard.approvers, member) && !s.isOut(member), member == s.self:
			ready++
		default:
			absent = append(absent, seat.Name)
		}
	}
	switch needed := s.key.Roster.Offer.Threshold - ready; {
	case s.running() && !s.quorum.Failed:
		wait := waitFor(s.missing(), "take the next step")
		wait.Missing = slices.Compact(slices.Sorted(slices.Values(append(absent, wait.Missing...))))
		return wait
	case needed > 0 || s.self == s.requester() && len(s.heard.shuns) > 0 && len(absent) > 0:
		return Wait{For: fmt.Sprintf("%d more to approve, out of %s", max(needed, 1), listNames(absent)), Missing: absent}
	}
	return waitFor([]string{s.request.requester(s.key)}, "finish")
}
