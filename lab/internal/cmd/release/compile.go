package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tutti/tutti/internal/base/clone"
	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/build"
	"github.com/tutti/tutti/lab/internal/site/source"
)

const releaseTag = "tuttirelease"

// A compiler has built the lab once, for any number of binaries. It leaves the tree unchanged.
type compiler struct {
	tree             source.Tree
	scratch, overlay string
}

func newCompiler(ctx context.Context) (*compiler, error) {
	root, err := clone.Working()
	if err != nil {
		return nil, err
	}
	c := &compiler{tree: source.Tree{Root: root, Log: os.Stderr}}
	files, err := build.Site(ctx, c.tree)
	if err != nil {
		return nil, err
	}
	if c.scratch, err = os.MkdirTemp("", "tutti-release-"); err != nil {
		return nil, err
	}
	if c.overlay, err = writeOverlay(c.scratch, c.tree, files); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *compiler) close() { _ = os.RemoveAll(c.scratch) }

func (c *compiler) compile(ctx context.Context, target source.Target, output string) error {
	output, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.tree.Log, "Compiling for %s/%s\n", target.OS, target.Arch)
	_, err = c.tree.Go(ctx, target, "build", "-tags", releaseTag, "-overlay", c.overlay, "-trimpath", "-ldflags=-s -w", "-o", output, "./cmd/tutti")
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
