//go:build unix

package main

import (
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
		},
	})
}

// signal VARIABLE HUP|TERM|STOP|CONT signals a launched command.
func scriptSignal(ts *testscript.TestScript, _ bool, args []string) {
	cmd := ts.Value(launchedKey{}).(map[string]launched)[args[0]]
	ts.Check(cmd.Process.Signal(map[string]syscall.Signal{
		"HUP": syscall.SIGHUP, "TERM": syscall.SIGTERM, "STOP": syscall.SIGSTOP, "CONT": syscall.SIGCONT,
	}[args[1]]))
}

// await-text PATTERN FILE waits until the file matches.
func scriptAwaitText(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for start := time.Now(); !pattern.MatchString(ts.ReadFile(args[1])); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			ts.Fatalf("no match in:\n%s", ts.ReadFile(args[1]))
		}
	}
}
