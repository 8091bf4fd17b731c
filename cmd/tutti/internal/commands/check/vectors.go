// Package check has the commands that check this build.
package check

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/internal/selfcheck/conformance/wallet"
)

// Commands returns the commands of this part of the help.
func Commands(u *ui.UI) []*cobra.Command {
	return []*cobra.Command{vectorsCommand(u), benchCommand(u)}
}

func vectorsCommand(u *ui.UI) *cobra.Command {
	return cmdline.WithSubcommands(&cobra.Command{
		Use:   "vectors",
		Short: "Download and run the official test vectors",
		Example: `  tutti vectors fetch
  tutti vectors run`,
	}, vectorsFetchCommand(u), vectorsRunCommand(u))
}

func vectorsFetchCommand(u *ui.UI) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch",
		Short: "Download the official test vectors into your cache",
		Long: `Download the official test vectors, at pinned commits, into your cache. Every
file must match its pinned SHA-256 sum, so a mirror need not be trusted. Files
that are already there and intact are not downloaded again.`,
		Example: `  tutti vectors fetch
  tutti vectors fetch --mirror https://mirror.example/github`,
	}
	mirror := cmd.Flags().String("mirror", vectors.Upstream, "the base `URL`, which serves OWNER/REPOSITORY/COMMIT/PATH")
	cmd.RunE = cmdline.Action(func(ctx context.Context, _ []string) error { return vectorsFetch(ctx, u, *mirror) })
	return cmd
}

func vectorsFetch(ctx context.Context, u *ui.UI, mirror string) error {
	base, err := url.Parse(mirror)
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") {
		return ui.Fail(ui.Usage, "--mirror is not a web address").WithHint("start it with https:// or http://")
	}
	dir, err := vectors.CacheDir()
	if err != nil {
		return err
	}
	u.Progress("Fetching the test vectors from %s", base.Redacted())
	written, err := vectors.Fetch(ctx, mirror, dir)
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return ui.Fail(ui.Local, "%w", err).WithHint("try again, or use another source with --mirror")
	}
	u.Progress("The vectors are in %s (%d files downloaded). Next: tutti vectors run", dir, len(written))
	return nil
}

const vectorsHint = "tutti vectors fetch downloads the official files; DIR or $TUTTI_VECTORS names a folder with one subfolder for each suite"

func vectorsRunCommand(u *ui.UI) *cobra.Command {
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
		RunE:              cmdline.Action(func(ctx context.Context, args []string) error { return vectorsRun(ctx, u, args) }),
	}
}

func vectorsRun(ctx context.Context, u *ui.UI, args []string) error {
	dir, err := vectorsDir(args)
	if err != nil {
		return ui.Fail(ui.Usage, "%w", err).WithHint(vectorsHint)
	}
	suites, err := ui.Await(ctx, func() ([]conformance.Suite, error) { return conformance.Run(os.DirFS(dir), wallet.Suites()...) })
	if errors.Is(err, conformance.ErrNoSuites) {
		return ui.Fail(ui.Usage, "%s: %w", dir, err).WithHint(vectorsHint)
	}
	if err != nil {
		return err
	}
	u.Progress("Vectors from %s", dir)
	failed := false
	for _, suite := range suites {
		u.Result(newSuiteEvent(suite))
		failed = failed || suite.Failed() > 0
	}
	if absent := absentVectors(dir); len(absent) > 0 {
		u.Progress("Absent, so not run: %s. tutti vectors fetch downloads a full set.", strings.Join(absent, ", "))
	}
	if failed {
		return ui.ErrAnsweredNo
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

type suiteFields struct {
	Name     string   `json:"name"`
	Passed   int      `json:"passed"`
	Failed   int      `json:"failed"`
	Failures []string `json:"failures"`
	Skipped  []string `json:"skipped,omitempty"` // optional files that are absent
}

func newSuiteEvent(suite conformance.Suite) ui.Event {
	e := suiteFields{Name: suite.Name, Passed: suite.Passed(), Failed: suite.Failed(), Failures: []string{}, Skipped: suite.Skipped}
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
	lines := append([]string{fmt.Sprintf("%s: %d passed, %d failed", e.Name, e.Passed, e.Failed)}, e.Failures...)
	for _, name := range e.Skipped {
		lines = append(lines, name+": skipped, an optional file with no upstream copy")
	}
	return ui.NewEvent("suite", e, strings.Join(lines, "\n  "))
}
