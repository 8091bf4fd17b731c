package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// MaxHeld is how many requests a [HeldList] has at most.
const MaxHeld = 100

// A Held is a request that waits for approvers. All of it is the node's word. An
// answer binds Caller, Body and Key, and so counts only if those are true.
type Held struct {
	Caller string `json:"caller"`
	// Body is a [Request], byte for byte as the caller sent it.
	Body []byte  `json:"body"`
	Key  HeldKey `json:"key"`

	// No answer binds these. Approvals is how many the Rule needs in all.
	Rule       string    `json:"rule"`
	Approvals  int       `json:"approvals"`
	WaitingFor []string  `json:"waiting_for"`
	Expires    time.Time `json:"expires"`
}

// A HeldKey is all of a key that decoding a payload depends on. Bytes are in hex.
type HeldKey struct {
	Purpose   string `json:"purpose"`
	Algorithm string `json:"algorithm"`
	// PublicKey is compressed, also for BIP-340.
	PublicKey    string   `json:"public_key"`
	ChainCode    string   `json:"chain_code"`
	Participants []string `json:"participants,omitempty"`
}

// A HeldList is one page of what waits for an approver, the first to expire first.
type HeldList struct {
	Requests []Held `json:"requests"`
	// Next asks for the page after this one, if there is any.
	Next string `json:"next,omitempty"`
}

// maxHeldValues is far above those of a full page. Each takes far more memory than its text.
const maxHeldValues = 1 << 17

type boundedList HeldList

func (l *boundedList) UnmarshalJSON(text []byte) error {
	if bytes.Count(text, []byte(",")) > maxHeldValues {
		return errors.New("too many values")
	}
	return json.Unmarshal(text, (*HeldList)(l))
}

// A Decision carries an approver's signed yes or no.
type Decision struct {
	Statement []byte `json:"statement"`
}

// An ApproverClient makes an approver's calls to one node. It verifies nothing:
// package approver, which stands on it, decodes the requests and signs the answers.
type ApproverClient struct {
	Node string
	// Authorization returns that header for each call.
	Authorization func(Call) string
	// HTTP is as in [Client].
	HTTP *http.Client
}

// Held returns the first page for "", and else the one that [HeldList.Next] has named.
func (c *ApproverClient) Held(ctx context.Context, after string) (list HeldList, err error) {
	call := Call{Method: http.MethodGet, Target: "/v1/held"}
	if after != "" {
		call.Target += "?after=" + url.QueryEscape(after)
	}
	err = c.call(ctx, call, (*boundedList)(&list))
	return list, err
}

// Answer returns once the node says that the signers' log has the decision.
func (c *ApproverClient) Answer(ctx context.Context, d Decision) error {
	body, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return c.call(ctx, Call{Method: http.MethodPost, Target: "/v1/answers", Body: body}, new(struct{}))
}

func (c *ApproverClient) call(ctx context.Context, call Call, result any) error {
	if c.Authorization == nil {
		return &Error{Code: CodeBadRequest, Message: "the client needs an approver's authorization"}
	}
	if err := checkNode(c.Node); err != nil {
		return err
	}
	return exchange(ctx, c.HTTP, c.Node, &call, c.Authorization(call), result)
}
