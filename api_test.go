package tutti

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/apilist"
)

func TestAPIListOfTheLibrary(t *testing.T) {
	sweep.Slow(t) // it compiles every package
	var offered []string
	for _, pkg := range publicPackages(t, "./...") {
		d := describer{pkg: pkg}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				d.describe(object)
			}
		}
		offered = append(offered, d.lines...)
	}
	// No program outside the module can get a permit.
	offered = slices.DeleteFunc(offered, func(line string) bool { return strings.Contains(line, "internal/base/custody.Permit") })
	apilist.Check(t, "api/go.txt", offered)
}

// publicPackages reads the compiler's own record of what each package exports.
func publicPackages(t *testing.T, pattern string) (public []*types.Package) {
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", pattern)
	list.Stderr = t.Output()
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(output)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for path, file := range files {
		if file == "" || !strings.HasPrefix(path, module) || slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		pkg, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		if pkg.Name() != "main" {
			public = append(public, pkg)
		}
	}
	return public
}

// A describer writes a line for each thing that a program can use.
type describer struct {
	pkg   *types.Package
	lines []string
}

func (d *describer) add(format string, args ...any) {
	d.lines = append(d.lines, strings.TrimPrefix(d.pkg.Path(), module)+": "+fmt.Sprintf(format, args...))
}

func (d *describer) spell(t types.Type) string {
	if f, ok := t.(*types.Signature); ok {
		return "func" + d.signature(f)
	}
	return types.TypeString(t, d.qualify)
}

func (d *describer) signature(t types.Type) string {
	f := t.(*types.Signature)
	return d.typeParameters(f.TypeParams()) + strings.TrimPrefix(types.TypeString(bare(f), d.qualify), "func")
}

func (d *describer) qualify(other *types.Package) string {
	if other == d.pkg {
		return ""
	}
	return strings.TrimPrefix(other.Path(), module)
}

// bare leaves out the names of parameters, which no caller sees.
func bare(f *types.Signature) *types.Signature {
	return types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range tuple.Variables() {
		t := v.Type()
		if f, ok := t.(*types.Signature); ok {
			t = bare(f)
		}
		variables = append(variables, types.NewParam(token.NoPos, nil, "", t))
	}
	return types.NewTuple(variables...)
}

func (d *describer) typeParameters(list *types.TypeParamList) string {
	var each []string
	for parameter := range list.TypeParams() {
		each = append(each, parameter.Obj().Name()+" "+d.spell(parameter.Constraint()))
	}
	if each == nil {
		return ""
	}
	return "[" + strings.Join(each, ", ") + "]"
}

func (d *describer) describe(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		d.add("const %s %s = %s", object.Name(), d.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		d.add("var %s %s", object.Name(), d.spell(object.Type()))
	case *types.Func:
		d.add("func %s%s", object.Name(), d.signature(object.Type()))
	case *types.TypeName:
		d.describeType(object.Name(), object.Type())
	}
}

func (d *describer) describeType(name string, t types.Type) {
	header := name + d.typeParameters(t.(interface{ TypeParams() *types.TypeParamList }).TypeParams())
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		// One line, since a new method breaks those who implement it.
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+d.signature(method.Type()))
		}
		d.add("type %s interface{ %s }", header, strings.Join(methods, "; "))
		return
	case *types.Struct:
		d.add("type %s struct", header)
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				d.add("field %s.%s %s", name, field.Name(), strings.TrimSpace(d.spell(field.Type())+" "+underlying.Tag(i)))
			}
		}
	default:
		d.add("type %s %s", header, d.spell(underlying))
	}
	ofValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		method, receiver := selection.Obj(), name
		if ofValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + name
		}
		if method.Exported() {
			d.add("method (%s) %s%s", receiver, method.Name(), d.signature(selection.Type()))
		}
	}
}
