package emit

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
)

// isPlainKey reports whether the key is one string, which is then its own key bytes.
func isPlainKey(key []*check.KeyPart) bool {
	return len(key) == 1 && check.Is(key[0].Expr.Type, types.IsString)
}

// keyBytes returns the statements that build the row's key, and the expression that then gives it.
func (f frame) keyBytes(key []*check.KeyPart) (code []jen.Code, bytes jen.Code) {
	if len(key) == 0 {
		return nil, jen.Lit("")
	}
	if isPlainKey(key) {
		return nil, f.convert(f.expr(key[0].Expr), key[0].Expr.Type, types.Typ[types.String])
	}
	for _, part := range key {
		elem, isPointer := check.Deref(part.Expr.Type)
		if !isPointer {
			code = append(code, f.writeKey(f.expr(part.Expr), elem))
			continue
		}
		v := f.local("v")
		code = append(code, jen.If(jen.Add(v).Op(":=").Add(f.header(part.Expr.Parts)), f.w("Key").Dot("Bool").Call(jen.Add(v).Op("!=").Nil())).
			Block(f.writeKey(jen.Op("*").Add(v), elem)))
	}
	return code, f.w("Key").Dot("Take").Call()
}

func (e *emitter) writeKey(value jen.Code, t types.Type) jen.Code {
	switch {
	case check.IsTime(t):
		return e.w("Key").Dot("Time").Call(value)
	case check.IsBytes(t):
		return jen.Block(e.local("array").Op(":=").Add(value), e.w("Key").Dot("Bytes").Call(e.local("array").Index(jen.Op(":"))))
	}
	kind, wide := widest(t)
	return e.w("Key").Dot(kind).Call(e.convert(value, t, wide))
}

// keyParts turns the key bytes in the local key back into the parts that the stream's output uses.
func (e *emitter) keyParts(s *check.Stream) (code []jen.Code, parts map[*check.KeyPart]jen.Code) {
	key, parts := e.local("key"), map[*check.KeyPart]jen.Code{}
	isUsed := func(part *check.KeyPart) bool {
		return slices.ContainsFunc(s.OutputExprs(), func(x *check.Expr) bool { return x.Uses(part) })
	}
	needed := s.Key
	for len(needed) > 0 && !isUsed(needed[len(needed)-1]) {
		needed = needed[:len(needed)-1]
	}
	if len(needed) == 0 {
		return nil, nil
	}
	if e.Kept[s.Out] {
		code = append(code, jen.Add(key).Op("=").Add(e.w("Keep")).Call(key))
	}
	if isPlainKey(s.Key) && types.Identical(s.Key[0].Expr.Type, types.Typ[types.String]) {
		parts[s.Key[0]] = key
		return code, parts
	}
	if !isPlainKey(s.Key) {
		code = append(code, e.local("parts").Op(":=").Add(e.rt("codec/keywire", "Reader")).Call(key))
	}
	variables := memberNamer("key") // Host and host are two parts
	for _, part := range needed {
		v := e.local(variables.Global(methodName("key", part.Name)))
		parts[part] = v
		if isPlainKey(s.Key) {
			return append(code, jen.Add(v).Op(":=").Add(e.names.Type(part.Expr.Type)).Call(key)), parts
		}
		code = append(code, e.readKeyPart(s, part, v)...)
		if !isUsed(part) {
			code = append(code, jen.Id("_").Op("=").Add(v))
		}
	}
	return code, parts
}

func (e *emitter) readKeyPart(s *check.Stream, part *check.KeyPart, v jen.Code) []jen.Code {
	elem, isPointer := check.Deref(part.Expr.Type)
	if !isPointer {
		return []jen.Code{jen.Add(v).Op(":=").Add(e.readKey(elem))}
	}
	return []jen.Code{
		jen.Var().Add(v, e.names.Type(part.Expr.Type)),
		jen.If(e.local("parts").Dot("Bool").Call()).Block(e.box(s.Out.Name+" key "+part.Name, elem, v, e.readKey(elem))...),
	}
}

func (e *emitter) readKey(t types.Type) jen.Code {
	parts := e.local("parts")
	switch {
	case check.IsTime(t):
		return parts.Dot("Time").Call()
	case check.IsBytes(t):
		return e.names.Type(t).Call(parts.Dot("Bytes").Call(jen.Lit(int(t.Underlying().(*types.Array).Len()))))
	}
	kind, wide := widest(t)
	return e.convert(parts.Dot(kind).Call(), wide, t)
}
