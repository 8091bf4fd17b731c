package threshold

import (
	"encoding/hex"
	"errors"
	"io"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/sim/adversary"
)

// Traffic is everything that one run sent, and how it ended for each party.
type Traffic struct {
	Steps   []Step
	Bytes   int
	Endings []Ending
}

// A Step is one letter from each party that got so far.
type Step struct {
	// Round is the protocol's, or 0 for the ceremony's own hello and echo.
	Round   int
	Bytes   int
	Letters []Letter
}

// A Letter is a signed envelope, with the protocol's messages in it as hex.
type Letter struct {
	From, Bytes int
	Broadcast   string
	// Direct is by recipient's place, before encryption.
	Direct  []string
	Altered bool
}

// An Ending is a party's own conclusion. All numbers are holders'.
type Ending struct {
	Holder           int
	Done             bool
	Error            string
	Accuses, Awaited []int
}

// A cheat alters one party's messages, and reports whether it did in this round.
type cheat func(holder, round int, out *ceremony.Outbox) bool

func honest(int, int, *ceremony.Outbox) bool { return false }

func cheatIn(round, cheater int, alter func(*ceremony.Outbox)) cheat {
	return func(holder, current int, out *ceremony.Outbox) bool {
		if holder != cheater || current != round {
			return false
		}
		alter(out)
		return true
	}
}

// exchange runs protocols through package ceremony. Party i is holders[i].
func exchange[P ceremony.Protocol](rand io.Reader, holders []int, protocols []P, alter cheat) (traffic Traffic, err error) {
	network := adversary.NewNetwork(0, make([]ceremony.Protocol, len(protocols))...)
	// In lockstep a party has one letter under way at a time.
	network.Lockstep = true
	rounds, letters := make([]int, len(holders)), make([]Letter, len(holders))
	for i, party := range network.Parties {
		party.Config.Rand = rand
		party.Protocol = adversary.Cheater{Protocol: protocols[i], Alter: func(round int, out *ceremony.Outbox) {
			letter := Letter{Altered: alter(holders[i], round, out)}
			letter.Broadcast = hex.EncodeToString(out.Broadcast)
			for _, message := range out.Direct {
				letter.Direct = append(letter.Direct, hex.EncodeToString(message))
			}
			rounds[i], letters[i] = round, letter
		}}
	}
	network.Route = func(hop adversary.Hop) [][]byte {
		if from := hop.From; hop.To == from {
			letters[from].From, letters[from].Bytes = holders[from], len(hop.Envelope)
			traffic.add(hop.Step, rounds[from], letters[from])
			rounds[from], letters[from] = 0, Letter{}
		}
		return [][]byte{hop.Envelope}
	}
	if err := network.Run(); err != nil {
		return traffic, err
	}
	for i, party := range network.Parties {
		if party.Run == nil {
			return traffic, party.Err
		}
		traffic.Endings = append(traffic.Endings, endingOf(party, holders[i], holders))
	}
	return traffic, nil
}

// add keeps a step's letters in the order of their senders.
func (t *Traffic) add(index, round int, letter Letter) {
	if index == len(t.Steps) {
		t.Steps = append(t.Steps, Step{Round: round})
	}
	step := &t.Steps[index]
	step.Letters = append(step.Letters, letter)
	slices.SortFunc(step.Letters, func(a, b Letter) int { return a.From - b.From })
	step.Bytes += letter.Bytes
	t.Bytes += letter.Bytes
}

func (t *Traffic) completed() bool {
	return !slices.ContainsFunc(t.Endings, func(ending Ending) bool { return !ending.Done })
}

func endingOf(party *adversary.Party, holder int, holders []int) Ending {
	ending := Ending{Holder: holder, Done: party.Run.Done()}
	if failure, ok := errors.AsType[*ceremony.Error](party.Err); ok {
		ending.Error, ending.Accuses = failure.Err.Error(), pick(holders, failure.Culprits)
	} else if !ending.Done {
		ending.Awaited = pick(holders, party.Run.Missing())
	}
	return ending
}

func pick[T any](all []T, places []int) (picked []T) {
	for _, place := range places {
		picked = append(picked, all[place])
	}
	return picked
}
