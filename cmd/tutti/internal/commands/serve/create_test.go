package serve

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/service/api"
)

func TestANewKeyTakesTwoSignersWord(t *testing.T) {
	t.Parallel()
	signer := func(code int, answer api.KeyAnswer) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			_ = json.NewEncoder(w).Encode(answer)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	giving := func(publicKey string) string {
		return signer(http.StatusOK, api.KeyAnswer{State: api.StateMade, Key: &api.Key{Name: "k", PublicKey: publicKey}})
	}
	alice, bob, liar := giving("aa"), giving("aa"), giving("ee")
	denying := signer(http.StatusForbidden, api.KeyAnswer{State: api.StateDenied, Error: &api.Error{Code: api.CodeDenied, Message: "no rule"}})
	keyFile := filepath.Join(t.TempDir(), "caller.pem")
	if err := makeCallerKey(&ui.UI{Stdout: io.Discard}, keyFile); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		nodes []string
		exit  int
		said  string
	}{
		{[]string{alice, bob}, 0, ""},
		{[]string{alice, denying, bob}, 0, ""},
		{[]string{alice, alice + "/"}, 0, "one signer's word"},
		{[]string{liar, liar, alice, bob}, 3, "different keys"},
		{[]string{liar, denying}, 1, "only one signer has given the key; " + denying + ": no rule"},
	} {
		var stdout, stderr bytes.Buffer
		u := &ui.UI{Stdout: &stdout, Stderr: &stderr}
		cmd := callerCreateCommand(u)
		cmd.SilenceErrors, cmd.SilenceUsage = true, true
		cmd.Flags().Duration("timeout", 0, "")
		cmd.SetArgs([]string{"k", "--scheme", "s", "--as", "backend", "--caller-key", keyFile, "--url", strings.Join(c.nodes, ",")})
		exit := u.Exit(cmd.ExecuteContext(t.Context()))
		if exit != c.exit || (stdout.Len() > 0) != (exit == 0) || !strings.Contains(stderr.String(), c.said) || c.said == "" && stderr.Len() > 0 {
			t.Errorf("%v: exit code %d, with %q and %q", c.nodes, exit, &stdout, &stderr)
		}
	}
}
