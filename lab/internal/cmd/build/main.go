// Build compiles the lab and writes it to standard output as a zip file.
// "tutti lab" runs it, which keeps esbuild out of that binary. To get the lab
// as a folder, use "tutti lab --export DIR".
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/tutti/tutti/internal/base/clone"
	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/build"
	"github.com/tutti/tutti/lab/internal/site/source"
)

func main() {
	untilEOF := flag.Bool("until-eof", false, "give up when standard input ends, as it does when the caller dies")
	flag.Parse()
	if err := run(*untilEOF); err != nil {
		fmt.Fprintln(os.Stderr, "build:", err)
		os.Exit(1)
	}
}

func run(untilEOF bool) error {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	if untilEOF {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			cancel()
		}()
	}
	root, err := clone.Working()
	if err != nil {
		return err
	}
	files, err := build.Site(ctx, source.Tree{Root: root, Log: os.Stderr})
	if err != nil {
		return err
	}
	packed, err := archive.Pack(files)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(packed)
	return err
}
