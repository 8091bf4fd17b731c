package approver

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/service"
	"github.com/tutti/tutti/service/api"
)

const rules = `
[[rule]]
name = "notes"
callers = ["backend"]
keys = ["notary"]
allow = ["message", "digest"]
approve = true
approvers = ["dana", "erin", "frank"]
approvals = 2
[[rule]]
name = "coins"
callers = ["backend"]
keys = ["coins"]
chains = ["bitcoin:regtest"]
wallets = ["WALLET"]
to = ["*"]
overrides = ["high-fee"]
max_fee = 100_000
asset = [{ name = "coin", max = 100_000, approve_above = 0 }]
approvers = ["dana", "bob"]
approvals = 1
`

// A group is the signers alice and bob. Of its approvers, only bob has a share.
type group struct {
	*clitest.Stage
	people map[string]*member.Member
	caller *api.Client
	// wallet is not the key's default one.
	wallet *descriptor.Descriptor
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startGroup(t *testing.T) *group {
	g := &group{Stage: clitest.New(t), people: map[string]*member.Member{}}
	g.CreateKey(member.KeySpec{Name: "notary", Scheme: "dkls23", Threshold: 2, Members: 2}, member.Options{})
	signers := g.CreateKey(member.KeySpec{Name: "coins", Scheme: "musig2", Purpose: member.PurposeBitcoin, Threshold: 2, Members: 2}, member.Options{})
	key, _, err := signers[1].PayloadKey("coins")
	g.Check(err)
	usual, _, _ := strings.Cut(must(descriptor.Default(key, "regtest")).String(), "#")
	g.wallet = must(descriptor.Parse(strings.Replace(usual, "<0;1>", "<2;3>", 1)))

	public, private, _ := ed25519.GenerateKey(nil)
	g.caller = &api.Client{Caller: "backend", Key: private, Lifetime: time.Hour}
	settings := fmt.Sprintf("[[caller]]\nname = 'backend'\npublic_key = '%x'\nrate = 1000\n", public) + strings.Replace(rules, "WALLET", g.wallet.ID(), 1)
	for _, name := range []string{"bob", "dana", "erin", "frank"} {
		g.people[name] = g.Open(name)
		settings += fmt.Sprintf("[[approver]]\nname = %q\nidentity = %q\n", name, g.people[name].Identity())
	}
	relay := "relay.server.listen = '127.0.0.1:0'"
	for i, signer := range signers {
		path := filepath.Join(g.Dir, fmt.Sprint(i, ".toml"))
		g.Check(os.WriteFile(path, fmt.Appendf(nil, "listen = '127.0.0.1:0'\ndeadline = '1m'\nstate = 'state%d'\n%s\n%s", i, relay, settings), 0o600))
		s := must(service.Start(must(service.LoadConfig(path)), signer, nil))
		t.Cleanup(func() { g.Check(s.Close(t.Context())) })
		relay, g.caller.Nodes = fmt.Sprintf("relay.url = %q", s.RelayURL), append(g.caller.Nodes, s.URL)
	}
	return g
}

func (g *group) approver(name string, nodes ...string) *Approver {
	if nodes == nil {
		nodes = g.caller.Nodes
	}
	return &Approver{Member: g.people[name], Nodes: nodes}
}

func (g *group) eventually(what string, holds func() bool) {
	g.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			g.Fatal("waited in vain for " + what)
		}
	}
}

func (g *group) hold(request api.Request) {
	g.Helper()
	if answer, err := g.caller.Sign(g.Context(), request); answer.State != api.StatePending {
		g.Fatalf("%+v, %v", answer, err)
	}
}

func (g *group) find(a *Approver, id string) (found *Request) {
	g.Helper()
	g.eventually("the request "+id, func() bool {
		_ = a.Each(g.Context(), func(r *Request) bool {
			if r.CallerID == id {
				found = r
			}
			return found == nil
		})
		return found != nil
	})
	return found
}

// await takes a state and whom it waits for, such as "pending [dana]".
func (g *group) await(id, want string) (answer api.Answer) {
	g.Helper()
	g.eventually(want, func() bool {
		answer, _ = g.caller.Lookup(g.Context(), id)
		return fmt.Sprint(answer.State, " ", answer.WaitingFor) == want
	})
	return answer
}

// spend pays 20,000 satoshis of a coin of 100,000.
func (g *group) spend(id string, feeRate int64) api.Request {
	funding, raw := wire.NewMsgTx(2), new(bytes.Buffer)
	funding.AddTxIn(&wire.TxIn{})
	funding.AddTxOut(wire.NewTxOut(100_000, must(g.wallet.Derive(0, 3)).Script))
	g.Check(funding.Serialize(raw))
	packet := must(bitcoin.Create(bitcoin.Draft{
		Descriptor: g.wallet, Network: "regtest", Coins: must(bitcoin.FindCoins(g.wallet, "regtest", raw.Bytes())), FeeRate: feeRate,
		Payments: []bitcoin.Payment{{Address: "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080", Amount: 20_000}},
	}))
	return api.Request{
		ID: id, Key: "coins", Chain: "bitcoin:regtest", Payload: base64.StdEncoding.EncodeToString(packet),
		Params: map[string]string{"network": "regtest", "descriptor": g.wallet.String()},
	}
}

func codeOf(err error) api.Code {
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e.Code
	}
	return ""
}
