package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// These scripts start with the files in inputs, some of which are binary.
func TestKeyFiles(t *testing.T) {
	const dir = "testdata/keyfiles"
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_RUNTIME_DIR", env.Getenv("TMPDIR"))
			return os.CopyFS(env.WorkDir, os.DirFS(dir+"/inputs"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "field": scriptField, "save": scriptSave},
	})
}
