package service

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/ethrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
	"github.com/tutti/tutti/service/internal/httpapi"
	"github.com/tutti/tutti/service/internal/node"
	"github.com/tutti/tutti/share/derive"
)

var (
	tokenForm  = regexp.MustCompile(`^[\w.~-]{32,256}$`)
	originForm = regexp.MustCompile(`^[a-z-]+://[^/*\s]+$`)
)

type ethereumSettings struct {
	Listen       string   `toml:"listen"`
	TokenFile    string   `toml:"token_file"`
	Origins      []string `toml:"origins"`
	ChainID      int64    `toml:"chain_id"`
	Caller       string   `toml:"caller"`
	CallerKey    string   `toml:"caller_key"`
	Upstream     string   `toml:"upstream"`
	UpstreamFile string   `toml:"upstream_file"`
	Accounts     []struct {
		Key  string `toml:"key"`
		Path string `toml:"path"`
	} `toml:"accounts"`
}

func (c *Config) checkEthereum() error {
	switch e := c.file.Ethereum; {
	case e == nil:
	case !isHostAndPort(e.Listen) || !ethrpc.IsLoopback(e.Listen):
		return c.mistake("ethereum.listen", "it must be on loopback, as in 127.0.0.1:8545")
	case e.TokenFile == "" || e.CallerKey == "" || len(e.Accounts) == 0:
		return c.mistake("ethereum", "it needs token_file, caller_key and accounts")
	case e.ChainID < 1 || e.ChainID > 1<<62:
		return c.mistake("ethereum.chain_id", "it must be the chain's id, such as 1")
	case !c.hasCaller(e.Caller):
		return c.mistake("ethereum.caller", "no [[caller]] is named %q", e.Caller)
	case slices.ContainsFunc(e.Origins, func(origin string) bool { return !originForm.MatchString(origin) }):
		return c.mistake("ethereum.origins", "each must be whole, as in http://localhost:3000")
	case e.Upstream != "" && e.UpstreamFile != "":
		return c.mistake("ethereum", "it takes either upstream or upstream_file")
	case e.Upstream != "":
		_, err := c.upstreamNode()
		return err
	}
	return nil
}

// upstreamNode is nil unless the file names one.
func (c *Config) upstreamNode() (*upstream.Client, error) {
	e := c.file.Ethereum
	if e.Upstream == "" && e.UpstreamFile == "" {
		return nil, nil
	}
	address, err := c.secretURL("ethereum.upstream", e.UpstreamFile, e.Upstream)
	if err != nil {
		return nil, err
	}
	return upstream.New(address, uint64(e.ChainID), nil), nil
}

// ownSigner takes the port's calls through the handler, which counts them against the caller's rate.
type ownSigner struct {
	*node.Node
	handler *httpapi.Handler
}

func (s ownSigner) Sign(ctx context.Context, call *auth.Call) api.Answer {
	return s.handler.Sign(ctx, call)
}

func (s *Service) startEthereum(ctx context.Context, c *Config, endpoint *ethrpc.Endpoint) (err error) {
	endpoint.Signer.Service = ownSigner{s.node, s.handler}
	if err = endpoint.Start(ctx, filepath.Join(c.State, "outbox"), &s.busy, s.log); err == nil {
		s.EthereumURL, err = s.listen(c.file.Ethereum.Listen, nil, endpoint)
	}
	return err
}

// ethereumEndpoint is nil unless the file asks for one. It has yet to be started.
func (c *Config) ethereumEndpoint(h *home.Home) (_ *ethrpc.Endpoint, err error) {
	e := c.file.Ethereum
	if e == nil {
		return nil, nil
	}
	endpoint := &ethrpc.Endpoint{Origins: e.Origins, Signer: signer.Signer{ChainID: uint64(e.ChainID), Caller: e.Caller}}
	if endpoint.Upstream, err = c.upstreamNode(); err != nil {
		return nil, err
	}
	if endpoint.Token, err = c.secret("ethereum.token_file", e.TokenFile, ""); err != nil {
		return nil, err
	}
	if !tokenForm.MatchString(endpoint.Token) {
		return nil, c.mistake("ethereum.token_file", "the token must have 32 to 256 letters, digits and _ . ~ -; openssl rand -hex 32 makes one")
	}
	text, err := readText(c.resolve(e.CallerKey))
	if err == nil {
		endpoint.Signer.Key, err = api.ParseCallerKey([]byte(text))
	}
	if rules, _ := c.rules(); err == nil && !rules.Callers[e.Caller].Equal(endpoint.Signer.Key.Public()) {
		err = fmt.Errorf("it is not the key of the caller %s", e.Caller)
	}
	if err != nil {
		return nil, c.mistake("ethereum.caller_key", "%v", err)
	}
	for i, account := range e.Accounts {
		address, err := accountAddress(h, account.Key, account.Path)
		if err != nil {
			return nil, c.mistake(fmt.Sprint("ethereum.accounts.", i+1), "%v", err)
		}
		endpoint.Accounts = append(endpoint.Accounts, signer.Account{Address: address, Key: account.Key, Path: account.Path})
	}
	return endpoint, nil
}

func accountAddress(h *home.Home, name, pathText string) (string, error) {
	key, err := h.OpenSigner(name)
	if err == nil && key.Purpose != ethereum.Purpose {
		err = errors.New("the key's purpose is not ethereum")
	}
	var path derive.Path
	if err == nil && pathText != "" {
		path, err = derive.ParsePath(pathText)
	}
	if err != nil {
		return "", err
	}
	child, err := key.PayloadKey().Child(path)
	if err != nil {
		return "", err
	}
	return ethereum.Address(child)
}
