package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/internal/selfcheck/conformance/wallet"
)

const vectorsHint = "tutti vectors fetch downloads the official files; DIR or $TUTTI_VECTORS names a folder with one subfolder for each suite"

func (a *app) vectorsRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run [DIR]",
		Short: "Run the official test vectors against this build",
		Long: `Run the official test vectors against this build, and list the cases that fail.
The exit code is 1 if any does.

Without DIR, the vectors come from $TUTTI_VECTORS, from ../shared/vectors beside
a clone of the project, or from the cache that tutti vectors fetch fills.`,
		Example: `  tutti vectors run
  tutti vectors run ./vectors --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              a.action(a.vectorsRun),
	}
}

func (a *app) vectorsRun(ctx context.Context, args []string) error {
	dir, err := vectorsDir(args)
	if err != nil {
		return fail(classUsage, "%w", err).withHint(vectorsHint)
	}
	suites, err := await(ctx, func() ([]conformance.Suite, error) { return conformance.Run(os.DirFS(dir), wallet.Suites()...) })
	if errors.Is(err, conformance.ErrNoSuites) {
		return fail(classUsage, "%s: %w", dir, err).withHint(vectorsHint)
	}
	if err != nil {
		return err
	}
	a.out.progress("Vectors from %s", dir)
	failed := false
	for _, suite := range suites {
		a.out.result(newSuiteEvent(suite))
		failed = failed || suite.Failed() > 0
	}
	if absent := absentVectors(dir); len(absent) > 0 {
		a.out.progress("Absent, so not run: %s. tutti vectors fetch downloads a full set.", strings.Join(absent, ", "))
	}
	if failed {
		return errAnsweredNo
	}
	return nil
}

func vectorsDir(args []string) (string, error) {
	if len(args) == 0 {
		return vectors.Locate()
	}
	info, err := os.Stat(args[0])
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a folder", args[0])
	}
	return args[0], err
}

// absentVectors names the files, or whole suites, that a download would add.
func absentVectors(dir string) (absent []string) {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	for _, file := range append(vectors.Manifest(), vectors.WalletManifest()...) {
		suite, _, _ := strings.Cut(file.Name, "/")
		switch {
		case file.Extracted:
		case !exists(suite):
			absent = append(absent, suite)
		case !exists(file.Name):
			absent = append(absent, file.Name)
		}
	}
	return slices.Compact(absent)
}

type suiteEvent struct {
	Name     string   `json:"name"`
	Passed   int      `json:"passed"`
	Failed   int      `json:"failed"`
	Failures []string `json:"failures"`
	Skipped  []string `json:"skipped,omitempty"` // optional files that are absent
}

func newSuiteEvent(suite conformance.Suite) suiteEvent {
	e := suiteEvent{Name: suite.Name, Passed: suite.Passed(), Failed: suite.Failed(), Failures: []string{}, Skipped: suite.Skipped}
	for _, c := range suite.Cases {
		if c.OK {
			continue
		}
		place := strings.TrimSpace(c.File + " " + c.Group)
		if c.Index != conformance.NoIndex {
			place += fmt.Sprint(" case ", c.Index)
		}
		if c.Comment != "" {
			place += " (" + c.Comment + ")"
		}
		e.Failures = append(e.Failures, text.Escape(fmt.Sprintf("%s: expected %s, got %s", place, c.Expected, c.Got)))
	}
	return e
}

func (suiteEvent) kind() string { return "suite" }

func (e suiteEvent) human() string {
	lines := append([]string{fmt.Sprintf("%s: %d passed, %d failed", e.Name, e.Passed, e.Failed)}, e.Failures...)
	for _, name := range e.Skipped {
		lines = append(lines, name+": skipped, an optional file with no upstream copy")
	}
	return strings.Join(lines, "\n  ")
}
