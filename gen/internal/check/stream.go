package check

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/spec"
)

// stream checks the expressions of a stream whose input type is known.
func (c *checker) stream(s *Stream) {
	def := s.Spec
	s.Where = c.parse(def.Where, s.perRow()).condition()
	keyed := c.key(s, s.perRow())
	if def.Broken || !c.operation(s) || s.Out.Type == nil {
		return
	}
	if def.Top != nil {
		c.top(s)
	}
	before := len(*c.mistakes)
	if def.Type.IsSet() && keyed && s.Process == nil {
		in := scope{row: s.In, item: s.Item, rowtime: true} // a copy of an empty field does no harm
		switch {
		case s.IsAggregated():
			in = scope{grouped: s, rowtime: true, window: def.Window != nil}
		case s.Join != nil:
			in = s.joinScope()
		case s.Lookup != nil:
			in.sides = []*Side{s.Lookup.Result}
		}
		c.outputs(s, in)
	}
	if def.Operation() == spec.Running && len(s.Aggregates) == 0 && keyed && len(*c.mistakes) == before {
		c.report(def.TTL.At, "a ttl with no dedup makes a running aggregate, but select has no aggregate", "add one, such as count(), or add dedup: true")
	}
	s.Having = c.parse(def.Having, scope{row: s.Out.Type, rowtime: true, window: def.Window != nil}).condition()
}

// operation reports whether the stream has what its operation needs.
func (c *checker) operation(s *Stream) bool {
	def, before := s.Spec, len(*c.mistakes)
	switch op := def.Operation(); {
	case def.Type.IsSet():
	case op == spec.Process:
		c.report(def.Name, "this stream makes new rows, so it needs a type for them", "add type, naming the struct that it emits")
	case s.IsAggregated() || op == spec.Flatten || def.Join != nil && def.Join.KeepsRight():
		c.report(def.Name, "this stream makes new rows, so it needs a type for them", "add type, naming a struct, and select")
	case len(def.Select) > 0:
		c.report(def.Select[0].Name, "select needs a type whose fields it fills", "add type, naming a struct")
	}
	if s.IsStep() && def.Operation() != spec.FixedWindows {
		c.storable(def.Name, s.In)
	}
	switch {
	case def.Join != nil:
		c.join(s)
	case def.Process.IsSet():
		c.process(s)
	case def.Lookup != nil:
		c.lookup(s)
	}
	t := c.parse(def.Flatten, s.perRow())
	if s.Flatten = t.value(); s.Flatten != nil {
		switch list := s.Flatten.Type.Underlying().(type) {
		case *types.Slice:
			s.Item = list.Elem()
		case *types.Array:
			s.Item = list.Elem()
		default:
			t.blame(t.root, "flatten takes a slice or an array, but this is "+c.typeName(s.Flatten.Type), "name a field that is one")
		}
		if s.Item != nil {
			t.spells(t.root, s.Item)
		}
	}
	return len(*c.mistakes) == before
}

func (c *checker) storable(at spec.Text, event types.Type) {
	if err := bingen.Storable(event, c.Types); err != nil {
		c.report(at, "this stream must store the events that wait for their turn, but "+err.Error(), "put a stream in between that selects plain fields")
	}
}

// perRow is the scope of what filters, keys or aggregates the stream's input.
func (s *Stream) perRow() scope { return scope{row: s.In, decoded: areDecoded(s.From), rowtime: true} }

// key reports whether all parts of the key are right.
func (c *checker) key(s *Stream, in scope) bool {
	for _, def := range s.Spec.Key {
		s.Key = c.keyPart(s.Key, def, in)
	}
	return len(s.Key) == len(s.Spec.Key)
}

// keyPart adds a part to a key, unless it has a mistake.
func (c *checker) keyPart(key []*KeyPart, def spec.Binding, in scope) []*KeyPart {
	t := c.parse(def.Expr, in)
	e := t.value()
	if e == nil {
		return key
	}
	name := def.Name.Value
	if name == def.Expr.Value && e.Bare != nil {
		name = e.Bare.Last().Name()
	}
	switch elem, _ := Deref(e.Type); {
	case !isKeyable(elem):
		t.blame(t.root, fmt.Sprintf("a key must be %s, but this is %s", takesKeyable, c.typeName(e.Type)), "list the fields that identify it instead")
	case !t.spells(t.root, e.Type):
	case slices.ContainsFunc(key, func(k *KeyPart) bool { return k.Name == name }):
		t.blame(t.root, "the key already has a part named "+name, "remove one, or name it, as in {Other: "+e.Source+"}")
	default:
		return append(key, &KeyPart{name, e})
	}
	return key
}

// outputs gives every field of the output type a value.
func (c *checker) outputs(s *Stream, in scope) {
	var chosen []Path
	misnamed := false
	if s.Top != nil && s.Spec.Top.Rank.IsSet() {
		if misnamed = s.Top.Rank == nil; !misnamed {
			chosen = append(chosen, s.Top.Rank)
		}
	}
	for _, def := range s.Spec.Select {
		if field := c.outputField(s.Out.Type, def.Name); field != nil {
			chosen = append(chosen, field)
			c.assign(s, field, c.parse(def.Expr, in))
		} else {
			misnamed = true
		}
	}
	for _, field := range c.fields(s.Out.Type, nil) {
		if !slices.ContainsFunc(chosen, field.HasPrefix) {
			c.inherit(s, field, in, misnamed)
		}
	}
	slices.SortStableFunc(s.Select, func(a, b *Assignment) int { return len(a.Field) - len(b.Field) }) // an embedded struct before its fields
}

// inherit gives a field that select leaves out the input field or key of its name.
func (c *checker) inherit(s *Stream, field Path, in scope, quiet bool) {
	name, from := field.Last().Name(), c.typeName(s.In)+" has no field"
	source, found := name, c.field(s.In, name) != nil
	if in.grouped != nil {
		found, from = s.keyNamed(name) != nil, "the key has no part"
	} else if s.Join != nil {
		source, found = c.inherited(s.Join, name)
		from = "neither side has a field"
	}
	switch {
	case found:
		// It is checked as if it had been written, and any mistake is laid at the type's door.
		before := len(*c.mistakes)
		c.assign(s, field, c.parse(spec.Text{Value: source, Pos: s.Spec.Type.Pos}, in))
		for i, d := range (*c.mistakes)[before:] {
			(*c.mistakes)[before+i] = s.Spec.Type.Mistake(d.Cause, "under select, "+d.Fix)
		}
	case field.Last().Exported() && !quiet:
		c.report(s.Spec.Type, fmt.Sprintf("nothing fills %s.%s: it is not in select, and %s of that name", c.typeName(s.Out.Type), name, from),
			"add it to select, as in "+name+": EXPRESSION")
	}
}

func (c *checker) assign(s *Stream, field Path, t *tree) {
	if t == nil {
		return
	}
	a, want := &Assignment{Field: field}, field.Last().Type()
	elem, isPointer := Deref(want)
	if t.fits(want) {
		a.Value = t.finish()
	} else if a.Box = isPointer; isPointer && t.fits(elem) {
		a.Value = t.finish()
	} else if a.Value = t.value(); a.Value != nil {
		if a.Convert = isAggregated(s, a.Value) && convertsExactly(a.Value.Type, elem); !a.Convert {
			t.mismatch(a.Value, field)
			return
		}
	}
	if a.Value == nil || (a.Box || a.Convert) && !t.spells(t.root, elem) || !t.guardsSides(a) {
		return
	}
	for _, part := range a.Value.Parts {
		if aggregate, ok := part.(*Aggregate); ok && a.Box && !aggregate.Counts && !slices.Contains(a.Needs, aggregate) {
			a.Needs = append(a.Needs, aggregate)
		}
	}
	c.sameScale(s, a, t)
	s.Select = append(s.Select, a)
}

func isAggregated(s *Stream, e *Expr) bool {
	return slices.ContainsFunc(s.Aggregates, func(a *Aggregate) bool { return e.Uses(a) })
}

// convertsExactly allows for aggregates having a wide type of their own choosing. Integers are checked as they are narrowed.
func convertsExactly(from, to types.Type) bool {
	_, plain := from.(*types.Basic)
	return plain && (Is(from, types.IsInteger) && Is(to, types.IsInteger) || Is(from, types.IsFloat) && Is(to, types.IsFloat))
}

func (t *tree) mismatch(e *Expr, field Path) {
	want := field.Last().Type()
	elem, isPointer := Deref(e.Type)
	fix := "change the field's type, or the expression"
	switch wantElem, _ := Deref(want); {
	case isPointer && types.AssignableTo(elem, want):
		fix = fmt.Sprintf("make the field a pointer, or say what nil becomes: cond(%[1]s != nil, *%[1]s, ...)", e.Source)
	case IsTime(e.Type) && Is(wantElem, types.IsInteger):
		fix = "write " + e.Source + ".UnixMilli(), or make the field a time.Time"
	case Is(e.Type, IsNumber) && Is(wantElem, IsNumber) || types.Identical(e.Type.Underlying(), wantElem.Underlying()):
		fix = fmt.Sprintf("write %s(%s), or change the field's type", t.typeName(wantElem), e.Source)
	}
	if _, isConstant := ast.Unparen(t.root).(*ast.BasicLit); isConstant {
		fix = "use a value that the field can hold"
	}
	t.blame(t.root, fmt.Sprintf("%s is %s, but the field %s is %s", e.Source, t.typeName(e.Type), field.Last().Name(), t.typeName(want)), fix)
}

// sameScale refuses to copy or sum an amount into a field with another number of decimals, which would move its point.
func (c *checker) sameScale(s *Stream, a *Assignment, t *tree) {
	e := a.Value
	if len(e.Parts) == 1 {
		switch part := e.Parts[0].(type) {
		case *Aggregate:
			if !part.Counts {
				e = part.Inputs[0].Expr
			}
		case *KeyPart:
			e = part.Expr
		}
	}
	owner, path := s.In, e.Bare
	if selector, ok := ast.Unparen(t.root).(*ast.SelectorExpr); ok && path == nil { // as in item.Price or Items[0].Price
		if field := t.info.Selections[selector]; field != nil && field.Kind() == types.FieldVal {
			owner, path = field.Recv(), pathOf(field.Recv(), field.Index())
		}
	} else if len(e.Parts) == 1 && e.Uses(Item{}) && s.Flatten != nil {
		path = s.Flatten.Bare
	}
	if path == nil {
		return
	}
	from, to := c.job.Shapes.TagAt(owner, path).Decimal, c.job.Shapes.TagAt(s.Out.Type, a.Field).Decimal
	if from >= 0 && to >= 0 && from != to {
		t.blame(t.root, fmt.Sprintf("%s has decimal=%d but the field %s has decimal=%d, so the point would move", path, from, a.Field, to),
			"give both the same decimal, or multiply by the power of ten between them")
	}
}
