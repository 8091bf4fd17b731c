package node

import (
	"strconv"
	"testing"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/signature/ecdsa"
)

// copies is a payload that asks for that many signatures.
type copies int

func (c copies) Describe() payload.Summary {
	if c == 1 {
		return payload.Summary{Title: "a copy of which a policy learns nothing"}
	}
	return payload.Summary{Chain: "paper", Effects: []payload.Effect{{Action: payload.Message}}}
}

func (c copies) Jobs() (jobs []payload.Job) {
	for i := range c {
		jobs = append(jobs, payload.Job{Message: []byte(strconv.Itoa(int(i))), Hash: ecdsa.SHA256})
	}
	return jobs
}

func (copies) Finish([]payload.Signature) (payload.Output, error) {
	return payload.Output{Text: "done"}, nil
}

func init() {
	payload.Register(payload.Kind{
		Purpose: "copies", Algorithms: []payload.Algorithm{payload.ECDSA},
		Decode: func(r payload.Request, _ *payload.Key) (payload.Payload, error) {
			count, err := strconv.Atoi(string(r.Data))
			return copies(count), err
		},
	})
}

func TestARegisteredKindIsSignedWithinTheRulesAndLimits(t *testing.T) {
	spec := member.KeySpec{Name: "copies", Scheme: "dkls23", Purpose: "copies", Members: 2}
	withCluster(t, spec, func(c *cluster) {
		c.startAll()
		if a := c.ask(alice, api.Request{ID: "few", Key: spec.Name, Chain: "paper", Payload: "2"}); len(a.Signatures) != 2 || a.Output != "done" {
			c.Errorf("%+v: %v", a, a.Error)
		}
		c.wantError(c.ask(alice, api.Request{ID: "mute", Key: spec.Name, Chain: "copies", Payload: "1"}), api.CodeDenied, "call")
		c.wantError(c.ask(alice, api.Request{ID: "many", Key: spec.Name, Chain: "paper", Payload: "2000"}), api.CodeBadRequest, "split the payload")
	})
}
