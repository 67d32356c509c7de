package check

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/spec/diag"
)

// A Top is a checked spec.Top. Its paths are output fields.
type Top struct {
	N    int
	By   []Order
	Per  []*KeyPart
	Rank Path
}

// An Order sorts by one field.
type Order struct {
	Field      Path
	Descending bool
}

func (c *checker) top(s *Stream) {
	def := s.Spec.Top
	s.Top = &Top{N: def.N}
	if def.Rank.IsSet() {
		s.Top.Rank = c.outputField(s.Out.Type, def.Rank)
		if rank := s.Top.Rank; rank != nil && !c.holds(rank.Last().Type(), def.N) {
			c.report(def.Rank, fmt.Sprintf("%s is %s, which cannot hold a rank up to %d", rank, c.typeName(rank.Last().Type()), def.N), "make the field an int")
		}
	}
	isRank := func(name spec.Text, path Path) bool {
		if !slices.Equal(path, s.Top.Rank) {
			return false
		}
		c.report(name, name.Value+" is the rank, which top itself gives", "use another field here")
		return true
	}
	for _, b := range s.Spec.Select {
		if path := c.field(s.Out.Type, b.Name.Value); path != nil {
			isRank(b.Name, path)
		}
	}
	for _, order := range def.By {
		path := c.outputField(s.Out.Type, order.Field)
		if path == nil || isRank(order.Field, path) {
			continue
		}
		if elem, _ := Deref(path.Last().Type()); !Is(elem, types.IsOrdered|types.IsBoolean) && !IsTime(elem) {
			c.report(order.Field, fmt.Sprintf("%s is %s, which has no order", path, c.typeName(elem)), "rank by a number, string, bool or time")
		}
		s.Top.By = append(s.Top.By, Order{path, order.Descending})
	}
	for _, name := range def.Per {
		if path := c.outputField(s.Out.Type, name); path != nil && !isRank(name, path) {
			s.Top.Per = c.keyPart(s.Top.Per, spec.Binding{Name: name, Expr: name}, scope{row: s.Out.Type})
		}
	}
	if err := bingen.Storable(s.Out.Type, c.Types); err != nil && HasPointers(s.Out.Type) {
		c.report(def.At, "top must hold on to rows, but "+err.Error(), "give "+c.typeName(s.Out.Type)+" plain fields")
	}
}

// holds reports whether t is an integer type that n fits.
func (c *checker) holds(t types.Type, n int) bool {
	if !Is(t, types.IsInteger) {
		return false
	}
	_, err := types.Eval(c.Fset, nil, 0, fmt.Sprintf("%s(%d)", t.Underlying(), n))
	return err == nil
}

// outputField resolves a field's name, or returns nil after a mistake.
func (c *checker) outputField(t types.Type, name spec.Text) Path {
	path := c.field(t, name.Value)
	switch {
	case path == nil:
		c.report(name, fmt.Sprintf("%s has no field %s", c.typeName(t), name.Value), diag.Suggest(name.Value, c.fieldNames(t)))
	case slices.ContainsFunc(path[:len(path)-1], func(v *types.Var) bool { _, is := Deref(v.Type()); return is }):
		c.report(name, name.Value+" lies behind an embedded pointer", "embed the struct itself, without *")
	default:
		return path
	}
	return nil
}
