package adversary_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/adversary"
)

// gossip has every party announce eight bytes; all must end with the same list.
type gossip struct {
	echo   ceremony.Echo
	onBad  func(party int) error
	result []byte
}

func (g *gossip) Plan() ceremony.Plan {
	return ceremony.Plan{Name: "gossip", Parties: 3, Rounds: []ceremony.Round{{MaxBroadcast: 8, Echo: g.echo}}}
}

func (g *gossip) Round(s ceremony.Session, _ int, _ []ceremony.Message) (ceremony.Outbox, error) {
	value := make([]byte, 8)
	_, err := io.ReadFull(s.Rand, value)
	return ceremony.Outbox{Broadcast: value}, err
}

func (g *gossip) Finish(_ ceremony.Session, in []ceremony.Message) error {
	for party, message := range in {
		if len(message.Broadcast) != 8 {
			return g.onBad(party)
		}
		g.result = append(g.result, message.Broadcast...)
	}
	return nil
}

func (g *gossip) Discard() {}

func TestSuiteFindsFlaws(t *testing.T) {
	sweep.Slow(t)
	blame := func(party int) error { return ceremony.Blame(ceremony.ErrMalformed, party) }
	for want, protocol := range map[string]gossip{
		"":                       {onBad: blame},
		"a wrong result":         {onBad: blame, echo: ceremony.EchoNone},
		"blames an honest party": {onBad: func(party int) error { return blame((party + 1) % 3) }},
		"panic":                  {onBad: func(int) error { panic("index out of range") }},
	} {
		t.Run(cmp.Or(want, "no flaw"), func(t *testing.T) {
			if want != "" {
				t.Setenv("TUTTI_LONG", "1") // a sample need not meet a given flaw
			}
			err := adversary.Check(adversary.Subject{
				Parties: 3,
				New:     func(int) ceremony.Protocol { return new(protocol) },
				Verify: func(finished []ceremony.Protocol) error {
					if !bytes.Equal(finished[0].(*gossip).result, finished[len(finished)-1].(*gossip).result) {
						return errors.New("the lists differ")
					}
					return nil
				},
			})
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got %v", want, err)
			}
		})
	}
}
