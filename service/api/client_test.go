package api

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/service/internal/auth"
)

func TestClientRetriesWithNewSignatures(t *testing.T) {
	public, key, _ := ed25519.GenerateKey(nil)
	var nonces sync.Map
	node := func(status int, answer string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			call := auth.Call{Method: r.Method, Target: r.RequestURI, Authorization: r.Header.Get("Authorization"), Body: body}
			credential, err := call.Verify(map[string]ed25519.PublicKey{"backend": public})
			if _, seen := nonces.LoadOrStore(credential.Nonce, true); seen || err != nil && r.Context().Err() == nil {
				t.Errorf("seen before: %v; %v", seen, err)
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, answer)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	proxy, busy := node(502, "<html>"), node(503, `{"state":"failed","error":{"code":"busy"}}`)
	signed, frozen := node(200, `{"state":"signed","final":true}`), node(403, `{"state":"denied","error":{"code":"denied"}}`)
	for _, c := range []struct {
		nodes []string
		want  State
	}{
		{[]string{proxy, busy, frozen, signed}, StateSigned},
		{[]string{node(202, `{"state":"pending"}`), signed}, StatePending},
		{[]string{node(403, `{"state":"denied","final":true,"error":{"code":"denied"}}`), signed}, StateDenied},
		{[]string{frozen, frozen}, StateDenied},
	} {
		answer, err := (&Client{Nodes: c.nodes, Caller: "backend", Key: key}).Sign(t.Context(), Request{ID: "1"})
		if answer.State != c.want || (err != nil) != (c.want == StateDenied) {
			t.Errorf("want %s: %+v, %v", c.want, answer, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if answer, err := (&Client{Nodes: []string{busy}, Caller: "backend", Key: key}).Sign(ctx, Request{ID: "1"}); answer.Final || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%+v, %v", answer, err)
	}
}

func TestAListOfCountlessValuesIsNotDecoded(t *testing.T) {
	for count, isRead := range map[int]bool{MaxHeld: true, 1 << 20: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"requests":[{}`+strings.Repeat(",{}", count-1)+"]}")
		}))
		defer server.Close()
		client := ApproverClient{Node: server.URL, Authorization: func(Call) string { return "" }}
		if list, err := client.Held(t.Context(), ""); (err == nil) != isRead || (len(list.Requests) > 0) != isRead {
			t.Errorf("%d values give %d requests and %v", count, len(list.Requests), err)
		}
	}
}
