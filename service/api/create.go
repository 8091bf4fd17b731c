package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// A KeyRequest asks for a new key. The signers' own configurations give its members and its threshold.
type KeyRequest struct {
	// Name stands for the request too: asking again on the same terms gives the same key.
	Name   string `json:"name"`
	Scheme string `json:"scheme"`
	// Curve is by default the scheme's first, and Purpose "message".
	Curve   string `json:"curve,omitempty"`
	Purpose string `json:"purpose,omitempty"`
}

// The states of a key that has been asked for, beside [StateDenied] and [StateFailed].
const (
	StateMade   State = "made"
	StateMaking State = "making"
)

// A KeyAnswer is the state of a [KeyRequest].
type KeyAnswer struct {
	State State `json:"state"`
	// Key is set once every member has confirmed that it has stored its share.
	Key *Key `json:"key,omitempty"`
	// NotBackedUp names the members whose share is in no backup, or who have not answered. Warning says so in words.
	NotBackedUp []string `json:"not_backed_up,omitempty"`
	Warning     string   `json:"warning,omitempty"`
	Error       *Error   `json:"error,omitempty"`
}

// CreateKey sends the same request, node after node, until the key is made, the nodes have
// refused in a way that waiting does not mend, or ctx ends. A scheme that needs safe primes may take minutes.
//
// The error is nil only for [StateMade]. After any other answer, the same request is safe to send again.
func (c *Client) CreateKey(ctx context.Context, request KeyRequest) (KeyAnswer, error) {
	body, err := json.Marshal(request)
	if err == nil {
		err = c.check()
	}
	last := KeyAnswer{State: StateFailed}
	if err != nil {
		return last, err
	}
	var cause error
	for refusals, pause := 0, firstPause; ; pause = min(2*pause, longestPause) {
		var answer KeyAnswer
		node := c.current.Load()
		err := c.call(ctx, node, &Call{Method: http.MethodPost, Target: "/v1/keys", Body: body}, time.Minute, &answer)
		if err == nil && answer.State == StateMade && answer.Key != nil {
			return answer, nil
		}
		if answer.State != "" && answer.State != StateMade {
			last = answer
		}
		if err == nil {
			err = &Error{Code: CodeBusy, Message: "the key is still being made"}
		} else {
			c.current.CompareAndSwap(node, node+1)
		}
		if !isPassing(err) {
			refusals++
		}
		if refusals >= len(c.Nodes) {
			return last, err
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		select {
		case <-ctx.Done():
			return last, fmt.Errorf("%w: %w", ctx.Err(), cause)
		case <-time.After(pause):
		}
	}
}
