package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tutti/tutti/internal/base/clone"
	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/source"
)

// addModules compiles each WebAssembly module, and maps its name to that of its file.
func addModules(ctx context.Context, tree source.Tree, files archive.Files) (map[string]string, error) {
	names, err := moduleNames(ctx, tree)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "tutti-lab-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	modules := map[string]string{}
	for _, name := range names {
		fmt.Fprintf(tree.Log, "Compiling %s to WebAssembly\n", name)
		output := filepath.Join(scratch, name)
		_, err := tree.Go(ctx, source.Browser, "build", "-tags", source.WasmTag, "-trimpath", "-buildvcs=false",
			"-ldflags=-s -w", "-o", output, "./"+path.Join(source.WasmDir, name))
		if err != nil {
			return nil, err
		}
		content, err := os.ReadFile(output)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(content)
		modules[name] = fmt.Sprintf("%s-%x.wasm", name, sum[:8])
		files[modules[name]] = content
	}
	return modules, nil
}

// moduleNames lists the folders of source.WasmDir that are main packages.
func moduleNames(ctx context.Context, tree source.Tree) (names []string, err error) {
	listing, err := tree.Go(ctx, source.Browser, "list", "-buildvcs=false", "-tags", source.WasmTag,
		"-f", `{{if eq .Name "main"}}{{.ImportPath}}{{end}}`, "./"+source.WasmDir+"/...")
	if err != nil {
		return nil, err
	}
	for importPath := range strings.FieldsSeq(string(listing)) {
		if path.Dir(importPath) == path.Join(clone.Module, source.WasmDir) {
			names = append(names, path.Base(importPath))
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no main package", source.WasmDir)
	}
	return names, nil
}

// wasmGlue reads the script that starts a Go module. It fits only its own toolchain's modules.
func wasmGlue(ctx context.Context, tree source.Tree) ([]byte, error) {
	goRoot, err := tree.Go(ctx, source.Browser, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(string(bytes.TrimSpace(goRoot)), "lib", "wasm", "wasm_exec.js"))
}
