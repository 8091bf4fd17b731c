// Package build turns the lab's source into its files. It links esbuild, so
// only the commands under lab/internal/cmd import it.
package build

import (
	"context"
	"fmt"
	"os"

	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/source"
)

// Site builds every file of the lab apart from the test vectors. It writes nothing into the tree.
func Site(ctx context.Context, tree source.Tree) (archive.Files, error) {
	files := archive.Files{}
	for _, name := range []string{"index.html", "icon.svg"} {
		content, err := os.ReadFile(tree.Path(source.WebDir, name))
		if err != nil {
			return nil, err
		}
		files[name] = content
	}
	modules, err := addModules(ctx, tree, files)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(tree.Log, "Bundling the page")
	if err := addBundles(tree, files, modules); err != nil {
		return nil, err
	}
	glue, err := wasmGlue(ctx, tree)
	if err != nil {
		return nil, err
	}
	files["worker.js"] = fmt.Appendf(nil, "%s\n%s", glue, files["worker.js"])
	return files, nil
}
