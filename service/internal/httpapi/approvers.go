package httpapi

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/refusal"
	"github.com/tutti/tutti/service/internal/visit"
)

const (
	// maxPageSize bounds the callers' bodies in one page.
	maxPageSize = 4 * api.MaxBodySize
	// maxDecisionSize is far above any.
	maxDecisionSize = 4 << 10
)

var approverRate = Rate{PerSecond: 10, Burst: 100}

// approving guards an approver's route.
func (h *Handler) approving(serve func(approver string, body []byte, r *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		approver, body, err := h.admitApprover(r)
		var result any
		if err == nil {
			result, err = serve(approver, body, r)
		}
		h.respond(w, r, result, err)
	}
}

// admitApprover reads no stranger's body.
func (h *Handler) admitApprover(r *http.Request) (name string, body []byte, err error) {
	by, said, err := visit.Open(r.Header.Get("Authorization"), r.Method, r.URL.RequestURI(), time.Now())
	if err != nil {
		return "", nil, err
	}
	if name = h.node.Rules().ApproverName(by); name == "" {
		return "", nil, refusal.New(api.CodeUnauthenticated, "no [[approver]] of this signer has the identity %s", by)
	}
	own, _ := h.approvers.LoadOrStore(by, newAllowance(approverRate, nil))
	if err := own.(*allowance).admit(said.Nonce); err != nil {
		return "", nil, err
	}
	switch body, err = io.ReadAll(io.LimitReader(r.Body, maxDecisionSize+1)); {
	case len(body) > maxDecisionSize:
		return "", nil, refusal.New(api.CodeTooLarge, "an approver's call may have at most %d KiB", maxDecisionSize>>10)
	case err != nil || sha256.Sum256(body) != said.Body:
		return "", nil, refusal.New(api.CodeUnauthenticated, "the body is not the one that was signed")
	}
	return name, body, nil
}

func (h *Handler) listHeld(approver string, _ []byte, r *http.Request) (any, error) {
	query, err := readQuery(r, "after")
	if err != nil {
		return nil, err
	}
	all, err := h.node.Held(r.Context(), approver)
	if err == nil && len(all) == 0 && h.node.Status().IsCatchingUp {
		err = refusal.New(api.CodeBusy, "this signer has not caught up, and so cannot say that nothing waits")
	}
	return page(all, query.Get("after")), err
}

// cursor sorts as the node's list does, so a page goes on where the last ended although requests come and go.
func cursor(held clerk.Held) string {
	return fmt.Sprintf("%012d-%x", held.Request.Expires.Unix(), held.Request.ID)
}

func page(all []clerk.Held, after string) api.HeldList {
	list, size := api.HeldList{Requests: []api.Held{}}, 0
	for i, held := range all {
		if cursor(held) <= after {
			continue
		}
		if size += len(held.Request.Call.Body); size > maxPageSize || len(list.Requests) == api.MaxHeld {
			list.Next = cursor(all[i-1])
			break
		}
		list.Requests = append(list.Requests, describeHeld(held))
	}
	return list
}

// describeHeld leaves out the caller's signature, with which an approver could ask in the caller's name.
func describeHeld(held clerk.Held) api.Held {
	r, key := held.Request, held.Request.Key.PayloadKey()
	public := api.HeldKey{
		Purpose: string(r.Key.Purpose), Algorithm: string(key.Algorithm),
		PublicKey: hex.EncodeToString(key.PublicKey), ChainCode: hex.EncodeToString(key.ChainCode[:]),
	}
	for _, participant := range key.Participants {
		public.Participants = append(public.Participants, hex.EncodeToString(participant))
	}
	return api.Held{
		Caller: r.Caller, Body: r.Call.Body, Key: public,
		Rule: held.Rule, Approvals: held.Approvals, WaitingFor: held.WaitingFor, Expires: r.Expires.UTC(),
	}
}

func (h *Handler) takeAnswer(_ string, body []byte, r *http.Request) (any, error) {
	var decision api.Decision
	if json.Unmarshal(body, &decision) != nil {
		return nil, refusal.New(api.CodeBadRequest, "the body must be an object with a statement in base64")
	}
	return struct{}{}, h.node.Answer(r.Context(), decision.Statement)
}
