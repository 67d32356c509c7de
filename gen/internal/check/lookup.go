package check

import (
	"fmt"
	"go/types"
	"slices"
)

// A Lookup is a checked spec.Lookup.
type Lookup struct {
	Func   *Expr
	Result *Side
}

// lookup checks the user's function.
func (c *checker) lookup(s *Stream) {
	def := s.Spec.Lookup
	if slices.Contains(reserved, def.As.Value) || c.field(s.In, def.As.Value) != nil {
		c.report(def.As, "expressions already have the name "+def.As.Value, "choose another")
	}
	t := c.parse(def.Func, scope{row: noFields})
	f := t.value()
	if f == nil {
		return
	}
	sig, _ := f.Type.Underlying().(*types.Signature)
	if sig == nil || sig.Params().Len() != 2 || sig.Results().Len() != 2 ||
		types.TypeString(types.Unalias(sig.Params().At(0).Type()), nil) != "context.Context" ||
		!types.Identical(sig.Params().At(1).Type(), types.NewPointer(s.In)) ||
		!types.Identical(sig.Results().At(1).Type(), types.Universe.Lookup("error").Type()) {
		t.blameDeclared(c.Types.Scope().Lookup(f.Source), t.root, fmt.Sprintf("%s has the wrong signature: %s", f.Source, c.typeName(f.Type)),
			fmt.Sprintf("declare func %s(ctx context.Context, e *%s) (RESULT, error)", f.Source, c.typeName(s.In)))
		return
	}
	if result := sig.Results().At(0).Type(); t.spells(t.root, result) {
		s.Lookup = &Lookup{f, &Side{Name: def.As.Value, Type: result}}
	}
}
