// Release builds the tutti binary with the lab inside, so that it serves the
// lab with no source, no Go and no cache. It writes nothing but the binary.
//
//	go run ./lab/internal/cmd/release -o tutti
//	go run ./lab/internal/cmd/release -os windows -arch amd64 -o tutti.exe
//
// The target is given by flags because GOOS and GOARCH would apply to this command too.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/build"
	"github.com/tutti/tutti/lab/internal/site/source"
)

func main() {
	target := source.Host
	output := flag.String("o", "", "write the binary to `FILE` (required)")
	flag.StringVar(&target.OS, "os", target.OS, "the target's `GOOS`")
	flag.StringVar(&target.Arch, "arch", target.Arch, "the target's `GOARCH`")
	flag.Parse()
	if *output == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(*output, target); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(output string, target source.Target) error {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	output, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	root, err := source.Working()
	if err != nil {
		return err
	}
	tree := source.Tree{Root: root, Log: os.Stderr}
	files, err := build.Site(ctx, tree)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "tutti-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	overlay, err := writeOverlay(scratch, tree, files)
	if err != nil {
		return err
	}
	fmt.Fprintf(tree.Log, "Compiling %s for %s/%s\n", output, target.OS, target.Arch)
	_, err = tree.Go(ctx, target, "build", "-tags", "tuttirelease", "-overlay", overlay, "-trimpath", "-ldflags=-s -w", "-o", output, "./cmd/tutti")
	return err
}

// writeOverlay makes the compiler see lab/site.zip, which never exists in the tree.
func writeOverlay(scratch string, tree source.Tree, files archive.Files) (string, error) {
	packedName, overlayName := filepath.Join(scratch, "site.zip"), filepath.Join(scratch, "overlay.json")
	packed, err := archive.Pack(files)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(packedName, packed, 0o600); err != nil {
		return "", err
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {tree.Path("lab/site.zip"): packedName}})
	if err != nil {
		return "", err
	}
	return overlayName, os.WriteFile(overlayName, overlay, 0o600)
}
