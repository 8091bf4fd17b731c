//go:build unix

package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestServeScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/serve",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[launchedKey{}] = map[string]launched{}
			return setForeignValues(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "field": scriptField, "save": scriptSave, "mode": scriptMode,
			"launch": scriptLaunch, "finish": scriptFinish, "signal": scriptSignal, "await-text": scriptAwaitText,
			"await-page": scriptAwaitPage, "receive": scriptReceive, "certificate": scriptCertificate,
		},
	})
}

// signal VARIABLE HUP|TERM|STOP|CONT|KILL signals a launched command.
func scriptSignal(ts *testscript.TestScript, _ bool, args []string) {
	cmd := ts.Value(launchedKey{}).(map[string]launched)[args[0]]
	ts.Check(cmd.Process.Signal(map[string]syscall.Signal{
		"HUP": syscall.SIGHUP, "TERM": syscall.SIGTERM, "STOP": syscall.SIGSTOP, "CONT": syscall.SIGCONT, "KILL": syscall.SIGKILL,
	}[args[1]]))
}

// await-text PATTERN FILE waits until the file matches.
func scriptAwaitText(ts *testscript.TestScript, _ bool, args []string) {
	awaitMatch(ts, args[0], func() string { return ts.ReadFile(args[1]) })
}

// await-page PATTERN URL waits until the page matches.
func scriptAwaitPage(ts *testscript.TestScript, _ bool, args []string) {
	awaitMatch(ts, args[0], func() string {
		response, err := http.Get(args[1])
		ts.Check(err)
		page, err := io.ReadAll(response.Body)
		ts.Check(errors.Join(err, response.Body.Close()))
		return string(page)
	})
}

func awaitMatch(ts *testscript.TestScript, expression string, read func() string) {
	pattern := regexp.MustCompile(expression)
	for start := time.Now(); !pattern.MatchString(read()); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			ts.Fatalf("no match in:\n%s", read())
		}
	}
}

// certificate FILE writes a key and its self-signed certificate for loopback.
func scriptCertificate(ts *testscript.TestScript, _ bool, args []string) {
	public, private, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	ts.Check(errors.Join(certErr, keyErr, os.WriteFile(ts.MkAbs(args[0]), both, 0o600)))
}

// receive VARIABLE FILE starts a server that adds the path and the body of each request to the file.
func scriptReceive(ts *testscript.TestScript, _ bool, args []string) {
	file, err := os.Create(ts.MkAbs(args[1]))
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(file, "%s %s\n", r.URL.Path, body)
	}))
	ts.Defer(func() {
		server.Close()
		_ = file.Close()
	})
	ts.Setenv(args[0], server.URL)
}
