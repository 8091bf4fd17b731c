// Package ethrpc lets Ethereum tools sign through the service, by JSON-RPC. It is
// a caller like any other, whose key it holds, so every signer's policy applies.
package ethrpc

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
)

// maxBodySize leaves room for the call that wraps a body.
const maxBodySize = api.MaxBodySize / 2

// An Account is a key, or a child of one.
type Account struct{ Address, Key, Path string }

// An Endpoint is an [http.Handler].
type Endpoint struct {
	Token string
	// Origins are the web pages that may call. Other programs send none.
	Origins  []string
	ChainID  uint64
	Accounts []Account

	Caller string
	Key    ed25519.PrivateKey
	Sign   func(context.Context, *auth.Call) api.Answer
	// IsDenied holds for an id of this caller's that a rule has denied for good.
	IsDenied func(id string) bool
}

func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origins := r.Header["Origin"]
	if !IsLoopback(r.Host) || len(origins) > 1 || len(origins) == 1 && !slices.Contains(e.Origins, origins[0]) {
		http.Error(w, "this Host or Origin may not call", http.StatusForbidden)
		return
	}
	if len(origins) == 1 {
		w.Header().Set("Access-Control-Allow-Origin", origins[0])
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	}
	switch {
	case r.Method == http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
	case !e.hasToken(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "give the token as a bearer token, as the password, or as the URL's path", http.StatusUnauthorized)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "use POST", http.StatusMethodNotAllowed)
	default:
		e.serveBody(w, r)
	}
}

func (e *Endpoint) serveBody(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodySize))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		http.Error(w, "the body is too large", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, "the body did not arrive whole", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if answer := e.answerBody(r.Context(), body); answer != nil {
		_ = json.NewEncoder(w).Encode(answer) // the tool has gone
	}
}

// hasToken compares hashes, which hides the token's length too.
func (e *Endpoint) hasToken(r *http.Request) bool {
	var bearer string
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		bearer = value
	}
	_, password, _ := r.BasicAuth()
	want, matches := sha256.Sum256([]byte(e.Token)), 0
	for _, offered := range []string{bearer, password, strings.Trim(r.URL.Path, "/")} {
		got := sha256.Sum256([]byte(offered))
		matches |= subtle.ConstantTimeCompare(got[:], want[:])
	}
	return matches == 1 && e.Token != ""
}

// IsLoopback takes a host with or without a port. It resolves no name, since a
// web page's own name can be made to resolve to loopback.
func IsLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
