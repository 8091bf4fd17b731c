package httpapi

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tutti/tutti/internal/base/prose"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/keymaker"
	"github.com/tutti/tutti/service/internal/refusal"
)

func (h *Handler) serveCreate(w http.ResponseWriter, r *http.Request) {
	answer, err := h.create(r)
	if answer.State == api.StateMaking {
		w.Header().Set("Retry-After", "1")
		reply(w, http.StatusAccepted, answer)
		return
	}
	h.respond(w, r, answer, err)
}

func (h *Handler) create(r *http.Request) (answer api.KeyAnswer, err error) {
	call, err := h.admitCreate(r)
	if err != nil {
		return answer, err
	}
	outcome, err := h.maker.Create(r.Context(), call.Authorization, call.Body)
	if err != nil {
		return answer, err
	}
	if !outcome.IsMade {
		return api.KeyAnswer{State: api.StateMaking}, nil
	}
	key, err := h.node.Key(outcome.Name)
	if err != nil {
		return answer, err
	}
	answer = api.KeyAnswer{State: api.StateMade, Key: new(h.describe(key)), NotBackedUp: outcome.NotBackedUp}
	if len(outcome.NotBackedUp) > 0 {
		answer.Warning = fmt.Sprintf("%s has no backup at %s, and is lost if %d of its %d shares are. Before anything rests on it, have each of these operators run: tutti backup FILE",
			key.Name, prose.List(outcome.NotBackedUp), len(key.Members)-key.Threshold+1, len(key.Members))
	}
	return answer, nil
}

// admitCreate reads the body only if the header could be valid.
func (h *Handler) admitCreate(r *http.Request) (*auth.Call, error) {
	call := &auth.Call{Method: http.MethodPost, Target: keymaker.Target, Authorization: r.Header.Get("Authorization")}
	caller, credential, err := h.claimed(call)
	if err != nil {
		return nil, err
	}
	// The allowance remembers a nonce for no longer.
	if time.Until(credential.Expires) > api.MaxReadLifetime {
		return nil, refusal.New(api.CodeBadRequest, "a call for a key may expire at most %v ahead", api.MaxReadLifetime)
	}
	switch call.Body, err = io.ReadAll(io.LimitReader(r.Body, keymaker.MaxBodySize+1)); {
	case len(call.Body) > keymaker.MaxBodySize:
		return nil, keymaker.ErrTooLarge
	case err != nil:
		return nil, refusal.New(api.CodeBadRequest, "the body did not arrive whole")
	}
	return call, caller.charge(call)
}
