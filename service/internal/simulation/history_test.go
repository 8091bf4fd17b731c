package simulation

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/policy"
)

const (
	caller = "backend"
	unit   = 100_000
)

var callerKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func amount(units int) *policy.Amount {
	a := new(policy.Amount)
	a.SetInt64(int64(units) * unit)
	return a
}

// rulesWith allows transfers of up to largest, and limit in all within a day.
func rulesWith(name string, largest, limit int) *clerk.Rules {
	return &clerk.Rules{
		Callers: map[string]ed25519.PublicKey{caller: callerKey.Public().(ed25519.PublicKey)},
		Policy: policy.Policy{{
			Name: name, Callers: []string{caller}, Keys: []string{"*"}, Chains: []string{"solana"}, To: []string{"*"}, MaxFee: amount(1),
			Assets: []policy.Asset{{Name: policy.Coin, Max: amount(largest), Limits: []policy.Limit{{Amount: amount(limit), Per: policy.Window{Duration: 24 * time.Hour}}}}},
		}},
	}
}

// A transfer costs so many units, with its fee.
type transfer struct {
	ID, Units int
	Key       string
}

func (t transfer) message() []byte {
	message := slices.Concat([]byte{1, 0, 1, 3}, epochs()[t.Key][0][alice].PublicKey, bytes.Repeat([]byte{7}, 32), make([]byte, 32),
		bytes.Repeat([]byte{byte(t.ID)}, 32), []byte{1, 2, 2, 0, 1, 12, 2, 0, 0, 0})
	return binary.LittleEndian.AppendUint64(message, uint64(t.Units*unit-5000))
}

func transferOf(d *call.Decoded) transfer {
	message := d.Work.Payload.Data
	return transfer{ID: int(message[100]), Units: int(binary.LittleEndian.Uint64(message[len(message)-8:])+5000) / unit, Key: d.Key.Name}
}

func (w *world) callFor(t transfer) call.Call {
	c := auth.Call{Method: http.MethodPost, Target: call.Target, Body: sure(json.Marshal(api.Request{ID: fmt.Sprint(t.ID), Key: t.Key, Chain: "solana", PayloadBase64: t.message()}))}
	sure(0, c.Sign(caller, callerKey, beginning.Add(w.now+6*24*time.Hour))) // which a clock that is days ahead still takes
	return call.Call{Authorization: c.Authorization, Body: c.Body}
}

// A history has every final answer, and every signature that has come to exist, whether or not anyone got it.
type history struct {
	operations []porcupine.Operation
	made       map[[32]byte]int
	// isUnchecked leaves out what a signer who is corrupt says.
	isUnchecked [people]bool
}

// An outcome is "made", "denied" or a signature.
type outcome = string

func (w *world) note(t transfer, since time.Duration, o outcome) {
	w.trace("%+v is %.8s", t, o)
	w.operations = append(w.operations, porcupine.Operation{Input: t, Call: int64(since), Output: o, Return: int64(w.now)})
}

func (w *world) make(d *call.Decoded) []byte {
	w.note(transferOf(d), w.now, "made")
	w.made[d.Content]++
	return signature(d, w.made[d.Content])
}

// ask sends a call to a signer, as its node would. done hears the answer, or an empty one if the signer is or goes down.
func (s *signer) ask(t transfer, done func(api.Answer)) {
	since, isDone := s.now, false
	finish := func(a api.Answer) {
		if isDone {
			return
		}
		isDone = true
		s.trace("%s answers %+v: %s final=%v %v", names[s.self], t, a.State, a.Final, a.Error)
		switch {
		case !a.Final || s.isUnchecked[s.self]:
		case a.State == api.StateDenied:
			s.note(t, since, "denied")
		case ed25519.Verify(epochs()[t.Key][0][alice].PublicKey, t.message(), sure(hex.DecodeString(a.Signatures[0].Signature))):
			s.note(t, since, a.Signatures[0].Signature)
		default:
			s.fail("the signature of %+v is invalid", t)
		}
		s.after(0, func() { done(a) })
	}
	key, err := s.Key(t.Key)
	r := sure(call.Parse(s.callFor(t)))
	if r.CallerKey = s.rules.Callers[caller]; s.clerk == nil || err != nil || r.CheckTime(s.wall()) != nil {
		finish(api.Answer{})
		return
	}
	running := s.clerk
	s.after(6*time.Second, func() {
		if !isDone && s.clerk == running {
			s.fail("%s has kept the caller of %+v waiting past its deadline", names[s.self], t)
		}
		finish(api.Answer{})
	})
	s.turn(func() { running.Submit(sure(r.Decode(key)), finish) })
}

type entry struct {
	transfer
	isMade bool
	answer outcome
}

// oneSigner is what the group must look like: a single machine that never fails.
func oneSigner(limit int) porcupine.Model {
	type state = map[int]entry
	return porcupine.Model{
		Init:  func() any { return state{} },
		Equal: func(a, b any) bool { return maps.Equal(a.(state), b.(state)) },
		Step: func(before, input, output any) (bool, any) {
			t, o, after := input.(transfer), output.(outcome), maps.Clone(before.(state))
			e, isKnown := after[t.ID]
			switch {
			case isKnown && e.transfer != t:
				return false, nil
			case o == "made" && e.answer != "denied":
				e.isMade = true
			case o != "made" && (e.answer == "" || e.answer == o) && e.isMade == (o != "denied"):
				e.answer = o
			default:
				return false, nil
			}
			e.transfer = t
			after[t.ID] = e
			return spent(slices.Collect(maps.Values(after))) <= limit, after
		},
	}
}

func spent(entries []entry) (units int) {
	for _, e := range entries {
		if e.isMade {
			units += e.Units
		}
	}
	return units
}

// signed adds up the transfers of which a signature exists.
func (w *world) signed() (units int) {
	seen := map[transfer]bool{}
	for _, op := range w.operations {
		if t := op.Input.(transfer); op.Output == "made" && !seen[t] {
			seen[t], units = true, units+t.Units
		}
	}
	return units
}

func (w *world) checkHistory(limit int) {
	if result := porcupine.CheckOperationsTimeout(oneSigner(limit), w.operations, 5*time.Second); result != porcupine.Ok {
		w.fail("the history is %s, with %d signed under a limit of %d", result, w.signed(), limit)
	}
}
