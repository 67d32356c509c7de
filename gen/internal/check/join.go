package check

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/spec"
)

// A Join is a checked spec.Join.
type Join struct {
	With        *Feed
	Left, Right *Side
}

// A Side is a value that expressions know by name: one input of a join, or the result of a lookup.
type Side struct {
	Name     string
	Type     types.Type
	Optional bool       // it may be missing, so expressions see a pointer
	Key      []*KeyPart // of a join
}

// Holds returns how far the stream holds its watermark back: an event with no partner makes its row that long after its own time.
func (s *Stream) Holds() (d time.Duration) {
	if j := s.Spec.Join; j != nil && j.KeepsLeft() {
		d = max(d, j.Hi)
	}
	if j := s.Spec.Join; j != nil && j.KeepsRight() {
		d = max(d, -j.Lo)
	}
	return d
}

// Reach returns how much later than an event the pairs that it is part of can be, if that has a limit.
func (s *Stream) Reach() time.Duration {
	if j := s.Spec.Join; j != nil {
		return max(j.Hi, -j.Lo)
	}
	return 0
}

// Delay returns how far the feed's watermark lags that of the sources.
func (f *Feed) Delay() time.Duration {
	switch s := f.Stream; {
	case s == nil:
		return 0
	case f.Name == s.Out.Name:
		return s.Delay + s.Holds()
	default:
		return s.Delay
	}
}

// Inputs returns from, and the other side of a join.
func (s *Stream) Inputs() []*Feed {
	if s.Join != nil {
		return append(slices.Clone(s.From), s.Join.With)
	}
	return s.From
}

func (f *Feed) isTable() bool {
	return f.Source != nil && f == f.Source.Out && len(f.Source.Spec.Table) > 0
}

// table resolves the key of a source that is a table.
func (c *checker) table(s *Source) {
	for _, name := range s.Spec.Table {
		key := c.keyPart(nil, spec.Binding{Name: name, Expr: name}, scope{row: s.Out.Type, decoded: true})
		if len(key) == 1 && key[0].Expr.Bare == nil {
			c.report(name, "a table's key is made of fields", "list them, as in table: [Code]")
		} else if len(key) == 1 {
			s.Table = append(s.Table, key[0].Expr.Bare)
		}
	}
}

// joinInput resolves with, and reports whether its type is known.
func (c *checker) joinInput(s *Stream) bool {
	f := c.upstream(s, s.Spec.Join.With)
	if f == nil {
		return false
	}
	s.Join, f.Joins = &Join{With: f}, append(f.Joins, s)
	return f.Type != nil
}

// join checks the sides and the key of a join.
func (c *checker) join(s *Stream) {
	def, j := s.Spec.Join, s.Join
	j.Left, j.Right = c.side(s.Spec.From[0], s.In, def.KeepsRight()), c.side(def.With, j.With.Type, def.KeepsLeft())
	if j.Left.Name == j.Right.Name {
		c.report(def.With, "expressions would call both sides "+j.Left.Name, "rename one")
	}
	c.storable(def.With, j.With.Type)
	for _, on := range def.On {
		left := c.keyPart(nil, spec.Binding{Name: on.Left, Expr: on.Left}, s.perRow())
		right := c.keyPart(nil, spec.Binding{Name: on.Right, Expr: on.Right}, scope{row: j.With.Type, decoded: areDecoded([]*Feed{j.With}), rowtime: true})
		if left == nil || right == nil {
			return
		}
		c.comparable(on.Right, j, left[0].Expr, right[0].Expr)
		j.Left.Key, j.Right.Key = append(j.Left.Key, left...), append(j.Right.Key, right...)
	}
	if j.With.isTable() && len(j.With.Source.Table) == len(j.With.Source.Spec.Table) {
		c.meetsTableKey(s)
	}
}

func (c *checker) side(name spec.Text, t types.Type, optional bool) *Side {
	id := strings.NewReplacer("-", "_", ".", "_").Replace(name.Value)
	if !token.IsIdentifier(id) || slices.Contains(reserved, id) {
		c.report(name, "expressions name the sides of a join, but "+id+" cannot be a name there", "rename it")
	}
	return &Side{Name: id, Type: t, Optional: optional}
}

// reserved are the names that expressions already have.
var reserved = []string{"_", "event", "rowtime", "cond", "nil", "true", "false"}

// comparable refuses parts of a join's key whose equal values would have different key bytes.
func (c *checker) comparable(at spec.Text, j *Join, left, right *Expr) {
	l, _ := Deref(left.Type)
	r, _ := Deref(right.Type)
	alike := func(kind types.BasicInfo) bool { return Is(l, kind) && Is(r, kind) }
	integers := alike(types.IsInteger) && Is(l, types.IsUnsigned) == Is(r, types.IsUnsigned)
	if !types.Identical(l.Underlying(), r.Underlying()) && !integers {
		c.report(at, fmt.Sprintf("%s is %s, but %s is %s", left.Source, c.typeName(left.Type), right.Source, c.typeName(right.Type)), "convert one, or give both fields one type")
	} else if left.Bare != nil && right.Bare != nil {
		if a, b := c.job.Shapes.TagAt(j.Left.Type, left.Bare).Decimal, c.job.Shapes.TagAt(j.Right.Type, right.Bare).Decimal; max(a, 0) != max(b, 0) {
			c.report(at, left.Source+" and "+right.Source+" have different numbers of decimals", "give both the same decimal")
		}
	}
}

// meetsTableKey refuses a join that could find several rows of its table.
func (c *checker) meetsTableKey(s *Stream) {
	j, table := s.Join, s.Join.With.Source.Table
	var names []string
	whole := len(table) == len(j.Right.Key)
	for _, path := range table {
		names = append(names, path.String())
		whole = whole && slices.ContainsFunc(j.Right.Key, func(k *KeyPart) bool { return slices.Equal(k.Expr.Bare, path) })
	}
	if !whole {
		c.report(s.Spec.Join.On[0].Right, fmt.Sprintf("a table is joined on its key, which for %s is %s", j.With.Name, strings.Join(names, ", ")),
			"name exactly those fields on the right of on; other conditions can go in having")
	}
}

// joinScope is that of a join's select. Bare names are those of from, unless it may be missing.
func (s *Stream) joinScope() scope {
	in := scope{row: s.In, sides: []*Side{s.Join.Left, s.Join.Right}, rowtime: true}
	if s.Join.Left.Optional {
		in.row = noFields
	}
	return in
}

// inherited returns the expression for an output field that a join's select leaves out: from's field of its name, or else with's.
func (c *checker) inherited(j *Join, name string) (source string, found bool) {
	for _, side := range []*Side{j.Left, j.Right} {
		if c.field(side.Type, name) != nil {
			return side.Name + "." + name, true
		}
	}
	return "", false
}
