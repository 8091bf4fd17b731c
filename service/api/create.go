package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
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
	// IsConfirmed says that [Client.CreateKey] has had the same key from two nodes.
	IsConfirmed bool `json:"-"`
}

// ErrDifferentKeys means that one of the nodes is corrupt, or belongs to another group.
var ErrDifferentKeys = errors.New("the signers give different keys")

// CreateKey sends the same request, node after node, until the key is made, the nodes have
// refused in a way that waiting does not mend, or ctx ends. A scheme that needs safe primes may take minutes.
// A corrupt node could give a key that it alone holds, so a client with several nodes waits until two have given it.
//
// The error is nil only for [StateMade]. After any other answer, the same request is safe to send again.
func (c *Client) CreateKey(ctx context.Context, request KeyRequest) (KeyAnswer, error) {
	answer, err := c.createKey(ctx, request)
	var nodes []string
	for _, node := range c.Nodes {
		if node = strings.TrimSuffix(node, "/"); !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	if err != nil || len(nodes) == 1 {
		return answer, err
	}
	if err := c.confirmKey(ctx, nodes, request, answer.Key); err != nil {
		return KeyAnswer{State: StateFailed}, err
	}
	answer.IsConfirmed = true
	return answer, nil
}

func (c *Client) confirmKey(ctx context.Context, nodes []string, request KeyRequest, key *Key) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		node string
		key  *Key
		err  error
	}
	results := make(chan result, len(nodes))
	for _, node := range nodes {
		go func() {
			one := &Client{Nodes: []string{node}, Caller: c.Caller, Key: c.Key, Lifetime: c.Lifetime, HTTP: c.HTTP}
			answer, err := one.createKey(ctx, request)
			results <- result{node, answer.Key, err}
		}()
	}
	agreed, failure := 0, error(nil)
	for range nodes {
		switch r := <-results; {
		case r.err != nil:
			failure = cmp.Or(failure, fmt.Errorf("only one signer has given the key; %s: %w", r.node, r.err))
		case !isSameKey(r.key, key):
			return fmt.Errorf("%w: one %.200q, and %s %.200q", ErrDifferentKeys, key.PublicKey, r.node, r.key.PublicKey)
		case agreed == 1:
			return nil
		default:
			agreed++
		}
	}
	return failure
}

// isSameKey leaves out what a refresh or a freeze changes, at one signer before the other.
func isSameKey(a, b *Key) bool {
	return a.PublicKey == b.PublicKey && a.Name == b.Name && a.Scheme == b.Scheme && a.Purpose == b.Purpose &&
		a.Threshold == b.Threshold && slices.Equal(a.Members, b.Members)
}

func (c *Client) createKey(ctx context.Context, request KeyRequest) (KeyAnswer, error) {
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
