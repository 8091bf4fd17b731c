package service

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/service/api"
)

const createRule = `[[create]]
name = "customers"
callers = ["backend"]
keys = ["c-*"]
like = "hot"
schemes = ["frost-ed25519"]
purposes = ["message"]
max_keys = 5
`

func TestMistakesInCreate(t *testing.T) {
	s := clitest.New(t)
	alice := s.CreateKey(member.KeySpec{Name: "hot", Scheme: "frost-ed25519", Members: 3, Threshold: 2}, member.Options{})[0]
	for _, c := range [][3]string{
		{`max_keys = 5`, `max_keys = 6`, `^<nil>$`},
		{`name = "customers"`, ``, `line 23: create.1.name`},
		{`max_keys = 5`, "max_keys = 5\n" + createRule, `line 32: create.2.name`},
		{"\"customers\"\ncallers = [\"backend\"]", "'c'\ncallers = ['backnd']", `line 25: create.1.callers: no ..caller`},
		{`["c-*"]`, `["c-*-x"]`, `line 26: create.1.keys`},
		{`["c-*"]`, `[]`, `line 26: create.1.keys`},
		{`like = "hot"`, `like = "hot*"`, `line 27: create.1.like`},
		{`like = "hot"`, `like = "cold"`, `line 27: create.1.like: .*no key "cold"`},
		{`like = "hot"`, "like = 'hot'\nthreshold = 1", `line 28: there is no setting create.threshold`},
		{`[relay]`, "signers = ['alice', 'bob']\n[relay]", `line 28: create.1.like: .*leaves out carol`},
		{`["frost-ed25519"]`, `["*"]`, `line 28: create.1.schemes: .*no scheme`},
		{`["frost-ed25519"]`, `["musig2"]`, `line 28: create.1.schemes: .*needs every member`},
		{`["message"]`, `["ethereum"]`, `line 29: create.1.purposes`},
		{`purposes = ["message"]`, ``, `line 23: create.1.purposes`},
		{`max_keys = 5`, ``, `line 23: create.1.max_keys`},
	} {
		config, err := parseConfig("tutti.toml", strings.Replace(sample+createRule, c[0], c[1], 1))
		if err == nil {
			err = config.Check(alice)
		}
		if err != nil && !errors.Is(err, ErrConfig) || !regexp.MustCompile(c[2]).MatchString(fmt.Sprint(err)) {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestCreateOverHTTP(t *testing.T) {
	s := clitest.New(t)
	members := s.CreateKey(member.KeySpec{Name: "hot", Scheme: "frost-ed25519", Members: 2}, member.Options{})
	public, key, _ := ed25519.GenerateKey(nil)
	relay := "relay.server.listen = '127.0.0.1:0'"
	config := func(who int, more string) *Config {
		c, err := parseConfig(filepath.Join(s.Dir, "tutti.toml"), fmt.Sprintf(`listen = "127.0.0.1:0"
			state = "state-%d"
			deadline = "%s"
			%s
			caller = [{ name = "backend", public_key = "%x" }]
			rule = [{ name = "all", callers = ["*"], keys = ["*"], allow = ["message"] }]
			%s`, who, []string{"1m", "100ms"}[who], relay, public, more))
		s.Check(err)
		return c
	}
	var signers []*Service
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	s.Check(err)
	t.Cleanup(func() { s.Check(log.Close()) })
	for who, m := range members {
		signer, err := Start(config(who, ""), m, slog.New(slog.NewJSONHandler(log, nil)))
		s.Check(err)
		t.Cleanup(func() { s.Check(signer.Close(t.Context())) })
		signers = append(signers, signer)
		relay = fmt.Sprintf("relay.url = %q", signers[0].RelayURL)
	}
	const body = `{"name":"c-1","scheme":"frost-ed25519"}`
	send := func(at int, body, authorization string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, signers[at].URL+"/v1/keys", strings.NewReader(body))
		s.Check(err)
		request.Header.Set("Authorization", authorization)
		response, err := http.DefaultClient.Do(request)
		s.Check(err)
		answer, err := io.ReadAll(response.Body)
		s.Check(errors.Join(err, response.Body.Close()))
		return response.StatusCode, string(answer)
	}
	signed := func(target, body string, lifetime time.Duration) string {
		authorization, err := (&api.Call{Method: http.MethodPost, Target: target, Body: []byte(body)}).Authorization("backend", key, time.Now().Add(lifetime))
		s.Check(err)
		return authorization
	}
	want := func(status int, text, body, authorization string) {
		t.Helper()
		if got, answer := send(0, body, authorization); got != status || !strings.Contains(answer, text) {
			t.Errorf("got %d %s, want %d with %s", got, answer, status, text)
		}
	}
	first, large := signed("/v1/keys", body, time.Minute), body+strings.Repeat(" ", 4096)
	want(http.StatusForbidden, `"rule":"default"`, body, first)
	want(http.StatusConflict, "replayed", body, first)
	want(http.StatusUnauthorized, "unauthenticated", body, signed("/v1/sign", body, time.Minute))
	want(http.StatusBadRequest, "at most 5m", body, signed("/v1/keys", body, time.Hour))
	want(http.StatusRequestEntityTooLarge, "4 KiB", large, signed("/v1/keys", large, time.Minute))
	s.Check(signers[0].Reload(config(0, createRule)))
	want(http.StatusForbidden, `"signer":"bob"`, body, signed("/v1/keys", body, time.Minute))
	s.Check(signers[1].Reload(config(1, createRule)))

	// Alice's home cannot be written for now, so the key outlasts Bob's deadline.
	release, err := lockfile.Try(filepath.Join(s.Dir, "alice", "locks", "write"))
	s.Check(err)
	status, answer := http.StatusServiceUnavailable, ""
	for start := time.Now(); status == http.StatusServiceUnavailable && time.Since(start) < 20*time.Second; {
		status, answer = send(1, body, signed("/v1/keys", body, time.Minute))
	}
	if release(); status != http.StatusAccepted || answer != `{"state":"making"}`+"\n" {
		t.Errorf("%d %s", status, answer)
	}
	client := &api.Client{Nodes: []string{signers[1].URL}, Caller: "backend", Key: key}
	made, err := client.CreateKey(t.Context(), api.KeyRequest{Name: "c-1", Scheme: "frost-ed25519"})
	s.Check(err)
	if fmt.Sprint(made.NotBackedUp, made.Key.Members, made.Key.Threshold) != "[alice bob] [alice bob] 2" || !strings.Contains(made.Warning, "lost if 1 of its 2") {
		t.Errorf("%+v, %+v", made, made.Key)
	}
	want(http.StatusOK, made.Key.PublicKey, body, signed("/v1/keys", body, time.Minute))

	result, err := client.Sign(t.Context(), api.Request{ID: "1", Key: "c-1", Payload: "hello"})
	s.Check(err)
	if !ed25519.Verify(sure(hex.DecodeString(made.Key.PublicKey)), []byte("hello"), sure(hex.DecodeString(result.Signatures[0].Signature))) {
		t.Error("the new key's signature is invalid")
	}
	if logged := sure(os.ReadFile(log.Name())); bytes.Count(logged, []byte("has no backup")) != 2 {
		t.Errorf("%s", logged)
	}
}
