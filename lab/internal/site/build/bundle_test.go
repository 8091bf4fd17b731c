package build

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/source"
)

func bundle(t *testing.T, main string) (files archive.Files, log string, err error) {
	var messages strings.Builder
	tree := source.Tree{Root: t.TempDir(), Log: &messages}
	for name, content := range map[string]string{
		"src/boot.ts":                "",
		"src/main.ts":                main,
		"src/part.ts":                `export const part: string = "from part"`,
		"src/worker.ts":              "fetch(WASM_FILES.lesson1)",
		"style/main.css":             `@import "./part.css";`,
		"style/part.css":             "main { p { color: red } }",
		"node_modules/tool/index.js": "export const tool = 1",
	} {
		name = tree.Path(source.WebDir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	files = archive.Files{}
	err = addBundles(tree, files, map[string]string{"lesson1": "lesson1-ab.wasm"})
	return files, messages.String(), err
}

func TestBundlesAreClassicScriptsForOldBrowsers(t *testing.T) {
	files, log, err := bundle(t, `import { part } from "./part"; console.log(part)`)
	if err != nil || len(files) != 4 {
		t.Fatalf("%d files, %v\n%s", len(files), err, log)
	}
	for name, want := range map[string]string{"boot.js": "(()=>{", "main.js": `"from part"`, "worker.js": `"lesson1-ab.wasm"`, "main.css": "main p{color:red}"} {
		if !strings.Contains(string(files[name]), want) {
			t.Errorf("%s lacks %s: %s", name, want, files[name])
		}
	}
}

func TestBundlingFailsAloud(t *testing.T) {
	for main, want := range map[string]string{
		"let = = 1": "src/main.ts:1",
		`import { tool } from "tool"; console.log(tool)`: "imports node_modules/tool/index.js",
	} {
		if _, log, err := bundle(t, main); err == nil || !strings.Contains(log+err.Error(), want) {
			t.Errorf("%s: %v\n%s", main, err, log)
		}
	}
}
