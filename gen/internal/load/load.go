// Package load type-checks the user's package as it is without the generated file.
package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/spec/diag"
)

// A Package is the user's package, and what expressions may import.
type Package struct {
	Fset    *token.FileSet
	Types   *types.Package
	Imports map[string]*types.Package // by the name that expressions use
	Stream  *types.Package            // runtime/stream
}

var alwaysImported = []string{"time", "strings", "math"}

const streamPath = names.Runtime + "stream"

// Dir loads the package in dir, an absolute path, without the hidden files. Uses of the generated names are tolerated.
func Dir(dir string, hidden, generated []string, mistakes *diag.List) (*Package, error) {
	root, exports, err := list(dir, hidden)
	if err != nil {
		return nil, err
	}
	p := &Package{Fset: token.NewFileSet(), Imports: map[string]*types.Package{}}
	imports := importer.ForCompiler(p.Fset, "gc", func(path string) (io.ReadCloser, error) {
		dep := exports[path]
		switch {
		case dep == nil:
			return nil, errors.New("no such package")
		case dep.ExportFile == "" && len(dep.Errors) > 0:
			return nil, errors.New(dep.Errors[0].Msg)
		case dep.ExportFile == "":
			return nil, errors.New("it does not build; run go build to see why")
		}
		return os.Open(dep.ExportFile)
	})
	if p.Stream, err = imports.Import(streamPath); err != nil {
		return nil, fmt.Errorf("the job's module cannot import streamgen's runtime: %w\n"+
			"  add it: go get -tool github.com/streamgen/streamgen/cmd/streamgen", err)
	}
	for _, path := range alwaysImported {
		if p.Imports[path], err = imports.Import(path); err != nil {
			return nil, err
		}
	}
	before := len(*mistakes)
	files := p.parse(root.GoFiles, mistakes)
	if len(*mistakes) == before {
		p.check(root.PkgPath, files, imports, generated, mistakes)
		p.checkPredeclared(mistakes)
	}
	if len(*mistakes) > before {
		return nil, nil
	}
	p.addImports(files, imports)
	return p, nil
}

// list asks the go command for the package's files and its dependencies' export data, which its cache makes quick.
func list(dir string, hidden []string) (root *packages.Package, all map[string]*packages.Package, err error) {
	// Config.Overlay would make go/packages distrust export data, so the overlay goes to the go command itself.
	overlay, err := os.CreateTemp("", "streamgen-overlay-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, os.Remove(overlay.Name())) }()
	deleted := map[string]string{}
	for _, path := range hidden {
		deleted[path] = ""
	}
	if err := errors.Join(json.NewEncoder(overlay).Encode(map[string]any{"Replace": deleted}), overlay.Close()); err != nil {
		return nil, nil, err
	}
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedExportFile,
		Dir:  dir, BuildFlags: []string{"-overlay=" + overlay.Name()},
	}, append([]string{".", streamPath}, alwaysImported...)...)
	if err != nil {
		return nil, nil, fmt.Errorf("loading the Go package beside job.yaml: %w", err)
	}
	all = map[string]*packages.Package{}
	for p := range packages.Postorder(loaded) {
		all[p.PkgPath] = p
	}
	for _, p := range loaded {
		if p.PkgPath != streamPath && !slices.Contains(alwaysImported, p.PkgPath) && len(p.GoFiles) > 0 {
			return p, all, nil
		}
	}
	return nil, nil, errors.New("there is no Go package beside job.yaml\n  put the job's structs in a .go file there, in a module (go mod init)")
}

func (p *Package) parse(paths []string, mistakes *diag.List) (files []*ast.File) {
	for _, path := range paths {
		file, err := parser.ParseFile(p.Fset, path, nil, parser.SkipObjectResolution)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			mistakes.Add(goMistake(list[0].Pos, list[0].Msg))
		} else if err != nil {
			mistakes.Add(goMistake(token.Position{Filename: path, Line: 1, Column: 1}, err.Error()))
		}
		files = append(files, file)
	}
	return files
}

// check skips function bodies: they may use what is yet to be generated, and the compiler will judge them.
func (p *Package) check(path string, files []*ast.File, imports types.Importer, generated []string, mistakes *diag.List) {
	config := types.Config{Importer: imports, IgnoreFuncBodies: true, FakeImportC: true, Error: func(err error) {
		e, _ := errors.AsType[types.Error](err)
		if !slices.Contains(generated, strings.TrimPrefix(e.Msg, "undefined: ")) && !strings.HasPrefix(e.Msg, "\t") {
			mistakes.Add(goMistake(p.Fset.Position(e.Pos), e.Msg))
		}
	}}
	p.Types, _ = config.Check(path, p.Fset, files, nil) // its errors went to config.Error
}

// spared are the predeclared names that generated code does without, and that a package may therefore take.
var spared = strings.Fields("any cap clear close comparable complex copy delete imag iota make max min panic print println real recover")

func (p *Package) checkPredeclared(mistakes *diag.List) {
	for _, name := range types.Universe.Names() {
		if obj := p.Types.Scope().Lookup(name); obj != nil && !slices.Contains(spared, name) {
			mistake := goMistake(p.Fset.Position(obj.Pos()), "this hides Go's own "+name+", which generated code needs")
			mistake.Width, mistake.Fix = len(name), "rename it, or move the job to a package of its own"
			mistakes.Add(mistake)
		}
	}
}

// addImports includes blank imports, which are how a package imports something for its expressions alone.
func (p *Package) addImports(files []*ast.File, imports types.Importer) {
	for _, file := range files {
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			imported, err := imports.Import(path)
			if err != nil {
				continue // "C"
			}
			name := imported.Name()
			if spec.Name != nil && spec.Name.Name != "_" && spec.Name.Name != "." {
				name = spec.Name.Name
			}
			p.Imports[name] = imported
		}
	}
}

func goMistake(pos token.Position, cause string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:   diag.Pos{File: pos.Filename, Line: pos.Line, Column: pos.Column},
		Cause: cause, Fix: "fix the Go code, then generate again",
	}
}
