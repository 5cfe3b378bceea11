package layout

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the listing of the exported surface")

const listing = "testdata/surface.txt"

// What these packages export is promised for good.
var public = []string{"app", "classifier", "db", "handlers"}

func TestTheExportedSurfaceIsAsListed(t *testing.T) {
	var got []string
	for _, name := range public {
		for _, file := range sources(t, name) {
			for _, line := range exports(file) {
				got = append(got, name+": "+line)
				if foreign := foreignType(file, line); foreign != "" {
					t.Errorf("%s: %s shows a type of %s", name, line, foreign)
				}
			}
		}
	}
	slices.Sort(got)
	if *update {
		if err := os.WriteFile(listing, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("a promise is broken: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("a new promise: %s\n\tto make it: go test ./internal/layout -update", line)
		}
	}
}

// sources parses the files of a package, but for its tests.
func sources(t *testing.T, folder string) []*ast.File {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join("..", "..", folder, "*.go")) // fails only for a malformed pattern
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

func exports(file *ast.File) (lines []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			lines = append(lines, function(node)...)
		case *ast.TypeSpec:
			lines = append(lines, namedType(node)...)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				if name.IsExported() {
					lines = append(lines, "value "+name.Name)
				}
			}
		}
		return false
	})
	return lines
}

func function(declared *ast.FuncDecl) []string {
	name := declared.Name.Name
	if declared.Recv != nil {
		name = strings.TrimPrefix(types.ExprString(declared.Recv.List[0].Type), "*") + "." + name
	}
	if !declared.Name.IsExported() || !ast.IsExported(name) {
		return nil
	}
	return []string{fmt.Sprintf("func %s(%s) (%s)", name, typesOf(declared.Type.Params), typesOf(declared.Type.Results))}
}

// typesOf leaves out the names, which are no part of the promise.
func typesOf(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var all []string
	for _, field := range fields.List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
	}
	return strings.Join(all, ", ")
}

func namedType(declared *ast.TypeSpec) []string {
	if !declared.Name.IsExported() {
		return nil
	}
	structure, ok := declared.Type.(*ast.StructType)
	if !ok {
		return []string{fmt.Sprintf("type %s %s", declared.Name, types.ExprString(declared.Type))}
	}
	lines := []string{fmt.Sprintf("type %s struct", declared.Name)}
	for _, field := range structure.Fields.List {
		if field.Names == nil {
			lines = append(lines, fmt.Sprintf("type %s, embeds %s", declared.Name, types.ExprString(field.Type)))
		}
		for _, name := range field.Names {
			if name.IsExported() {
				lines = append(lines, fmt.Sprintf("type %s, field %s %s", declared.Name, name, types.ExprString(field.Type)))
			}
		}
	}
	return lines
}

// foreignType returns the import that a declaration mentions, unless that is a
// standard or a public package.
func foreignType(file *ast.File, line string) string {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" *[](),", r) })
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		allowed := !strings.Contains(imported, ".") || slices.Contains(public, strings.TrimPrefix(imported, module))
		if !allowed && slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, name+".") }) {
			return imported
		}
	}
	return ""
}
