package member

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/scheme/dkls"
)

// kindShun is the letter that lists those with whom its sender will not sign.
// A cheat in a direct message shows only to its victim, and the requester cannot
// tell who is right, so it keeps the two apart.
const kindShun = "shun"

// maxSearchSteps bounds the search for signers who get along.
const maxSearchSteps = 100_000

func (s *signer) hearShun(from int, body []byte) {
	var shunned []int
	if wire.Unmarshal(body, &shunned) != nil {
		return
	}
	for _, member := range shunned {
		if member >= 0 && member < len(s.key.Roster.Seats) && member != from {
			s.heard.shuns[[2]int{from, member}] = true
		}
	}
}

func (s *signer) isShunned(member int) bool {
	return slices.Contains(s.banned, member) || s.isCulprit(member)
}

// postShuns tells the requester whom not to put this member with.
func (s *signer) postShuns() {
	shunned := slices.DeleteFunc(s.everyone(), func(member int) bool { return !s.isShunned(member) })
	if len(shunned) > 0 && s.self != s.requester() {
		s.task.post(s.task.channel, kindShun, nil, wire.Marshal(shunned))
	}
}

// readBans catches up with what other tasks and processes have banned or cleared.
func (s *signer) readBans() error {
	banned, err := s.task.member.link(s.key, s.holding)
	if err != nil {
		return err
	}
	news := s.task.activity != nil && !slices.Equal(banned, s.banned)
	if s.banned = banned; news && s.choosesQuorum() {
		s.postShuns()
	}
	return nil
}

// recordBans stores the bans that err calls for, before anyone hears of it.
func (s *signer) recordBans(err error) error {
	cause, bans := errors.AsType[banning](err)
	if !bans {
		return nil
	}
	for member, seat := range s.key.Roster.Seats {
		if slices.Contains(classify(err).Culprits, seat.Name) {
			s.banned = append(s.banned, member)
			if errors.Is(cause, dkls.ErrBanned) {
				continue // the run that met the cheat stores the ban, with its true cause
			}
			if storeErr := s.task.member.ban(s.key, member, cause); storeErr != nil {
				return &Error{Class: Local, Culprits: []string{seat.Name}, Err: fmt.Errorf("%w; the ban could not be stored: %w", err, storeErr)}
			}
		}
	}
	return nil
}

func (s *signer) clashes(a, b int) bool {
	return s.heard.shuns[[2]int{a, b}] || s.heard.shuns[[2]int{b, a}]
}

// firstClash says why these members cannot sign together, or is nil.
func (s *signer) firstClash(members []int) error {
	for _, a := range members {
		for _, b := range members {
			if s.heard.shuns[[2]int{a, b}] {
				return fmt.Errorf("%s refuses to sign with %s", s.key.Roster.Seats[a].Name, s.key.Roster.Seats[b].Name)
			}
		}
	}
	return nil
}

// pickSigners returns the requester and the earliest candidates who make a
// quorum without a clash. If there are none, it reports whether that is certain.
func (s *signer) pickSigners(candidates []int) (signers []int, hopeless bool) {
	steps := 0
	var search func(chosen, rest []int) []int
	search = func(chosen, rest []int) []int {
		last := chosen[len(chosen)-1]
		rest = slices.DeleteFunc(slices.Clone(rest), func(member int) bool { return member == last || s.clashes(last, member) })
		needed := s.key.Roster.Offer.Threshold - len(chosen)
		if needed == 0 {
			return chosen
		}
		for ; len(rest) >= needed && steps < maxSearchSteps; rest = rest[1:] {
			steps++
			if found := search(append(chosen, rest[0]), rest[1:]); found != nil {
				return found
			}
		}
		return nil
	}
	signers = search([]int{s.requester()}, candidates)
	slices.Sort(signers)
	return signers, signers == nil && steps < maxSearchSteps
}
