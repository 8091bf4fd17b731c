package service

import (
	"bytes"
	"crypto/ed25519"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	btcecdsa "github.com/btcsuite/btcd/btcec/v2/ecdsa"

	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/signature/ecdsa"
)

func TestService(t *testing.T) {
	g := startGroup(t)
	for name, test := range map[string]func(*group){
		"signing": testSigning, "refusals": testRefusals, "keys": testKeys, "openssl": testOpenSSL,
		"ethereum": testEthereum, "bitcoin": testBitcoin, "ed25519 addresses": testEd25519Addresses,
	} {
		t.Run(name, func(t *testing.T) {
			own, stage := *g, *g.Stage
			own.Stage, stage.TB = &stage, t
			test(&own)
		})
	}
	_, metrics := g.send(g.alice.URL, &auth.Call{Method: http.MethodGet, Target: "/metrics"})
	for _, want := range []string{`tutti_requests_total{outcome="expired"} 1`, `tutti_attempts_total{outcome="signed",scheme="dkls23"}`, "tutti_peers_up 1", "tutti_request_seconds_count"} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if log, _ := os.ReadFile(filepath.Join(g.Dir, "alice.log")); bytes.Contains(log, []byte(rpcToken)) || !bytes.Contains(log, []byte(`"outcome":"signed"`)) {
		t.Errorf("the log holds the token, or no request:\n%s", log)
	}
}

func (g *group) send(url string, call *auth.Call) (int, string) {
	request, err := http.NewRequest(call.Method, url+call.Target, bytes.NewReader(call.Body))
	g.Check(err)
	request.Header.Set("Authorization", call.Authorization)
	response, err := http.DefaultClient.Do(request)
	g.Check(err)
	defer func() { g.Check(response.Body.Close()) }()
	body, err := io.ReadAll(response.Body)
	g.Check(err)
	return response.StatusCode, string(body)
}

func unhex(text string) []byte {
	decoded, _ := hex.DecodeString(strings.TrimPrefix(text, "0x"))
	return decoded
}

func testSigning(g *group) {
	request := api.Request{ID: "../a b&c/", Key: "notary", Payload: "hello"}
	key, err := g.client("backend").FindKey(g.Context(), "notary")
	g.Check(err)
	first, err := g.client("backend").Sign(g.Context(), request)
	g.Check(err)
	if !ed25519.Verify(unhex(key.PublicKey), []byte("hello"), unhex(first.Signatures[0].Signature)) {
		g.Error("the signature is invalid")
	}
	again, err := g.overTLS(g.secure).Sign(g.Context(), request)
	g.Check(err)
	found, err := g.client("backend").Lookup(g.Context(), request.ID)
	g.Check(err)
	if again.Signatures[0] != first.Signatures[0] || found.Signatures[0] != first.Signatures[0] {
		g.Errorf("one id has several signatures: %v, %v, %v", first, again, found)
	}
	if _, err := g.overTLS(&tls.Config{RootCAs: g.secure.RootCAs}).Status(g.Context()); err == nil {
		g.Error("bob answers a client without a certificate")
	}
}

// testOpenSSL runs the reference's shell lines.
func testOpenSSL(g *group) {
	version, _ := exec.Command("openssl", "version").Output()
	if _, err := exec.LookPath("curl"); err != nil || !bytes.HasPrefix(version, []byte("OpenSSL 3")) {
		g.Skip("needs curl and OpenSSL 3")
	}
	page, err := os.ReadFile("../docs/reference/service.md")
	g.Check(err)
	script := string(regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(page)[1])
	cmd := g.Command(g.Context(), "backend", "sh", "-c", strings.Replace(script, "http://127.0.0.1:8420", "--noproxy '*' "+g.alice.URL, 1))
	if output, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(output, []byte(`"state":"signed"`)) {
		g.Errorf("%v: %s", err, output)
	}
}

func testRefusals(g *group) {
	_, stranger, _ := ed25519.GenerateKey(nil)
	call := func(caller string, key ed25519.PrivateKey, lifetime time.Duration, target, body string) *auth.Call {
		c := &auth.Call{Method: http.MethodGet, Target: target, Body: []byte(body)}
		if body != "" {
			c.Method = http.MethodPost
		}
		_ = c.Sign(caller, key, time.Now().Add(lifetime))
		return c
	}
	expect := func(c *auth.Call, status int, code string) {
		g.Helper()
		if got, body := g.send(g.alice.URL, c); got != status || !strings.Contains(body, code) {
			g.Errorf("got %d %s, want %d %s", got, body, status, code)
		}
	}
	const sign, note = "/v1/sign", `{"id":"r","key":"notary","payload":"hello"}`
	own := func(target, body string) *auth.Call { return call("backend", g.key, time.Minute, target, body) }
	for target, body := range map[string]string{sign: note, "/v1/keys": "", "/v1/keys/hot": "", "/v1/keys/hot/addresses": "", "/v1/requests?id=r": ""} {
		c := own(target, body)
		c.Authorization = ""
		expect(c, 401, "unauthenticated")
		expect(call("nobody", g.key, time.Minute, target, body), 401, "unauthenticated")
		expect(call("slow", stranger, time.Minute, target, body), 401, "unauthenticated")
	}
	for _, c := range []*auth.Call{own(sign, note), own("/v1/keys", "")} {
		expect(c, 200, "")
		expect(c, 409, "replayed")
	}
	changed := own("/v1/keys/hot/addresses?first=1", "")
	changed.Target += "0"
	expect(changed, 401, "unauthenticated")
	expect(call("backend", g.key, -time.Second, sign, note), 401, "expired")
	expect(call("backend", g.key, time.Hour, "/v1/keys", ""), 400, "at most")
	expect(own(sign, strings.Replace(note, "hello", "other", 1)), 409, "conflict")
	expect(own(sign, "{"), 400, "bad_request")
	expect(own(sign, strings.Repeat(" ", api.MaxBodySize+1)), 413, "too_large")
	expect(own("/v1/requests?id=none", ""), 404, "not_found")
	expect(&auth.Call{Method: http.MethodGet, Target: "/healthz", Authorization: strings.Repeat("x", 4*maxHeaderSize)}, 431, "")

	// The forgeries above have left the burst of two untouched.
	expect(call("slow", g.key, time.Minute, "/v1/keys/hot", ""), 404, "not_found")
	expect(call("slow", g.key, time.Minute, sign, note), 200, "signed")
	expect(call("slow", g.key, time.Minute, sign, note), 429, "too_frequent")
	expect(call("slow", stranger, time.Minute, sign, note), 401, "unauthenticated")
}

func testKeys(g *group) {
	client := g.client("backend")
	list, err := client.Keys(g.Context())
	if err != nil || len(list.Keys) != 2 || list.Keys[0].Name != "hot" || fmt.Sprint(list.Patterns) != "[coin*]" {
		g.Errorf("%+v, %v", list, err)
	}
	got, err := client.Addresses(g.Context(), api.AddressRange{Key: "coins", Prefix: "1", First: 5, Count: 3, Network: "regtest"})
	g.Check(err)
	output, err := g.wallet().Derive(1, 7)
	g.Check(err)
	if want, _ := output.Address("regtest"); len(got) != 3 || got[2] != (api.Address{Path: "1/7", Address: want}) {
		g.Errorf("got %v, want %s last", got, want)
	}
	for _, wrong := range []api.AddressRange{
		{Key: "coins", Prefix: "0", Count: 1}, {Key: "coins", Prefix: "2", Count: 1, Network: "regtest"}, {Key: "notary", Count: 1},
		{Key: "hot", Count: api.MaxAddresses + 1}, {Key: "hot", First: 1<<31 - 1, Count: 2}, {Key: "hot", Prefix: "0'", Count: 1},
	} {
		if _, err := client.Addresses(g.Context(), wrong); codeOf(err) != api.CodeBadRequest {
			g.Errorf("%+v: %v", wrong, err)
		}
	}
}

func codeOf(err error) api.Code {
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e.Code
	}
	return ""
}

func testEthereum(g *group) {
	rpc := func(result any, method, params string) string {
		_, body := g.send(g.alice.EthereumURL, &auth.Call{Method: http.MethodPost, Target: "/" + rpcToken, Body: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":[%s]}`, method, params)})
		g.Check(json.Unmarshal([]byte(body), &struct{ Result any }{result}))
		return body
	}
	listed, err := g.client("backend").Addresses(g.Context(), api.AddressRange{Key: "hot", Prefix: "0", First: 7, Count: 1})
	g.Check(err)
	from := strings.ToLower(listed[0].Address)
	if body := rpc(nil, "eth_accounts", ""); !strings.Contains(body, `["`+from+`"]`) {
		g.Fatal(body)
	}

	var signature string
	if body := rpc(&signature, "personal_sign", `"0x6869","`+from+`"`); len(signature) != 132 {
		g.Fatal(body)
	}
	digest, _ := ecdsa.Keccak256.Sum([]byte("\x19Ethereum Signed Message:\n2hi"))
	signer, _, err := btcecdsa.RecoverCompact(append(unhex(signature)[64:], unhex(signature)[:64]...), digest[:])
	g.Check(err)
	if address, _ := ethereum.Address(signer.SerializeCompressed()); address != listed[0].Address {
		g.Errorf("signed by %s", address)
	}
	typed := `{"types":{"Note":[{"name":"n","type":"uint8"}]},"primaryType":"Note","domain":{"chainId":5,"verifyingContract":"` + from + `"},"message":{"n":1}}`
	if body := rpc(nil, "eth_signTypedData_v4", fmt.Sprintf("%q,%s", from, typed)); !strings.Contains(body, `"result":"0x`) || body != rpc(nil, "eth_signTypedData_v4", fmt.Sprintf("%q,%q", from, typed)) {
		g.Errorf("typed data as an object and as text: %s", body)
	}

	common := fmt.Sprintf(`"from":%q,"to":%[1]q,"nonce":"0x0","gas":"0x7530","input":"0x",`, from)
	access := fmt.Sprintf(`"accessList":[{"address":%q,"storageKeys":["0x%064x"]}]`, from, 1)
	for prefix, fields := range map[string]string{"0xf8": `"gasPrice":"0x2"`, "0x01": `"gasPrice":"0x2",` + access, "0x02": `"maxFeePerGas":"0x3","maxPriorityFeePerGas":"0x1",` + access} {
		var raw string
		tx := "{" + common + fields + `,"value":"0x3e8"}`
		if body := rpc(&raw, "eth_signTransaction", tx); !strings.HasPrefix(raw, prefix) || body != rpc(nil, "eth_signTransaction", tx) {
			g.Errorf("it is not the hex of its type, or a retry differs: %s", body)
		}
	}

	large := "{" + common + `"gasPrice":"0x2","value":"0x3e9"}`
	for range 3 {
		if body := rpc(nil, "eth_signTransaction", large); !strings.Contains(body, `"rule":"wallets"`) || !strings.Contains(body, `"final":true`) {
			g.Error(body)
		}
	}
	for name, s := range map[string]*Service{"alice.toml": g.alice, "bob.toml": g.bob} {
		path := filepath.Join(g.Dir, name)
		g.Check(s.Reload(sure(parseConfig(path, strings.Replace(sure(readText(path)), "max = 1000 }", "max = 1001 }", 1)))))
	}
	if body := rpc(nil, "eth_signTransaction", large); !strings.Contains(body, `"result":"0xf8`) || body != rpc(nil, "eth_signTransaction", large) {
		g.Errorf("once a rule allows it, it is still denied, or a retry differs: %s", body)
	}
}
