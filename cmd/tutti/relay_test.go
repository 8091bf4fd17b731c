package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tutti/tutti/cmd/tutti/internal/local"
)

func TestRelayScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the script sends signals")
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/relay",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[launchedKey{}] = map[string]launched{}
			return setForeignValues(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "field": scriptField, "btcec-verify": scriptBtcecVerify,
			"launch": scriptLaunch, "finish": scriptFinish,
		},
	})
}

type launchedKey struct{}

type launched struct {
	*exec.Cmd
	events *bufio.Reader
}

// launch VARIABLE FIELD ARG... starts tutti, and waits for that field of its first event.
// Its standard error goes to VARIABLE.log.
func scriptLaunch(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("tutti", append(args[2:], "--json", "--timeout", "3m")...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), os.Environ()
	for _, name := range []string{local.PassphraseVariable, "TUTTI_NATS_TOKEN", "XDG_RUNTIME_DIR", "TMPDIR"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	log, err := os.Create(ts.MkAbs(args[0] + ".log"))
	ts.Check(err)
	defer func() { ts.Check(log.Close()) }()
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	ts.Defer(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // both fail after finish
	events := bufio.NewReader(stdout)
	line, err := events.ReadBytes('\n')
	ts.Check(err)
	var event map[string]any
	ts.Check(json.Unmarshal(line, &event))
	value, ok := event[args[1]].(string)
	if !ok {
		ts.Fatalf("no %s in %s", args[1], line)
	}
	ts.Setenv(args[0], value)
	ts.Value(launchedKey{}).(map[string]launched)[args[0]] = launched{cmd, events}
}

// finish VARIABLE [interrupt] waits for that command to succeed, and prints its other events.
func scriptFinish(ts *testscript.TestScript, _ bool, args []string) {
	cmd := ts.Value(launchedKey{}).(map[string]launched)[args[0]]
	if len(args) > 1 {
		ts.Check(cmd.Process.Signal(os.Interrupt))
	}
	_, err := io.Copy(ts.Stdout(), cmd.events)
	ts.Check(err)
	ts.Check(cmd.Wait())
}
