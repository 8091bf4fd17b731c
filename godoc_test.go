package tutti

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Go doc leaves out the methods that a type embeds from another package. Only
// those that a run calls, and Format, may hide that way.
func TestGoDocShowsTheMethodsOfEveryProtocol(t *testing.T) {
	plumbing := []string{"Plan", "Round", "Finish", "Discard", "Suspend", "Resume", "Greeting", "Meet", "Format"}
	var shown []string
	for _, pkg := range publicPackages(t, "./scheme/...") {
		dir := strings.TrimPrefix(pkg.Path(), module)
		for _, documented := range readDoc(t, dir).Types {
			methods := types.NewMethodSet(types.NewPointer(pkg.Scope().Lookup(documented.Name).Type()))
			if methods.Lookup(pkg, "Plan") == nil {
				continue
			}
			for selection := range methods.Methods() {
				name := selection.Obj().Name()
				if slices.ContainsFunc(documented.Methods, func(f *doc.Func) bool { return f.Name == name && f.Doc != "" }) {
					shown = append(shown, pkg.Name()+"."+documented.Name+"."+name)
				} else if token.IsExported(name) && !slices.Contains(plumbing, name) {
					t.Errorf("go doc ./%s %s does not show %s", dir, documented.Name, name)
				}
			}
		}
	}
	for _, want := range []string{"dkls.Signing.Signature", "lindell.Signing.Signature", "cggmp.Completion.Signature", "share.Keygen.Share"} {
		if !slices.Contains(shown, want) {
			t.Errorf("%s is not among %v", want, shown)
		}
	}
}

func readDoc(t *testing.T, dir string) *doc.Package {
	names, _ := filepath.Glob(dir + "/*.go")
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(positions, files, module+dir)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}
