package webhook

import (
	"bytes"
	"context"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func init() {
	pauses = []time.Duration{0, 0, 0}
	// Package http reads these once.
	for name, value := range map[string]string{"HTTP_PROXY": "127.0.0.1:1", "HTTPS_PROXY": "127.0.0.1:1", "NO_PROXY": "", "no_proxy": ""} {
		_ = os.Setenv(name, value)
	}
}

var notice = Notice{Signer: "alice", Rule: "<!channel>", WaitingFor: []string{"dana", "erin"}, Expires: time.Unix(2e9, 0)}

func TestOnlyLoopbackMayGoWithoutTLS(t *testing.T) {
	for address, isFine := range map[string]bool{
		"https://hooks.example/secret": true, "http://127.0.0.1:1/secret": true, "http://[::1]/secret": true, "http://localhost/secret": true,
		"http://hooks.example/secret": false, "http://127.0.0.1@hooks.example/secret": false, "http://localhost.example/secret": false,
		"ftp://127.0.0.1/secret": false, "https:///secret": false, "https://a b/secret": false, "secret": false,
	} {
		if err := CheckURL(address); (err == nil) != isFine || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestNoProxySeesTheAddress(t *testing.T) {
	for address, want := range map[string]bool{"https://hooks.example/secret": true, "http://LocalHost/secret": false} {
		proxy, err := New(address, nil, nil).client.Transport.(*http.Transport).Proxy(httptest.NewRequest(http.MethodPost, address, nil))
		if err != nil || CheckURL(address) != nil || (proxy != nil) != want {
			t.Errorf("%s goes through %v: %v", address, proxy, err)
		}
	}
}

func TestWhatIsRetried(t *testing.T) {
	for _, c := range []struct {
		codes []int
		want  string
	}{
		{[]int{204}, ""}, {[]int{500, 429, 200}, ""}, {[]int{503, 503, 503, 503}, "503"}, {[]int{404}, "404"}, {[]int{307}, "no redirect"},
	} {
		var posts atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.codes[min(int(posts.Add(1)), len(c.codes))-1])
		}))
		err := New(server.URL, nil, nil).deliver(t.Context(), nil)
		if server.Close(); int(posts.Load()) != len(c.codes) || (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: %d posts, and %v", c.codes, posts.Load(), err)
		}
	}
}

func TestErrorsNameTheCauseAndNotTheAddress(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	for address, want := range map[string]string{untrusted.URL: "certificate", silent.URL: "not answered", closed.URL: "connect"} {
		s := New(address+"/secret", nil, nil)
		if address == silent.URL {
			s.client.Timeout = 50 * time.Millisecond
		}
		if _, err := s.post(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "127.") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASlowReceiverBlocksNobody(t *testing.T) {
	bodies := make(chan string)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer server.Close()
	var logged bytes.Buffer
	var lost atomic.Int32
	s := New(server.URL, slog.New(slog.NewTextHandler(&logged, nil)), func() { lost.Add(1) })
	for range maxQueued + 5 {
		s.Announce(notice)
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	const want = `{"event":"held","text":"Tutti: the signer alice holds a request under the rule \"\u0026lt;!channel\u0026gt;\" until 2033-05-18 03:33 UTC. ` +
		`It waits for dana, erin to run tutti approve.","signer":"alice","rule":"\u003c!channel\u003e","waiting_for":["dana","erin"],"expires":"2033-05-18T03:33:20Z"}`
	for range maxQueued {
		if got := <-bodies; got != want {
			t.Error(got)
		}
	}
	stop()
	if running.Wait(); lost.Load() != 5 || strings.Count(logged.String(), "notices=5") != 1 {
		t.Errorf("%d were lost: %s", lost.Load(), &logged)
	}
}
