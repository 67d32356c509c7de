package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/spec/diag"
)

// userAggregate is the name of the aggregate that a type of the user's computes.
const userAggregate = "agg"

// buildUser fills in agg[T](x) and reports whether T and x are right.
func (t *tree) buildUser(a *Aggregate, typeExpr, arg ast.Expr) bool {
	own := t.userType(typeExpr, "name a type that has the methods Add, Merge and Result")
	if own == nil {
		return false
	}
	before, name, in := len(*t.mistakes), t.typeName(own), &a.Inputs[0]
	elem, isPointer := Deref(in.Expr.Type)
	add := t.userMethod(typeExpr, own, "Add", 1, 0, "(x "+t.typeName(elem)+")")
	merge := t.userMethod(typeExpr, own, "Merge", 1, 0, "(other *"+name+")")
	result := t.userMethod(typeExpr, own, "Result", 0, 1, "() RESULT")
	if merge != nil {
		other := merge.Params().At(0).Type()
		if a.MergesPointer = types.Identical(other, types.NewPointer(own)); !a.MergesPointer && !types.Identical(other, own) {
			t.blame(typeExpr, fmt.Sprintf("%s.Merge takes %s", name, t.typeName(other)), fmt.Sprintf("declare func (a *%s) Merge(other *%[1]s)", name))
		}
	}
	if add != nil {
		switch want := add.Params().At(0).Type(); {
		case types.AssignableTo(elem, want):
		case isPointer && types.AssignableTo(in.Expr.Type, want):
			in.Form = Pointer
		default:
			t.blame(arg, fmt.Sprintf("%s.Add takes %s, but this is %s", name, t.typeName(want), t.typeName(in.Expr.Type)), "convert the value, or change the parameter of Add")
		}
	}
	t.storedExactly(typeExpr, own)
	if len(*t.mistakes) > before {
		return false
	}
	if Is(elem, types.IsString) && in.Form == AsIs {
		in.Form = Kept // a copy holds on to less memory than the batch that it came in
	} else if Borrows(elem) {
		in.Expr.Leaks = true
	}
	a.Accumulator, a.TypeArgs, a.Result = "User", []types.Type{own}, result.Results().At(0).Type()
	return true
}

// userType returns the type between the brackets, or nil after a mistake.
func (t *tree) userType(node ast.Expr, fix string) types.Type {
	inner := t.bind(t, node, scope{row: noFields})
	if err, ok := errors.AsType[types.Error](inner.typeCheck(inner.root)); ok {
		t.blame(node, err.Msg, fix)
		return nil
	}
	tv := inner.info.Types[inner.root]
	named, _ := types.Unalias(tv.Type).(*types.Named)
	switch _, isPointer := Deref(tv.Type); {
	case !tv.IsType():
		t.blame(node, t.source(node.Pos(), node.End())+" is not a type", fix)
	case isPointer || types.IsInterface(tv.Type):
		t.blame(node, "every key starts with the zero value of "+t.typeName(tv.Type)+", which is nil", "name the struct itself, without *")
	case named != nil && named.TypeParams().Len() > named.TypeArgs().Len():
		t.blame(node, named.Obj().Name()+" is generic", "give its type arguments, as in "+named.Obj().Name()+"[int64]")
	default:
		return tv.Type
	}
	return nil
}

// userMethod returns a method of *own with so many parameters and results, or nil after a mistake.
// One without a result must change its receiver.
func (t *tree) userMethod(at ast.Node, own types.Type, method string, params, results int, signature string) *types.Signature {
	name := t.typeName(own)
	fix := fmt.Sprintf("declare func (a *%s) %s%s", name, method, signature)
	found := types.NewMethodSet(types.NewPointer(own)).Lookup(nil, method)
	if found == nil {
		t.blame(at, name+" has no method "+method, fix)
		return nil
	}
	switch s := found.Type().(*types.Signature); {
	case s.Params().Len() != params || s.Results().Len() != results || s.Variadic():
		t.wrongSignature(own, method, signature)
	case results == 0 && types.NewMethodSet(own).Lookup(nil, method) != nil && !isEmpty(own):
		t.blameDeclared(found.Obj(), at, fmt.Sprintf("%s.%s has no pointer receiver, so it would change a copy", name, method), fix)
	default:
		return s
	}
	return nil
}

func isEmpty(t types.Type) bool { return types.Identical(t.Underlying(), noFields) }

func (t *tree) wrongSignature(own types.Type, method, signature string) {
	name, found := t.typeName(own), types.NewMethodSet(types.NewPointer(own)).Lookup(nil, method)
	t.blameDeclared(found.Obj(), t.root, fmt.Sprintf("%s.%s has the wrong signature: %s", name, method, t.typeName(found.Type())),
		fmt.Sprintf("declare func (a *%s) %s%s", name, method, signature))
}

// storedExactly refuses a type of the user's that a checkpoint cannot hold, at the field that is the cause.
func (t *tree) storedExactly(at ast.Node, own types.Type) {
	err := bingen.StorableExactly(own, t.Types)
	if err == nil {
		return
	}
	var cause types.Object
	if fields, ok := own.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if cause == nil && bingen.StorableExactly(field.Type(), t.Types) != nil {
				cause = field
			}
		}
	}
	t.blameDeclared(cause, at, t.typeName(own)+" is stored in checkpoints, but "+err.Error(),
		"keep only numbers, strings, times, and structs, pointers, slices and maps of those in it, or make it a struct with MarshalBinary and UnmarshalBinary")
}

// blameDeclared blames a declaration if it is the job's own, and else the node that uses it.
func (t *tree) blameDeclared(obj types.Object, use ast.Node, cause, fix string) {
	if obj == nil || obj.Pkg() != t.Types {
		t.blame(use, cause, fix)
		return
	}
	at := t.Fset.Position(obj.Pos())
	t.mistakes.Add(diag.Diagnostic{Pos: diag.Pos{File: at.Filename, Line: at.Line, Column: at.Column}, Width: len(obj.Name()), Path: t.text.Path, Cause: cause, Fix: fix})
}
