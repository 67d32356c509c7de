// Package bingen writes the functions that describe the user's types to package binwire.
package bingen

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/streamgen/streamgen/gen/internal/names"
)

// Path is the import path of package binwire.
const Path = names.Runtime + "codec/binwire"

// leaf returns the function of binwire that codes t whole, or "" if t must be taken apart.
func leaf(t types.Type, pkg *types.Package) string {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		for kind, name := range map[types.BasicInfo]string{types.IsInteger: "Int", types.IsFloat: "Float", types.IsBoolean: "Bool", types.IsString: "String"} {
			if u.Info()&kind != 0 {
				return name
			}
		}
	case *types.Slice:
		if types.Identical(u.Elem(), types.Typ[types.Byte]) {
			return "Blob"
		}
	case *types.Interface:
		if u.Empty() {
			return "JSON"
		}
	case *types.Array:
		if u.Len() == 0 {
			return "Empty"
		}
	case *types.Struct:
		fields := slices.Collect(u.Fields())
		switch {
		case types.TypeString(types.Unalias(t), nil) == "time.Time":
			return "Time"
		case MarshalsItself(t):
			return "Binary"
		case !slices.ContainsFunc(fields, func(f *types.Var) bool { return f.Name() != "_" }):
			return "Empty"
		case !slices.ContainsFunc(fields, func(f *types.Var) bool { return isHidden(f, pkg) }):
			return ""
		case hasMethods(t, "MarshalBinary", "UnmarshalBinary"):
			return "Binary"
		case hasMethods(t, "MarshalJSON", "UnmarshalJSON") || hasMethods(t, "MarshalText", "UnmarshalText"):
			return "JSON"
		}
	}
	return ""
}

func isHidden(obj types.Object, pkg *types.Package) bool {
	return !obj.Exported() && obj.Pkg() != nil && obj.Pkg() != pkg && obj.Name() != "_"
}

// MarshalsItself reports whether a struct declares binary marshalers. Those of an embedded field would leave out the other fields.
func MarshalsItself(t types.Type) bool {
	found := types.NewMethodSet(types.NewPointer(t)).Lookup(nil, "MarshalBinary")
	return found != nil && len(found.Index()) == 1 && hasMethods(t, "UnmarshalBinary")
}

func hasMethods(t types.Type, methods ...string) bool {
	set := types.NewMethodSet(types.NewPointer(t))
	return !slices.ContainsFunc(methods, func(name string) bool { return set.Lookup(nil, name) == nil })
}

// Storable says why code in pkg cannot store values of t, if it cannot.
func Storable(t types.Type, pkg *types.Package) error {
	return storable(t, pkg, new(typeutil.Map), false)
}

// StorableExactly is Storable for a value that must come back with the same types in it. An any comes back as JSON has it.
func StorableExactly(t types.Type, pkg *types.Package) error {
	return storable(t, pkg, new(typeutil.Map), true)
}

func storable(t types.Type, pkg *types.Package, seen *typeutil.Map, exactly bool) error {
	name := types.TypeString(t, types.RelativeTo(pkg))
	if named, ok := t.(*types.Named); ok && !names.CanSpell(named, pkg) {
		return fmt.Errorf("the type %s is internal or not exported", name)
	}
	if exactly && types.IsInterface(t) {
		return fmt.Errorf("%s does not say which type to load", name)
	}
	if seen.Set(t, true) != nil || leaf(t, pkg) != "" {
		return nil
	}
	var parts []types.Type
	switch u := t.Underlying().(type) {
	case *types.Map:
		parts = append(parts, u.Key(), u.Elem())
	case *types.Pointer, *types.Slice, *types.Array:
		parts = append(parts, u.(interface{ Elem() types.Type }).Elem())
	case *types.Struct:
		for field := range u.Fields() {
			if isHidden(field, pkg) {
				return fmt.Errorf("%s has the unexported field %s and no marshaler", name, field.Name())
			}
			parts = append(parts, field.Type())
		}
	default:
		return fmt.Errorf("a %s cannot be stored", name)
	}
	for _, part := range parts {
		if err := storable(part, pkg, seen, exactly); err != nil {
			return err
		}
	}
	return nil
}

// A Generator adds functions to one file.
type Generator struct {
	file  *jen.File
	names *names.Namer
	pkg   *types.Package
	funcs typeutil.Map
}

// New returns a Generator for a file of pkg.
func New(file *jen.File, n *names.Namer, pkg *types.Package) *Generator {
	return &Generator{file: file, names: n, pkg: pkg}
}

// Func returns a binwire.Func for a storable type.
func (g *Generator) Func(t types.Type) *jen.Statement {
	if name := leaf(t, g.pkg); name != "" {
		return g.names.Qual(Path, name)
	}
	if name, ok := g.funcs.At(t).(string); ok {
		return jen.Id(name)
	}
	name := g.names.Global("code" + names.Exported(types.TypeString(t, func(*types.Package) string { return "" })))
	g.funcs.Set(t, name)
	c, v := g.names.Local("c"), g.names.Local("v")
	var body []jen.Code
	if u, ok := t.Underlying().(*types.Struct); ok {
		for field := range u.Fields() {
			if field.Name() != "_" {
				body = append(body, g.Call(field.Type(), jen.Op("&").Add(v).Dot(field.Name())))
			}
		}
	} else {
		body = append(body, g.Call(t, v))
	}
	g.file.Line().Func().Id(name).Params(jen.Add(c).Op("*").Add(g.names.Qual(Path, "Coder")), jen.Add(v).Op("*").Add(g.names.Type(t))).Block(body...)
	return jen.Id(name)
}

// Value is Func for a place such as a struct's field, where Go infers no type arguments.
func (g *Generator) Value(t types.Type) *jen.Statement {
	if leaf(t, g.pkg) == "" {
		return g.Func(t)
	}
	c, v := g.names.Local("c"), g.names.Local("v")
	return jen.Func().Params(jen.Add(c).Op("*").Add(g.names.Qual(Path, "Coder")), jen.Add(v).Op("*").Add(g.names.Type(t))).Block(g.Call(t, v))
}

// Call returns the statement that codes what pointer points to, with the Coder in the local c.
func (g *Generator) Call(t types.Type, pointer jen.Code) *jen.Statement {
	c := g.names.Local("c")
	if leaf(t, g.pkg) == "" {
		switch u := t.Underlying().(type) {
		case *types.Pointer:
			return g.names.Qual(Path, "Pointer").Call(c, pointer, g.Func(u.Elem()))
		case *types.Slice:
			return g.names.Qual(Path, "Slice").Call(c, pointer, g.Func(u.Elem()))
		case *types.Array:
			return g.names.Qual(Path, "Array").Call(c, jen.Parens(pointer).Index(jen.Op(":")), g.Func(u.Elem()))
		case *types.Map:
			return g.names.Qual(Path, "Map").Call(c, pointer, g.Func(u.Key()), g.Func(u.Elem()))
		}
	}
	return g.Func(t).Call(c, pointer)
}
