package ethrpc

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/ethrpc/outbox"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
	"github.com/tutti/tutti/service/internal/refusal"
)

const (
	token   = "0123456789abcdef0123456789abcdef"
	account = "0x00000000000000000000000000000000000000aa"
	legacy  = `"from":"` + account + `","to":"` + account + `","nonce":"0x0","gas":"0x5208","gasPrice":"0x1"`
)

// denier denies every request, with its id for a message.
type denier struct{}

func (denier) IsDeniedByRule(_, _ string) bool { return false }

func (denier) Lookup(context.Context, string, string) api.Answer { return api.Answer{} }

func (denier) Sign(_ context.Context, call *auth.Call) api.Answer {
	var request api.Request
	err := json.Unmarshal(call.Body, &request)
	return api.Answer{State: api.StateDenied, Error: refusal.New(api.CodeDenied, "asked %s %s %v", request.Chain, request.ID, err)}
}

// endpoint has no upstream.
func endpoint() *Endpoint {
	return &Endpoint{
		Token: token, Origins: []string{"http://localhost:3000"}, Accounts: []signer.Account{{Address: account, Key: "hot"}},
		Signer: signer.Signer{ChainID: 5, Caller: "tool", Key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), Service: denier{}},
	}
}

func rpc(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":[%s]}`, method, params)
}

// typed declares a domain with only a name.
func typed(domain string) string {
	return rpc("eth_signTypedData_v4", `"`+account+`",{"types":{"EIP712Domain":[{"name":"name","type":"string"}],"Note":[]},"primaryType":"Note","message":{},"domain":{`+domain+`}}`)
}

func post(url, body string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodPost, url, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	endpoint().ServeHTTP(w, r)
	return w
}

func TestGuards(t *testing.T) {
	const local = "http://127.0.0.1:8545/"
	basic := httptest.NewRequest(http.MethodPost, local, nil)
	basic.SetBasicAuth("any", token)
	for _, c := range []struct {
		want    int
		url     string
		headers []string
	}{
		{200, local + token, nil},
		{200, "http://localhost:8545/", []string{"Authorization", "bearer " + token}},
		{200, "http://[::1]:8545/", []string{"Authorization", basic.Header.Get("Authorization")}},
		{200, local + token, []string{"Origin", "http://localhost:3000"}},
		{401, local, nil},
		{401, local + token[1:], nil},
		{401, local, []string{"Authorization", "Bearer " + token + "0"}},
		{403, "http://rebound.example:8545/" + token, nil},
		{403, "http://127.0.0.1.example/" + token, nil},
		{403, local + token, []string{"Origin", "http://localhost:3001"}},
		{403, local + token, []string{"Origin", "null"}},
		{403, local + token, []string{"Origin", ""}},
	} {
		w := post(c.url, rpc("eth_accounts", ""), c.headers...)
		if w.Code != c.want || strings.Contains(w.Body.String(), account) != (c.want == http.StatusOK) {
			t.Errorf("%+v: %d %s", c, w.Code, w.Body)
		}
	}
	if w := post(local+token, strings.Repeat(" ", maxBodySize+1)); w.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("a large body: %d", w.Code)
	}
}

var answers = map[string]string{
	`{`: `"id":null,"error":{"code":-32700`,
	`{"jsonrpc":"2.0","id":true,"method":"eth_chainId"}`: `"id":null,"error":{"code":-32600`,
	`[]`:                                    `-32600`,
	`[1]`:                                   `[{"jsonrpc":"2.0","id":null,"error":{"code":-32600`,
	rpc("eth_chainId", ""):                  `{"jsonrpc":"2.0","id":1,"result":"0x5"}`,
	rpc("eth_sign", `"`+account+`","0x68"`): `asked eip155 eth-`,
	rpc("net_version", ""):                  `"result":"5"`,
	rpc("eth_requestAccounts", ""):          account,
	rpc("eth_blockNumber", ""):              `without upstream`,
	rpc("wallet_sendTransaction", "{"+legacy+"}"):                                     `without upstream`,
	rpc("eth_signTransaction", `{"from":"`+account+`"}`):                              `give the nonce, the gas and the fees`,
	rpc("eth_signAuthorization", `"`+account+`",{"address":"`+account+`"}`):           `give the nonce`,
	rpc("eth_signAuthorization", `"`+account+`",{"address":"`+account+`","nonce":1}`): `asked eip155:5 eth-`,
	rpc("eth_signTypedData", `[],"`+account+`"`):                                      `typed data of EIP-712`,
	strings.Replace(typed(`"name":""`), "_v4", "_v3", 1):                              `asked eip155 eth-`,
	rpc("eth_chainId", strings.Repeat(" ", maxCallSize)):                              `call too large`,
	rpc("eth_sign", ""): `-32602`,
	"[" + strings.Repeat(rpc("eth_chainId", "")+",", maxBatch) + "1]":            `batch too large`,
	`[{"jsonrpc":"2.0","method":"eth_accounts"},` + rpc("eth_chainId", "") + "]": `[{"jsonrpc":"2.0","id":1,"result":"0x5"}]`,
	rpc("personal_sign", `"hello","`+account+`"`):                                `-32602`,
	rpc("personal_sign", `"0x","`+account+`"`):                                   `asked eip155 eth-`,
	rpc("personal_sign", `"0x68","0x01"`):                                        `-32000,"message":"unknown account`,
	rpc("eth_signTransaction", "null"):                                           `-32602`,
	rpc("eth_signTransaction", " {"+legacy+"}"):                                  `asked eip155:5 eth-`,
	rpc("eth_signTransaction", `{"chainId":null,"proofs":null,`+legacy+"}"):      `asked eip155:5 eth-`,
	typed(`"name":"","salt":"","chainId":null`):                                  `asked eip155 eth-`,
	typed(`"name":"a","name":"b"`):                                               `-32602`,
	rpc("eth_signTransaction", `{"chainId":"0x1",`+legacy+"}"):                   `chainId does not match`,
	rpc("eth_signTransaction", `{"nonce":"0x1",`+legacy+"}"):                     `-32602`,
	rpc("eth_signTypedData_v4", `"`+account+`",{`+legacy+"}"):                    `-32602`,
}

func TestAnswers(t *testing.T) {
	for body, want := range answers {
		if got := post("http://localhost/"+token, body).Body.String(); !strings.Contains(got, want) {
			t.Errorf("%.200s\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestTheIDFollowsTheContent(t *testing.T) {
	ask := func(extra string) string {
		return post("http://localhost/"+token, rpc("eth_signTransaction", "{"+legacy+extra+"}")).Body.String()
	}
	if first := ask(`,"value":"0x1"`); first != ask(`, "value": "0x1"`) || first == ask(`,"value":"0x2"`) {
		t.Error(first)
	}
}

func TestEverySpellingOfATransactionIsTheSameRequest(t *testing.T) {
	ask := func(fields string) string {
		return post("http://localhost/"+token, rpc("eth_signTransaction", `{"from":"`+account+`","nonce":0,"data":"0x00",`+fields+"}")).Body.String()
	}
	for plain, other := range map[string]string{
		`"type":0,"gas":60000,"gasPrice":1`:                              `"type":"legacy","gasLimit":{"type":"BigNumber","hex":"0xea60"},"gasPrice":" 0X01"`,
		`"type":1,"gas":60000,"gasPrice":1`:                              `"type":"eip2930","gas":"60000","gasPrice":{"hex":"0x01","type":"BigNumber"}`,
		`"type":2,"gas":60000,"maxFeePerGas":1,"maxPriorityFeePerGas":1`: `"type":"eip1559","gas":60000,"maxFeePerGas":1,"maxPriorityFeePerGas":1`,
	} {
		if got := ask(other); got != ask(plain) || !strings.Contains(got, "asked eip155:5") {
			t.Errorf("%s: %s", other, got)
		}
	}
	// An unset variable must not turn a call into a deployment.
	if got := ask(`"to":"","gas":60000,"gasPrice":1`); !strings.Contains(got, `-32602,"message":"to: `) {
		t.Error(got)
	}
}

func FuzzBody(f *testing.F) {
	for body := range answers {
		if len(body) < 1000 {
			f.Add([]byte(body))
		}
	}
	e := endpoint()
	f.Fuzz(func(t *testing.T, body []byte) {
		if _, err := json.Marshal(e.answerBody(t.Context(), outbox.NewExchange(t.Context()), body)); err != nil {
			t.Fatal(err)
		}
	})
}
