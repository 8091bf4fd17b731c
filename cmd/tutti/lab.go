package main

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/lab"
)

func (a *app) labCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Run MuSig2 in your browser, and break the designs before it",
		Long: `Open the lab: a page on which you run real MuSig2 and break the designs that
came before it. Everything happens in the browser; this command serves static
files until it is interrupted or --timeout has passed.

A release binary has the lab inside. Any other builds it once from its own
source, or from the clone in $TUTTI_SOURCE, which needs only Go. The official
test vectors are included if they are on this machine (see tutti vectors).`,
		Example: `  tutti lab
  tutti lab --listen 127.0.0.1:0 --no-open --json
  tutti lab --export ./public`,
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	listen := flags.String("listen", labAddress, "serve at `ADDR`, as HOST:PORT; port 0 picks a free one")
	noOpen := flags.Bool("no-open", false, "do not open a browser")
	export := flags.String("export", "", "write static files into `DIR` (new, empty or an earlier export) and exit")
	completeFlag(cmd, "listen")
	must(cmd.MarkFlagDirname("export"))
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		switch {
		case !flags.Changed("export"):
			return a.serveLab(ctx, *listen, flags.Changed("listen"), !*noOpen)
		case flags.Changed("listen"):
			return fail(classUsage, "--export serves nothing, so it takes no --listen").withHint("give one of the two")
		case *export == "":
			return fail(classUsage, "--export needs a folder").withHint("for example: tutti lab --export ./public")
		}
		return a.exportLab(ctx, *export)
	})
	return cmd
}

func (a *app) loadLab(ctx context.Context) (*lab.Site, error) {
	site, err := lab.Load(ctx, &progressWriter{out: a.out})
	if errors.Is(err, lab.ErrUnavailable) {
		return nil, fail(classLocal, "%w", err).withHint("with Go installed, set TUTTI_SOURCE to a clone of Tutti; " +
			"or, in a clone, build a binary with the lab inside: go run ./lab/internal/cmd/release -o tutti")
	}
	return site, err
}

func (a *app) exportLab(ctx context.Context, dir string) error {
	site, err := a.loadLab(ctx)
	if err != nil {
		return err
	}
	if err = site.Export(dir); errors.Is(err, lab.ErrOccupied) {
		return fail(classUsage, "%w", err).withHint("name a new folder, or move what is in the way")
	}
	if err == nil {
		a.out.result(exportedEvent{dir})
	}
	return err
}

type exportedEvent struct {
	Dir string `json:"dir"`
}

func (exportedEvent) kind() string { return "exported" }

func (e exportedEvent) human() string {
	return "The lab is in " + text.Escape(e.Dir) + ". Any static web server can serve it, under any path."
}

// progressWriter prints what is written to it as lines of progress.
type progressWriter struct {
	out     *printer
	partial []byte
}

func (w *progressWriter) Write(p []byte) (int, error) {
	w.partial = append(w.partial, p...)
	for {
		line, rest, whole := bytes.Cut(w.partial, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		w.out.progress("%s", strings.ReplaceAll(string(line), "\t", "    ")) // the compiler indents with tabs
		w.partial = rest
	}
}
