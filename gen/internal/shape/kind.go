package shape

import (
	"go/token"
	"go/types"
)

func kindOf(t types.Type) Kind {
	switch {
	case isNamed(t, "time", "Time"):
		return Time
	case isNamed(t, "encoding/json", "Number"):
		return Number
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return basicKind(u.Info())
	case *types.Struct:
		return Struct
	case *types.Pointer:
		if !pointsToItself(u) {
			return Pointer
		}
	case *types.Slice:
		if types.Identical(u.Elem(), types.Typ[types.Byte]) {
			return Bytes
		}
		return Slice
	case *types.Array:
		return Array
	case *types.Map:
		key := kindOf(u.Key())
		if key == String || key == Number || key == Int || key == Uint || marshals(u.Key(), "MarshalText") || unmarshals(u.Key(), "UnmarshalText") {
			return Map
		}
	case *types.Interface:
		return Any
	}
	return Invalid
}

func basicKind(info types.BasicInfo) Kind {
	switch {
	case info&types.IsBoolean != 0:
		return Bool
	case info&types.IsUnsigned != 0:
		return Uint
	case info&types.IsInteger != 0:
		return Int
	case info&types.IsFloat != 0:
		return Float
	case info&types.IsString != 0:
		return String
	}
	return Invalid
}

func pointsToItself(p *types.Pointer) bool {
	seen := map[*types.Pointer]bool{}
	for p != nil && !seen[p] {
		seen[p] = true
		p, _ = p.Elem().Underlying().(*types.Pointer)
	}
	return p != nil
}

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}

// Is reports whether t's underlying type is the given basic one.
func (t *Type) Is(kind types.BasicKind) bool {
	return types.Identical(t.Go.Underlying(), types.Typ[kind])
}

// HasIsZero reports whether t, or a pointer to it, has the method that the json option omitzero calls.
func (t *Type) HasIsZero() bool {
	return hasMethod(t.Go, "IsZero", nil, tuple(types.Typ[types.Bool]))
}

// MarshalsText reports whether t, or a pointer to it, is an encoding.TextMarshaler.
func (t *Type) MarshalsText() bool { return t.Marshaler && marshals(t.Go, "MarshalText") }

// IsText reports whether t has either of the methods by which a value becomes text and back.
func (t *Type) IsText() bool {
	return t.MarshalsText() || t.Unmarshaler && unmarshals(t.Go, "UnmarshalText")
}

var (
	bytesType = types.NewSlice(types.Typ[types.Byte])
	errorType = types.Universe.Lookup("error").Type()
)

func marshals(t types.Type, method string) bool {
	return !isPointer(t) && hasMethod(t, method, nil, tuple(bytesType, errorType))
}

func unmarshals(t types.Type, method string) bool {
	return !isPointer(t) && hasMethod(t, method, tuple(bytesType), tuple(errorType))
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func hasMethod(t types.Type, name string, params, results *types.Tuple) bool {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	method, ok := obj.(*types.Func)
	return ok && types.Identical(method.Type(), types.NewSignatureType(nil, nil, nil, params, results, false))
}

func tuple(of ...types.Type) *types.Tuple {
	vars := make([]*types.Var, len(of))
	for i, t := range of {
		vars[i] = types.NewParam(token.NoPos, nil, "", t)
	}
	return types.NewTuple(vars...)
}
