package keymaker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/policy"
	"github.com/tutti/tutti/service/internal/refusal"
)

const (
	// Target is the route whose calls ask for a key.
	Target = "/v1/keys"
	// MaxBodySize bounds such a call.
	MaxBodySize = 4 << 10

	// ruleFreeze stands for a rule's name, as in the denial of a signature.
	ruleFreeze = "freeze"
)

// ErrTooLarge refuses a body above [MaxBodySize].
var ErrTooLarge = refusal.New(api.CodeTooLarge, "a request for a key may have at most %d KiB", MaxBodySize>>10)

// A signedCall is a request for a key, as its caller sent it.
type signedCall struct {
	_             struct{} `cbor:",toarray"`
	Authorization string
	Body          []byte
}

// terms are all that the members of a new key must agree on.
type terms struct {
	_         struct{} `cbor:",toarray"`
	Name      string
	Scheme    string
	Curve     curve.Name
	Purpose   payload.Purpose
	Threshold int
	Members   []roster.Peer
}

// hostPlace is that of the member who invites the others.
const hostPlace = 0

func termsOf(k *home.Key) terms {
	o := k.Roster.Offer
	return terms{Name: k.Name, Scheme: o.Scheme, Curve: o.Curve, Purpose: o.Purpose, Threshold: o.Threshold, Members: k.Roster.Members()}
}

func (t terms) digest() [32]byte { return transcript.Sum("tutti/service/key-terms", wire.Marshal(t)) }

// place is -1 for an outsider.
func (t terms) place(id ceremony.ID) int {
	return slices.IndexFunc(t.Members, func(p roster.Peer) bool { return p.Identity == id })
}

func (t terms) names() (names []string) {
	for _, p := range t.Members {
		names = append(names, p.Name)
	}
	return names
}

func (t terms) String() string {
	return fmt.Sprintf("%s on %s, purpose %s, %d of %d", t.Scheme, t.Curve, t.Purpose, t.Threshold, len(t.Members))
}

// spec is for the member at a place.
func (t terms) spec(place int) member.KeySpec {
	spec := member.KeySpec{
		Name: t.Name, Scheme: t.Scheme, Curve: t.Curve, Purpose: t.Purpose, Members: len(t.Members), Threshold: t.Threshold, As: t.Members[place].Name,
	}
	for _, p := range t.Members {
		spec.Expect = append(spec.Expect, member.Peer{Name: p.Name, Identity: p.Identity})
	}
	return spec
}

// parseRequest leaves out the members and the threshold.
func parseRequest(body []byte) (terms, error) {
	if len(body) > MaxBodySize {
		return terms{}, ErrTooLarge
	}
	t, err := decodeRequest(body)
	if err != nil {
		return terms{}, refusal.New(api.CodeBadRequest, "the request: %.300s", err.Error())
	}
	return t, nil
}

func decodeRequest(body []byte) (terms, error) {
	var r api.KeyRequest
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return terms{}, err
	}
	if _, end := decoder.Token(); !errors.Is(end, io.EOF) {
		return terms{}, errors.New("more follows the object")
	}
	t := terms{Name: roster.CleanName(r.Name), Purpose: cmp.Or(payload.Purpose(r.Purpose), work.Message)}
	s, err := schemes.Find(r.Scheme, curve.Name(r.Curve))
	if err = cmp.Or(roster.CheckName("key's name", t.Name), err); err != nil {
		return terms{}, err
	}
	t.Scheme, t.Curve = s.Name, s.Curve
	return t, work.CheckPurpose(s, t.Purpose)
}

// An order is a call that this signer has verified, with the terms that its own rule gives it.
type order struct {
	call signedCall
	auth.Credential
	terms terms
	rule  Rule
	like  *home.Signer
}

// checkBans keeps a member who has cheated from getting a share of more keys.
func (o *order) checkBans() error {
	banned, err := o.like.Banned()
	if len(banned) > 0 {
		return deny(o.rule.Name, "this signer has banned %s, a member of %q", o.like.Members[banned[0]].Name, o.rule.Like)
	}
	return err
}

// judge looks neither at the time nor at what has been made. The order is nil unless the caller is known.
func (m *Maker) judge(call signedCall) (o *order, err error) {
	rules := m.rules.Load()
	o = &order{call: call}
	signed := auth.Call{Method: http.MethodPost, Target: Target, Authorization: call.Authorization, Body: call.Body}
	if o.Credential, err = signed.Verify(rules.Callers); err != nil {
		return nil, err
	}
	if o.terms, err = parseRequest(call.Body); err != nil {
		return o, err
	}
	if o.rule, err = chooseRule(rules.Create, o.Caller, o.terms); err != nil {
		return o, err
	}
	like, err := m.config.Key(o.rule.Like)
	if err != nil {
		if refusal.Explain(err).Code != api.CodeFault {
			err = deny(o.rule.Name, "this signer has no share of %q, whose members the key would get", o.rule.Like)
		}
		return o, err
	}
	o.like, o.terms.Threshold, o.terms.Members = like, like.Threshold, like.Members
	if err := o.terms.spec(like.Place).Check(); err != nil {
		return o, refusal.New(api.CodeBadRequest, "%v", err)
	}
	return o, nil
}

// chooseRule denies in the name of the rule that comes closest.
func chooseRule(rules []Rule, caller string, t terms) (Rule, error) {
	var closest error
	for _, rule := range rules {
		switch {
		case !rule.names().Covers(caller, t.Name):
		case !slices.Contains(rule.Schemes, t.Scheme):
			closest = cmp.Or(closest, deny(rule.Name, "it makes no key with the scheme %s", t.Scheme))
		case !slices.Contains(rule.Purposes, t.Purpose):
			closest = cmp.Or(closest, deny(rule.Name, "it makes no key with the purpose %s", t.Purpose))
		default:
			return rule, nil
		}
	}
	return Rule{}, cmp.Or(closest, deny(policy.DefaultRule, "no [[create]] lets %s make a key named %q", caller, t.Name))
}

func deny(rule, format string, args ...any) error {
	return (&refusal.Denial{Rule: rule, Reason: fmt.Sprintf(format, args...)}).Err()
}

// checkFreeze covers the key that gives the members too: whoever has frozen it doubts them, or the callers.
func (m *Maker) checkFreeze(name, like string) error {
	if m.config.Frozen(name) || m.config.Frozen(like) {
		return deny(ruleFreeze, "this signer is frozen, and makes no key")
	}
	return nil
}

// refuse explains an error to a caller or a peer, and keeps a record of it. The order may be nil.
func (m *Maker) refuse(o *order, err error) *api.Error {
	e := refusal.Explain(err)
	if o == nil || e.Code != api.CodeDenied && e.Code != api.CodeFault {
		return e
	}
	// A peer could replay more old calls than are remembered, without end.
	if e.Code == api.CodeDenied && o.CheckTime(time.Now()) != nil {
		return e
	}
	if isKnown, _ := m.denials.ContainsOrAdd(o.Nonce, true); isKnown {
		return e
	}
	if e.Code == api.CodeDenied {
		err = m.config.Record(audit.Entry{Time: time.Now(), Event: "key-denied", Caller: o.Caller, Key: o.terms.Name, Rule: e.Rule, Detail: e.Message})
	}
	if err != nil {
		m.config.Log.Error("answering a call for a key", "key", o.terms.Name, "error", err)
	}
	return e
}
