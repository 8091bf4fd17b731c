package httpapi

import (
	"crypto/ed25519"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/refusal"
)

// A Rate is how many calls a caller may make.
type Rate struct {
	PerSecond float64
	Burst     int
}

// SetRates replaces the callers. One who stays keeps what it has used.
func (h *Handler) SetRates(rates map[string]Rate) {
	callers := map[string]*allowance{}
	for name, r := range rates {
		a := (*h.callers.Load())[name]
		if a == nil {
			a = newAllowance(r, func() map[string]ed25519.PublicKey { return h.node.Rules().Callers })
		}
		a.limiter.SetLimit(rate.Limit(r.PerSecond))
		a.limiter.SetBurst(r.Burst)
		callers[name] = a
	}
	h.callers.Store(&callers)
}

// An allowance counts only the calls that its caller has really signed. The node
// verifies each request anyway, so while there is plenty, a call goes through on
// loan and is counted afterwards. Only when it runs short are calls verified here.
type allowance struct {
	limiter *rate.Limiter
	keys    func() map[string]ed25519.PublicKey

	mu    sync.Mutex
	loans map[*auth.Call]bool
	// The nonces of calls verified here are kept for one to two read lifetimes.
	recent, older map[[16]byte]bool
	turned        time.Time
}

func newAllowance(r Rate, keys func() map[string]ed25519.PublicKey) *allowance {
	return &allowance{limiter: rate.NewLimiter(rate.Limit(r.PerSecond), r.Burst), keys: keys, loans: map[*auth.Call]bool{}}
}

func (a *allowance) hasPlenty() bool { return a.limiter.Tokens() >= float64(len(a.loans)+1) }

// lend admits a call that the node is about to verify. settle must follow.
func (a *allowance) lend(call *auth.Call) error {
	a.mu.Lock()
	plenty := a.hasPlenty()
	if plenty {
		a.loans[call] = true
	}
	a.mu.Unlock()
	if plenty {
		return nil
	}
	return a.charge(call)
}

func (a *allowance) settle(call *auth.Call, genuine bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.loans[call] && genuine {
		a.limiter.Reserve()
	}
	delete(a.loans, call)
}

// charge verifies a call and counts it.
func (a *allowance) charge(call *auth.Call) error {
	credential, err := call.Verify(a.keys())
	if err != nil {
		return err
	}
	return a.admit(credential.Nonce)
}

// admit counts a call that has been verified.
func (a *allowance) admit(nonce [16]byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.turned) > api.MaxReadLifetime {
		a.recent, a.older, a.turned = map[[16]byte]bool{}, a.recent, time.Now()
	}
	if !a.hasPlenty() {
		a.callInLoans()
	}
	switch {
	case a.hasSeen(nonce):
		return refusal.New(api.CodeReplayed, "this very call has been seen before; to retry, sign it again")
	case !a.limiter.Allow():
		return refusal.New(api.CodeTooFrequent, "this caller may make %v calls a second", a.limiter.Limit())
	}
	a.recent[nonce] = true
	return nil
}

func (a *allowance) callInLoans() {
	for call := range a.loans {
		if credential, err := call.Verify(a.keys()); err == nil && !a.hasSeen(credential.Nonce) {
			a.recent[credential.Nonce] = true
			a.limiter.Reserve()
		}
	}
	clear(a.loans)
}

func (a *allowance) hasSeen(nonce [16]byte) bool { return a.recent[nonce] || a.older[nonce] }
