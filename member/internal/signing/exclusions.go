package signing

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
)

// kindExclusions is the letter that lists those with whom its sender will not sign.
// A cheat in a direct message shows only to its victim, and the requester cannot
// tell who is right, so it keeps the two apart.
const kindExclusions = "shun"

func (s *signer) hearExclusions(from int, body []byte) {
	var excluded []int
	if wire.Unmarshal(body, &excluded) != nil {
		return
	}
	for _, member := range excluded {
		if member >= 0 && member < len(s.Members) && member != from {
			s.heard.exclusions[[2]int{from, member}] = true
		}
	}
}

func (s *signer) isExcluded(member int) bool {
	return slices.Contains(s.banned, member) || s.isCulprit(member)
}

// postExclusions tells the requester whom not to put this member with.
func (s *signer) postExclusions() {
	excluded := slices.DeleteFunc(s.Everyone(), func(member int) bool { return !s.isExcluded(member) })
	if len(excluded) > 0 && s.Place != s.requester() {
		s.task.Post(s.task.Channel, kindExclusions, nil, wire.Marshal(excluded))
	}
}

// readBans catches up with what other tasks and processes have banned or cleared.
func (s *signer) readBans() error {
	banned, err := s.Banned()
	if err != nil {
		return err
	}
	news := s.task.Activity != nil && !slices.Equal(banned, s.banned)
	if s.banned = banned; news && s.choosesQuorum() {
		s.postExclusions()
	}
	return nil
}

// noteBans does not wait for the vault, since the run that met the cheat may not have stored it yet.
func (s *signer) noteBans(names []string) {
	for member, peer := range s.Members {
		if slices.Contains(names, peer.Name) {
			s.banned = append(s.banned, member)
		}
	}
}

func (s *signer) clashes(a, b int) bool {
	return s.heard.exclusions[[2]int{a, b}] || s.heard.exclusions[[2]int{b, a}]
}

// firstClash says why these members cannot sign together, or is nil.
func (s *signer) firstClash(members []int) error {
	for _, a := range members {
		for _, b := range members {
			if s.heard.exclusions[[2]int{a, b}] {
				return fmt.Errorf("%s refuses to sign with %s", s.Members[a].Name, s.Members[b].Name)
			}
		}
	}
	return nil
}

func (s *signer) pickSigners(candidates []int) (signers []int, hopeless bool) {
	return s.Choose(candidates, home.Preference{Strikes: s.quorum.Strikes, Slow: s.heard.detached, Clash: s.clashes})
}
