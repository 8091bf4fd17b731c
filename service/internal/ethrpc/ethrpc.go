// Package ethrpc lets Ethereum tools sign through the service, by JSON-RPC, and with an upstream
// node also send and read. It is a caller like any other, whose key it holds, so every signer's policy applies.
package ethrpc

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tutti/tutti/service/internal/ethrpc/outbox"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

const (
	// maxBodySize is above the 1 MiB at which ethers splits a batch.
	maxBodySize = 2 << 20
	// bodyPatience is how long a body's calls may wait for their turn.
	bodyPatience = 4 * time.Minute
	writeTimeout = 15 * time.Second
)

// An Endpoint is an [http.Handler], once it has been started.
type Endpoint struct {
	Token string
	// Origins are the web pages that may call. Other programs send none.
	Origins  []string
	Accounts []signer.Account
	Signer   signer.Signer
	// Upstream is nil if the port only signs.
	Upstream *upstream.Client

	log      *slog.Logger
	outboxes map[signer.Account]*outbox.Outbox
}

// Start reads the payments that are under way from dir, and follows them up on busy until ctx ends.
func (e *Endpoint) Start(ctx context.Context, dir string, busy *sync.WaitGroup, log *slog.Logger) error {
	e.log, e.outboxes = log, map[signer.Account]*outbox.Outbox{}
	if e.Upstream == nil {
		return nil
	}
	for _, listed := range e.Accounts {
		if first, _ := e.account(listed.Address); first != listed || e.outboxes[listed] != nil {
			continue // one address has one run of nonces
		}
		box, err := outbox.Open(ctx, dir, listed, &e.Signer, e.Upstream, log)
		if err != nil {
			return err
		}
		e.outboxes[listed] = box
		busy.Go(box.Run)
	}
	busy.Go(func() {
		defer e.Upstream.Close()
		if err := e.Upstream.CheckChain(ctx); err != nil && ctx.Err() == nil {
			log.Warn("ethereum.upstream cannot be used yet", "error", err)
		}
		<-ctx.Done()
	})
	return nil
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
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Time{}) // the server's allows for one signature, not for a batch
	ctx, cancel := context.WithTimeout(r.Context(), bodyPatience)
	defer cancel()
	exchange := outbox.NewExchange(r.Context())
	var answer any
	keepWaiting(w, r, body, func() { answer = e.answerBody(ctx, exchange, body) })
	exchange.Answer(func() error {
		if answer == nil {
			return nil
		}
		text, err := json.Marshal(answer)
		if err != nil {
			http.Error(w, "the answer cannot be written", http.StatusInternalServerError)
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		_, err = w.Write(text)
		return errors.Join(err, control.Flush())
	})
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
