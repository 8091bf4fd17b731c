package service

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/service/api"
)

const rpcToken = "0123456789abcdef0123456789abcdef"

const groupRules = `
[[caller]]
name = "backend"
public_key = "PUBLIC"
[[caller]]
name = "slow"
public_key = "PUBLIC"
rate = 0.0001
burst = 2
[[caller]]
name = "treasury"
public_key = "PUBLIC"
[[rule]]
name = "a listed wallet"
callers = ["treasury"]
keys = ["coins"]
chains = ["bitcoin:regtest"]
wallets = ["WALLET"]
to = ["*"]
max_fee = 1000
asset = [{ name = "coin", max = 20_000 }]
[[rule]]
name = "bitcoin"
callers = ["backend"]
keys = ["coin*"]
chains = ["bitcoin:regtest"]
to = ["*"]
max_fee = 1000
asset = [{ name = "coin", max = 20_000 }]
[[rule]]
name = "notes"
callers = ["backend", "slow"]
keys = ["notary"]
allow = ["message"]
[[rule]]
name = "wallets"
callers = ["backend"]
keys = ["hot", "coin*"]
chains = ["eip155:5", "eip155"]
to = ["*"]
allow = ["message", "typed-data"]
max_fee = 1_000_000
asset = [{ name = "coin", max = 1000 }]
`

// A group is two signers. Alice hosts the relay and JSON-RPC; Bob requires TLS with client certificates.
type group struct {
	*clitest.Stage
	members    []*member.Member
	alice, bob *Service
	key        ed25519.PrivateKey
	secure     *tls.Config
}

func startGroup(t *testing.T) *group {
	g := &group{Stage: clitest.New(t)}
	for _, spec := range []member.KeySpec{
		{Name: "notary", Scheme: "frost-ed25519"},
		{Name: "hot", Scheme: "dkls23", Purpose: member.PurposeEthereum},
		{Name: "coins", Scheme: "frost-bip340", Purpose: member.PurposeBitcoin},
		{Name: "coins-sol", Scheme: "frost-ed25519", Purpose: member.PurposeSolana},
		{Name: "coins-ssh", Scheme: "frost-ed25519", Purpose: member.PurposeSSH},
	} {
		spec.Threshold, spec.Members = 2, 2
		g.members = g.CreateKey(spec, member.Options{})
	}
	_, g.key, _ = ed25519.GenerateKey(nil)
	g.writeKey("backend.pem", g.key)
	g.write("token", rpcToken+"\r\n")
	g.makeCertificate()
	g.alice = g.start(0, `relay = { token_file = "token", server.listen = "127.0.0.1:0" }
		[ethereum]
		listen = "127.0.0.1:0"
		token_file = "token"
		chain_id = 5
		caller = "backend"
		caller_key = "backend.pem"
		accounts = [{ key = "hot", path = "0/7" }]`)
	if status, err := g.client("backend").Status(t.Context()); err != nil || status.Ready || fmt.Sprint(status.Missing) != "[bob]" {
		t.Errorf("before bob starts: %+v, %v", status, err)
	}
	g.bob = g.start(1, fmt.Sprintf(`relay = { token_file = "token", url = %q }
		tls = { cert = "cert.pem", key = "key.pem", client_ca = "cert.pem" }`, g.alice.RelayURL))
	for start := time.Now(); !g.alice.node.Status().Ready || !g.bob.node.Status().Ready; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the signers do not become ready")
		}
	}
	return g
}

func (g *group) start(who int, settings string) *Service {
	name := clitest.Names[who]
	rules := strings.NewReplacer("PUBLIC", fmt.Sprintf("%x", g.key.Public()), "WALLET", g.wallet().ID()).Replace(groupRules)
	config, err := LoadConfig(g.write(name+".toml", fmt.Sprintf("listen = '127.0.0.1:0'\ndeadline = '1m'\nlog_level = 'debug'\nstate = '%s/service'\n%s%s", name, settings, rules)))
	g.Check(err)
	g.Check(config.Check(g.members[who]))
	log, err := os.Create(filepath.Join(g.Dir, name+".log"))
	g.Check(err)
	s, err := Start(config, g.members[who], slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: config.LogLevel})))
	g.Check(err)
	g.Cleanup(func() {
		g.Check(s.Close(g.Context()))
		g.Check(log.Close())
	})
	return s
}

func (g *group) client(caller string) *api.Client {
	return &api.Client{Nodes: []string{g.alice.URL}, Caller: caller, Key: g.key}
}

func (g *group) overTLS(config *tls.Config) *api.Client {
	return &api.Client{Nodes: []string{g.bob.URL}, Caller: "backend", Key: g.key, HTTP: &http.Client{Transport: &http.Transport{TLSClientConfig: config}}}
}

func (g *group) write(name, content string) string {
	path := filepath.Join(g.Dir, name)
	g.Check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (g *group) writeKey(name string, key any) {
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	g.Check(err)
	g.write(name, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})))
}

func (g *group) makeCertificate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	g.Check(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	g.Check(err)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	g.write("cert.pem", string(cert))
	g.writeKey("key.pem", key)
	g.secure = &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	g.secure.RootCAs.AppendCertsFromPEM(cert)
}
