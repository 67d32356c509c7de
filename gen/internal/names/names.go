// Package names owns the identifiers of a generated file, so that none collides with the user's.
package names

import (
	"go/token"
	"go/types"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// Runtime is the import path below which the runtime's packages live.
const Runtime = "github.com/streamgen/streamgen/runtime/"

// A Namer hands out the identifiers of one generated file.
type Namer struct {
	file    *jen.File
	pkg     *types.Package
	taken   map[string]bool
	locals  map[string]string
	imports map[string]bool
}

// New returns a Namer for a file of pkg. It also avoids the reserved names.
func New(file *jen.File, pkg *types.Package, reserved ...string) *Namer {
	n := &Namer{file: file, pkg: pkg, taken: map[string]bool{}, locals: map[string]string{}, imports: map[string]bool{}}
	for _, name := range append(pkg.Scope().Names(), reserved...) {
		n.taken[name] = true
	}
	return n
}

// Global returns a new package-level name, as close to want as is free.
func (n *Namer) Global(want string) string {
	name := want
	for i := 2; n.isTaken(name); i++ {
		name = want + strconv.Itoa(i)
	}
	n.taken[name] = true
	return name
}

func (n *Namer) isTaken(name string) bool {
	return n.taken[name] || token.IsKeyword(name) || types.Universe.Lookup(name) != nil
}

// Local returns a variable that hides nothing. The same want always gives the same name.
func (n *Namer) Local(want string) *jen.Statement {
	if _, ok := n.locals[want]; !ok {
		n.locals[want] = n.Global(want)
	}
	return jen.Id(n.locals[want])
}

// Qual refers to a name in the package at path, whose own name is the last element of path.
func (n *Namer) Qual(path, name string) *jen.Statement {
	return n.qual(path, path[strings.LastIndexByte(path, '/')+1:], name)
}

// Object refers to a package-level declaration.
func (n *Namer) Object(obj types.Object) *jen.Statement {
	if obj.Pkg() == nil || obj.Pkg() == n.pkg {
		return jen.Id(obj.Name())
	}
	return n.qual(obj.Pkg().Path(), obj.Pkg().Name(), obj.Name())
}

func (n *Namer) qual(path, pkgName, name string) *jen.Statement {
	if !n.imports[path] {
		n.imports[path] = true
		if alias := n.Global(pkgName); alias == pkgName {
			n.file.ImportName(path, pkgName)
		} else {
			n.file.ImportAlias(path, alias)
		}
	}
	return jen.Qual(path, name)
}

// Exported turns a name such as order_stats into OrderStats.
func Exported(name string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		b.WriteString(string(letters))
	}
	return b.String()
}

// Unexported turns a name such as order_stats into orderStats, and URLPath into urlPath.
func Unexported(name string) string {
	letters := []rune(Exported(name))
	for i := 0; i < len(letters) && unicode.IsUpper(letters[i]); i++ {
		if i > 0 && i+1 < len(letters) && unicode.IsLower(letters[i+1]) {
			break
		}
		letters[i] = unicode.ToLower(letters[i])
	}
	return string(letters)
}
