package node

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/policy"
	"github.com/tutti/tutti/service/internal/refusal"
	"github.com/tutti/tutti/share/derive"
)

// SignTarget is the one route whose calls ask for a signature.
const SignTarget = "/v1/sign"

// The bounds on the calls that stay verified and decoded.
const (
	maxAdmitted     = 512
	maxAdmittedSize = 8 << 10
)

// A request is a call that this node has read for itself. It does not change once admitted.
type request struct {
	call ledger.Call
	auth.Credential
	// callerKey has verified the call.
	callerKey ed25519.PublicKey
	body      api.Request
	// id stands for the caller and its id. content also covers all that is asked for, but not the expiry.
	id, content [32]byte
	payload     work.Payload

	key      *Key
	prepared *work.Work
	facts    policy.Facts
}

func requestID(caller, id string) [32]byte {
	return transcript.Sum("tutti/service/id", []byte(caller), []byte(id))
}

func signed(call ledger.Call) *auth.Call {
	return &auth.Call{Method: http.MethodPost, Target: SignTarget, Authorization: call.Authorization, Body: call.Body}
}

// parse believes the call's header.
func parse(call ledger.Call) (r *request, err error) {
	r = &request{call: call}
	if r.Credential, _, err = signed(call).Claim(); err != nil {
		return nil, err
	}
	if len(call.Body) > api.MaxBodySize {
		return nil, refusal.New(api.CodeTooLarge, "a request may have at most %d MiB", api.MaxBodySize>>20)
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(call.Body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&r.body); err == nil {
		if _, end := decoder.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("more follows the object")
		}
	}
	if err == nil {
		err = r.readPayload()
	}
	if err != nil {
		return nil, refusal.New(api.CodeBadRequest, "the request: %.300s", err.Error())
	}
	b, p := r.body, r.payload
	r.id = requestID(r.Caller, b.ID)
	r.content = transcript.Sum("tutti/service/content", r.id[:], wire.Marshal([]any{b.Key, b.Chain, p.Path, p.Prehashed, p.Params}), p.Data)
	return r, nil
}

func (r *request) readPayload() (err error) {
	b, p := r.body, &r.payload
	if len(b.ID) == 0 || len(b.ID) > 128 || strings.ContainsFunc(b.ID, func(c rune) bool { return c < ' ' || c > '~' }) {
		return errors.New("id must be 1 to 128 printable ASCII characters")
	}
	if len(b.Key) == 0 || len(b.Key) > 256 {
		return errors.New("key must be a key's name")
	}
	if b.Path != "" {
		if p.Path, err = derive.ParsePath(b.Path); err != nil {
			return fmt.Errorf("path: %w", err)
		}
	}
	p.Params = b.Params
	switch text, binary, digest := b.Payload != "", b.PayloadBase64 != nil, b.Digest != ""; {
	case text && !binary && !digest:
		p.Data = []byte(b.Payload)
	case binary && !text && !digest:
		p.Data = b.PayloadBase64
	case digest && !text && !binary:
		if p.Data, err = hex.DecodeString(strings.TrimPrefix(b.Digest, "0x")); err != nil {
			return fmt.Errorf("digest: %w", err)
		}
		p.Prehashed = true
	default:
		return errors.New("give exactly one of payload, payload_base64 and digest")
	}
	return nil
}

// admit verifies the caller, and decodes the payload for its key. It does not look at the time.
func (n *Node) admit(call ledger.Call) (*request, error) {
	rules := n.Rules()
	if r, known := n.admitted.Get(call.Authorization); known && bytes.Equal(r.call.Body, call.Body) && !r.isRevoked(rules) {
		if key, err := n.Key(r.body.Key); err == nil && key == r.key {
			return r, nil
		}
	}
	if _, err := signed(call).Verify(rules.Callers); err != nil {
		return nil, err
	}
	r, err := parse(call)
	if err != nil {
		return nil, err
	}
	r.callerKey = rules.Callers[r.Caller]
	if err = n.decode(r); err == nil && len(call.Body) <= maxAdmittedSize {
		n.admitted.Add(call.Authorization, r)
	} else if err != nil && !rules.Policy.Covers(r.Caller, r.body.Key) {
		// A caller learns nothing of keys that are not its own.
		_, denial := rules.Policy.Judge(policy.Facts{Caller: r.Caller, Key: r.body.Key})
		err = denied(ledger.Denial{Rule: denial.Rule, Reason: denial.Reason})
	}
	return r, err
}

func (r *request) isRevoked(rules *Rules) bool { return !r.callerKey.Equal(rules.Callers[r.Caller]) }

// recall reads a call that was verified before it was stored.
func (n *Node) recall(call ledger.Call) (*request, error) {
	r, err := parse(call)
	if err != nil {
		return nil, err
	}
	return r, n.decode(r)
}

func (n *Node) decode(r *request) (err error) {
	if r.key, err = n.Key(r.body.Key); err == nil {
		r.payload.Kind = r.key.Purpose
		r.prepared, err = r.key.Prepare(r.payload, claimedWallet(r.payload))
	}
	if err != nil {
		if explain(err).Code == api.CodeFault {
			n.config.Log.Error("opening a key", "key", r.body.Key, "error", err)
		}
		return explain(err)
	}
	r.facts = policy.Facts{Caller: r.Caller, Key: r.key.Name, Effects: []payload.Effect{{Action: payload.Message}}}
	for _, job := range r.prepared.Jobs {
		r.facts.Paths = append(r.facts.Paths, strings.TrimPrefix(job.Path.String(), "m/"))
	}
	if r.payload.Prehashed {
		r.facts.Effects[0].Action = policy.Digest
	}
	if s := r.prepared.Summary(); s != nil {
		s.Chain = cmp.Or(s.Chain, string(r.key.Purpose)) // without one, every rule would apply
		r.facts.SetPayload(s)
	}
	if r.body.Chain != r.facts.Chain {
		return refusal.New(api.CodeBadRequest, "the request names the chain %.64q, but its payload is for %q", r.body.Chain, r.facts.Chain)
	}
	return nil
}

// claimedWallet takes the caller's word, since the rules refuse every descriptor that their own setting does not list.
func claimedWallet(p work.Payload) []string {
	if text, given := p.Params[bitcoin.ParamDescriptor]; given {
		if d, err := descriptor.Parse(text); err == nil { // decoding reports the error
			return []string{d.ID()}
		}
	}
	return nil
}

// explain keeps local paths from callers.
func explain(err error) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	failure, ok := errors.AsType[*fault.Error](err)
	switch {
	case errors.Is(err, auth.ErrMalformed) || errors.Is(err, auth.ErrUnknownCaller):
		return refusal.New(api.CodeUnauthenticated, "%v", err)
	case errors.Is(err, auth.ErrExpired):
		return refusal.New(api.CodeExpired, "%v", err)
	case errors.Is(err, auth.ErrTooFarAhead):
		return refusal.New(api.CodeBadRequest, "%v", err)
	case errors.Is(err, home.ErrNoKey):
		return refusal.New(api.CodeNotFound, "this signer has no such key")
	case ok && (failure.Class == fault.BadInput || failure.Class == fault.Refused):
		return refusal.New(api.CodeBadRequest, "%.500s", err.Error())
	}
	return refusal.New(api.CodeFault, "this signer has a fault; its log says which")
}

func denied(d ledger.Denial) *api.Error {
	e := refusal.New(api.CodeDenied, "denied by the rule %q: %s", d.Rule, d.Reason)
	e.Rule, e.Signer = d.Rule, d.Signer
	return e
}

// entry begins a line of the audit log.
func (r *request) entry(event string) audit.Entry {
	const maxEffects = 64
	e := audit.Entry{
		Time: time.Now(), Event: event, Caller: r.Caller, ID: r.body.ID, Key: r.facts.Key,
		Content: hex.EncodeToString(r.content[:]), Chain: r.facts.Chain,
	}
	for _, effect := range r.facts.Effects[:min(len(r.facts.Effects), maxEffects)] {
		parts := []string{string(effect.Action), "", effect.Asset, effect.To}
		if effect.Amount != nil {
			parts[1] = effect.Amount.String()
		}
		e.Effects = append(e.Effects, fmt.Sprintf("%.300s", strings.Join(strings.Fields(strings.Join(parts, " ")), " ")))
	}
	return e
}

// answer describes signatures, if they are valid for the request.
func (r *request) answer(signatures []byte) (api.Answer, error) {
	signed, err := r.prepared.Finish(signatures)
	if err != nil {
		return api.Answer{}, err
	}
	a := api.Answer{ID: r.body.ID, State: api.StateSigned, Final: true}
	for i, s := range signed.Signatures {
		j := signed.Jobs[i]
		one := api.Signature{PublicKey: hex.EncodeToString(j.PublicKey), Signature: hex.EncodeToString(s.Bytes)}
		if signed.Scheme.IsECDSA() {
			one.Digest, one.RecoveryID = hex.EncodeToString(j.Digest[:]), &s.RecoveryID
		}
		a.Signatures = append(a.Signatures, one)
	}
	if signed.Output != nil {
		a.Output, a.Fields = signed.Output.Text, signed.Output.Fields
	}
	return a, nil
}

func (r *request) fits(signatures []byte) bool {
	_, err := r.answer(signatures)
	return err == nil
}

// Refusal is the answer for an error.
func Refusal(id string, err error) api.Answer {
	a := api.Answer{ID: id, State: api.StateFailed, Error: explain(err)}
	if a.Error.Code == api.CodeDenied {
		a.State = api.StateDenied
	}
	return a
}
