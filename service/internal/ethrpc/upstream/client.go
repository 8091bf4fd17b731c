// Package upstream calls the Ethereum node behind the port. The node is not trusted: its answers
// are bounded in time and size, and no error from here holds any part of its address.
package upstream

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

const (
	// timeout is below the 10 seconds after which viem gives up.
	timeout = 8 * time.Second
	// forwardTimeout leaves time for a search of logs.
	forwardTimeout = 30 * time.Second
	maxAnswerSize  = 16 << 20
	// maxForwards is below maxConnections, so that slow reads cannot crowd out a payment.
	maxForwards    = 16
	maxConnections = 32
	// recheckAfter is how long the node is believed to be on the same chain.
	recheckAfter = time.Minute
)

// A Client is safe for concurrent use.
type Client struct {
	address  string
	chainID  uint64
	secrets  secrets
	http     *http.Client
	forwards chan struct{}
	shared   singleflight.Group
	checked  atomic.Pointer[time.Time]
}

// New does not connect. A nil transport means the network.
func New(address string, chainID uint64, transport http.RoundTripper) *Client {
	if transport == nil {
		transport = &http.Transport{
			Proxy: proxyFor, MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections,
			IdleConnTimeout: 30 * time.Second, TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: 64 << 10,
		}
	}
	return &Client{
		address: address, chainID: chainID, secrets: secretsIn(address), forwards: make(chan struct{}, maxForwards),
		http: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
}

// Close ends the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// proxyFor gives no proxy a plain request, which would show it the credentials.
func proxyFor(request *http.Request) (*url.URL, error) {
	if request.URL.Scheme == "https" {
		return http.ProxyFromEnvironment(request)
	}
	return nil, nil
}

// CheckChain asks for the node's chain, unless it has been right lately.
func (c *Client) CheckChain(ctx context.Context) error {
	if at := c.checked.Load(); at != nil && time.Since(*at) < recheckAfter {
		return nil
	}
	_, err := c.share(ctx, "chain", func(ctx context.Context) (any, error) {
		result, err := c.post(ctx, timeout, "eth_chainId", nil)
		var id jsonrpc.Quantity
		switch {
		case err != nil:
			return nil, unusable("did not name its chain: %v", err)
		case json.Unmarshal(result, &id) != nil:
			return nil, unusable("answered eth_chainId with no number")
		case !id.Int().IsUint64() || id.Int().Uint64() != c.chainID:
			return nil, unusable("is on chain %s, but chain_id is %d", id.Int(), c.chainID)
		}
		c.checked.Store(new(time.Now()))
		return nil, nil
	})
	return err
}

// share makes one call for all who want it at the same time. It goes on if the first of them leaves.
func (c *Client) share(ctx context.Context, name string, call func(context.Context) (any, error)) (any, error) {
	select {
	case result := <-c.shared.DoChan(name, func() (any, error) { return call(context.WithoutCancel(ctx)) }):
		return result.Val, result.Err
	case <-ctx.Done():
		return nil, unreachable(ctx.Err())
	}
}

// call is for the port's own questions.
func (c *Client) call(ctx context.Context, result any, method string, params ...any) error {
	if err := c.CheckChain(ctx); err != nil {
		return err
	}
	answer, err := c.post(ctx, timeout, method, params)
	if err == nil && json.Unmarshal(answer, result) != nil {
		return unusable("gave a malformed answer to %s", method)
	}
	return err
}

func (c *Client) post(ctx context.Context, patience time.Duration, method string, params []any) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": append([]any{}, params...)})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address, bytes.NewReader(body))
	if err != nil {
		return nil, unusable("has a malformed address")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerSize+1))
	}
	if err != nil {
		if !errors.Is(err, context.Canceled) {
			c.checked.Store(nil) // what comes back may be another node
		}
		return nil, unreachable(err)
	}
	return readAnswer(response.StatusCode, body, c.secrets)
}

// unreachable names the cause in its own words, since the network's errors quote the address.
func unreachable(err error) error {
	_, isName := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return unusable("was not waited for, since the call has ended")
	case errors.Is(err, context.DeadlineExceeded):
		return unusable("did not answer in time")
	case errors.Is(err, syscall.ECONNREFUSED):
		return unusable("refused the connection")
	case isName:
		return unusable("has a name that does not resolve")
	case isCertificate:
		return unusable("has a certificate that is not trusted")
	}
	return unusable("could not be reached, or broke the connection")
}
