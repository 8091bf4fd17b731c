package source

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Key hashes everything that the built lab depends on: the toolchain, the Go
// files that the modules and the builder use, and the web sources.
func (t Tree) Key(ctx context.Context) (string, error) {
	toolchain, err := t.Go(ctx, Browser, "env", "GOVERSION", "GOEXPERIMENT", "GOWASM", "GOFIPS140")
	if err != nil {
		return "", err
	}
	inputs := map[string]string{} // a name that is the same in every clone, to the file
	for _, name := range []string{"go.mod", "go.sum", WebDir + "/index.html", WebDir + "/icon.svg", WebDir + "/tsconfig.json", WebDir + "/package.json"} {
		inputs[name] = t.Path(name)
	}
	if err := errors.Join(t.addGoInputs(ctx, inputs), t.addWebInputs(inputs)); err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", toolchain)
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		content, err := os.ReadFile(inputs[name])
		if errors.Is(err, fs.ErrNotExist) {
			continue // the builder says what is missing
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(content))
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

func (t Tree) addGoInputs(ctx context.Context, inputs map[string]string) error {
	// With -e, a broken package is left for the compiler to explain.
	listing, err := t.Go(ctx, Browser, "list", "-e", "-deps", "-buildvcs=false", "-tags", WasmTag,
		"-json=ImportPath,Dir,Module,GoFiles,SFiles,HFiles,EmbedFiles", Builder, "./"+WasmDir+"/...")
	if err != nil {
		return err
	}
	for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); {
		var p struct {
			ImportPath, Dir                     string
			GoFiles, SFiles, HFiles, EmbedFiles []string
			Module                              struct {
				Main    bool
				Replace *struct{}
			}
		}
		if err := packages.Decode(&p); err != nil {
			return err
		}
		if p.Module.Main || p.Module.Replace != nil { // go.sum pins the rest
			for _, file := range slices.Concat(p.GoFiles, p.SFiles, p.HFiles, p.EmbedFiles) {
				inputs[path.Join(p.ImportPath, file)] = filepath.Join(p.Dir, file)
			}
		}
	}
	return nil
}

func (t Tree) addWebInputs(inputs map[string]string) error {
	for _, folder := range WebSources {
		err := fs.WalkDir(os.DirFS(t.Root), path.Join(WebDir, folder), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				inputs[name] = t.Path(name)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
