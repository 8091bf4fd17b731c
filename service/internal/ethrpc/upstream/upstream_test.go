package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

const credentials = "/v3/SECRET-in-the-path?key=SECRET%2Bin-the-query"

// nodeThat names its chain, and leaves every other call to answer.
func nodeThat(t *testing.T, answer http.HandlerFunc) (*Client, *httptest.Server) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "eth_chainId") {
			fmt.Fprint(w, `{"result":"0x5"}`)
		} else {
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return New(strings.Replace(server.URL, "//", "//SECRET-user:SECRET-password@", 1)+credentials, 5, nil), server
}

func says(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestFailuresNameTheirCauseAndNoCredential(t *testing.T) {
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	for _, c := range []struct {
		answer    http.HandlerFunc
		want      string
		isRefusal bool
	}{
		{http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP, "redirects", false},
		{says(500, "<html>SECRET"), "HTTP 500", false},
		{says(429, ""), "-32005", false},
		{says(200, "<html>"), "not JSON-RPC", false},
		{says(200, "{}"), "not JSON-RPC", false},
		{says(200, `{"result":"`+strings.Repeat("0", maxAnswerSize)+`"}`), "more than 16 MiB", false},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "broke the connection", false},
		{says(200, `{"error":{"code":429,"message":"slow down"}}`), "slow down", false},
		{says(500, `{"error":{"code":3,"message":"no","data":"0x01"}}`), `"data":"0x01"`, false},
		{says(200, `{"error":{"code":3,"message":"a\u001b[2J\nb\u202e","data":{"data":"0x02","state":"SECRET"}}}`), `{"code":3,"message":"a [2J b ","data":"0x02"}`, true},
		{says(400, `{"error":{"code":-32015,"message":"no","data":"Reverted 0x03"}}`), `"data":"0x03"`, true},
		{func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			fmt.Fprintf(w, `{"error":{"code":1,"message":"%s %s %s %s %s"}}`, r.URL, r.URL.Query().Get("key"), user, password, r.Header.Get("Authorization"))
		}, "[hidden] [hidden] [hidden] Basic [hidden]", true},
	} {
		client, _ := nodeThat(t, c.answer)
		_, err := client.Forward(t.Context(), "eth_call", nil)
		failure, _ := errors.AsType[*jsonrpc.Error](err)
		text, _ := json.Marshal(failure)
		if !strings.Contains(string(text), c.want) || strings.Contains(string(text), "SECRET") || IsRefusal(err) != c.isRefusal {
			t.Errorf("got %s, want %s", text, c.want)
		}
	}
	if followed.Load() {
		t.Error("a redirect was followed")
	}
}

func TestANodeThatIsSlowDownOrAnImpostor(t *testing.T) {
	client, server := nodeThat(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, slow := client.Forward(ctx, "eth_call", nil)
	server.Close()
	impostor := httptest.NewTLSServer(nil)
	defer impostor.Close()
	for want, err := range map[string]error{
		"did not answer in time": slow,
		"refused the connection": New(server.URL+credentials, 5, nil).CheckChain(t.Context()),
		"is not trusted":         New(impostor.URL+credentials, 5, nil).CheckChain(t.Context()),
	} {
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "SECRET") || strings.Contains(got, "127.0.0.1") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAResultHidesCredentials(t *testing.T) {
	client, _ := nodeThat(t, says(200, `{"result":"v3/SECRET-in-the-path"}`))
	if result, err := client.Forward(t.Context(), "web3_clientVersion", nil); string(result) != `"v3/[hidden]"` {
		t.Error(string(result), err)
	}
}

func TestAKeyInTheHostNameIsHidden(t *testing.T) {
	if got := secretsIn("https://SECRET0123456789.mainnet.example").fromText("no key SECRET0123456789 on mainnet"); got != "no key [hidden] on mainnet" {
		t.Error(got)
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(200, []byte(`{"result":["SECRET-in-the-path"]}`))
	f.Add(200, []byte(`{"result":"\u0010123456789012345678"}`))
	f.Add(400, []byte(`{"error":{"code":3,"message":"SECRET-in-the-path\n","data":{"data":"0x01"}}}`))
	hidden := secretsIn("https://localhost" + credentials + "&n=0123456789012345678")
	f.Fuzz(func(t *testing.T, status int, body []byte) {
		result, err := readAnswer(status, body, hidden)
		if err == nil && !json.Valid(result) || strings.Contains(fmt.Sprint(string(result), err), "SECRET-in-the-path") {
			t.Fatal(string(result), err)
		}
		if err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Fatalf("%q", err)
		}
	})
}
