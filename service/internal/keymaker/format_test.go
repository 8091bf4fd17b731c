package keymaker

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/peers"
	"github.com/tutti/tutti/service/internal/refusal"
)

func TestFormatsAreFrozen(t *testing.T) {
	stored := &tally{Made: map[string]int{"r": 7}, Open: map[string]entry{"k": {
		Terms:  terms{Name: "k", Scheme: "s", Curve: "c", Purpose: "p", Threshold: 2, Members: []roster.Peer{{Name: "a"}}},
		Caller: "b", Rule: "r", Like: "l", Attempt: attemptID{1}, GivenUp: true,
	}}}
	sent := &Frame{
		Poll:     [16]byte{1},
		Question: &question{Name: "k", Call: &signedCall{Authorization: "a", Body: []byte("b")}, Terms: [32]byte{2}, Start: true, Invite: "i"},
		Report:   &report{Stage: refused, Attempt: attemptID{3}, Key: [32]byte{4}, BackedUp: true, Problem: &problem{Code: "c", Rule: "r", Message: "m"}},
	}
	for frozen, want := range map[string]any{
		"a201a161720702a1616ba60186616b61736163617002818261615820000000000000000000000000000000000000000000000000000000000000000002616203617204616c055820010000000000000000000000000000000000000000000000000000000000000006f5":                                                                       stored,
		"83500100000000000000000000000000000085616b826161416258200200000000000000000000000000000000000000000000000000000000000000f5616985065820030000000000000000000000000000000000000000000000000000000000000058200400000000000000000000000000000000000000000000000000000000000000f58361636172616d": sent,
	} {
		data, _ := hex.DecodeString(frozen)
		got := reflect.New(reflect.TypeOf(want).Elem()).Interface()
		if err := wire.Unmarshal(data, got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%T is now %x: %v", want, wire.Marshal(want), err)
		}
	}
}

func TestBadRequests(t *testing.T) {
	for _, body := range []string{
		``, `null`, `{"name":"k"}`, `{"scheme":"dkls23"}`, `{"name":"../k","scheme":"dkls23"}`, `{"name":"k","scheme":"dkls23"} {}`,
		`{"name":"k","scheme":"dkls23","threshold":1}`, `{"name":"k","scheme":"dkls23","members":["eve"]}`,
		`{"name":"k","scheme":"dkls23","curve":"ed25519"}`, `{"name":"k","scheme":"dkls23","purpose":"solana"}`,
	} {
		if _, err := parseRequest([]byte(body)); err == nil || refusal.Explain(err).Code != api.CodeBadRequest {
			t.Errorf("%s: %v", body, err)
		}
	}
	if _, err := parseRequest(bytes.Repeat([]byte(" "), MaxBodySize+1)); refusal.Explain(err).Code != api.CodeTooLarge {
		t.Error(err)
	}
}

func FuzzRequest(f *testing.F) {
	f.Add([]byte(`{"name":" k ","scheme":"dkls23","curve":"p256"}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		got, err := parseRequest(body)
		if err != nil {
			return
		}
		body, _ = json.Marshal(api.KeyRequest{Name: got.Name, Scheme: got.Scheme, Curve: string(got.Curve), Purpose: string(got.Purpose)})
		if again, err := parseRequest(body); err != nil || again.digest() != got.digest() || got.Threshold != 0 || got.Members != nil {
			t.Fatalf("%+v becomes %+v: %v", got, again, err)
		}
	})
}

// FuzzFrame has Carol send anything to Bob, who hosts nothing and so must begin nothing.
func FuzzFrame(f *testing.F) {
	g := newGroup(f)
	m, call := g.open(bob, g.signers[bob].home), g.sign(named("c-1"), time.Hour)
	o, err := m.judge(call)
	g.Check(err)
	f.Add(wire.Marshal(Frame{Question: &question{Call: &call, Terms: o.terms.digest(), Start: true, Invite: "tutti1"}}))
	f.Add(wire.Marshal(Frame{Question: &question{Name: "hot"}}))
	f.Add(wire.Marshal(Frame{Report: &report{Stage: refused, Problem: &problem{Code: api.CodeDenied}}}))
	f.Add(wire.Marshal(Frame{Report: &report{Stage: made}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var frame Frame
		if wire.Unmarshal(data, &frame) != nil {
			return
		}
		if frame.Question != nil {
			own := m.answer(peers.Sender{ID: g.signers[carol].home.ID(), IsMember: true}, frame.Question)
			if err := wire.Unmarshal(wire.Marshal(own), new(report)); err != nil || len(m.jobs) > 0 {
				t.Fatal(m.jobs, err)
			}
		}
		p := progress{terms: o.terms, self: bob, hasBegun: true}
		for range 2 {
			_, _ = p.take([]*report{frame.Report, {Stage: absent}, frame.Report})
		}
		if outcome, _ := p.atDeadline(); outcome.IsMade {
			t.Fatal("the peers' word alone gives a key")
		}
	})
}
