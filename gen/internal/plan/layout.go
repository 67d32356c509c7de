package plan

import (
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/spec"
)

// basis spells what a step's stored state depends on. Filters and output expressions are left out, so that they can change.
// Changing the text below would make every stored state unfit. The engine reads it, to follow renames and to say what has changed.
func basis(s Step) string {
	var b strings.Builder
	fmt.Fprintln(&b, slices.Sorted(slices.Values(s.Inputs)), operation(s.Spec))
	if s.Delay > 0 {
		fmt.Fprintln(&b, "delay", int64(s.Delay))
	}
	if j := s.Join; j != nil {
		describeSide(&b, origins(s.From), j.Left, s.Travel)
		describeSide(&b, origins([]*check.Feed{j.With}), j.Right, s.Right)
	} else {
		describeEvents(&b, s.Sent, s.Key)
	}
	if s.Process != nil {
		fmt.Fprintln(&b, structure(s.Process.Type, nil))
	}
	for _, a := range s.Stored {
		fmt.Fprintln(&b, tokens(a.Source), a.Accumulator)
		for _, t := range a.TypeArgs {
			fmt.Fprintln(&b, structure(t, nil))
		}
	}
	return b.String()
}

func describeEvents(b *strings.Builder, sent []check.Path, key []*check.KeyPart) {
	for _, path := range sent {
		fmt.Fprintln(b, "sent", path, structure(path.Last().Type(), nil))
	}
	for _, part := range key {
		fmt.Fprintln(b, "key", tokens(part.Expr.Source), structure(part.Expr.Type, nil))
	}
}

func describeSide(b *strings.Builder, inputs []*check.Feed, side *check.Side, travel Travel) {
	var names []string
	for _, f := range inputs {
		names = append(names, f.Name)
	}
	if fmt.Fprintln(b, "side", slices.Sorted(slices.Values(names))); travel.SendsAll {
		fmt.Fprintln(b, structure(side.Type, nil))
		travel.Sent = nil
	}
	describeEvents(b, travel.Sent, side.Key)
}

// EventLayout fingerprints the step's input type.
func (s Step) EventLayout() string { return engine.Fingerprint(structure(s.In, nil)) }

// HoldsEvents reports whether whole events can wait in the step, in a form that its Layout does not cover.
func (s Step) HoldsEvents() bool {
	return s.Spec.Operation() != spec.FixedWindows && s.Join == nil && (s.SendsAll || s.Late != nil)
}

func operation(s *spec.Stream) string {
	if w := s.Window; w != nil {
		return fmt.Sprintf("%s %d %d %d %d %q %d %t", w.Kind, w.Size, w.Months, w.Every, w.Offset, w.Zone, w.Lateness, s.Top != nil)
	}
	switch j := s.Join; {
	case j != nil && j.Between.IsSet():
		return fmt.Sprint("join ", int64(j.Lo), int64(j.Hi), j.KeepsLeft(), j.KeepsRight())
	case j != nil:
		return fmt.Sprint("join asof ", j.AsOf.IsSet(), " ttl ", s.TTL.At.IsSet(), " forever ", s.TTL.Length == 0)
	case s.Process.IsSet():
		return fmt.Sprint("process ", s.Order.Value, " forever ", s.TTL.Length == 0)
	case s.Lookup != nil:
		return "lookup"
	}
	// Each key stores its own expiry, so the ttl may change, but state kept for ever has none to go by.
	return fmt.Sprint("dedup ", s.Dedup.IsSet(), " forever ", s.TTL.Length == 0)
}

// stored returns the aggregates in the order in which they are stored, which does not depend on that of select.
func stored(s *check.Stream) []*check.Aggregate {
	return slices.SortedStableFunc(slices.Values(s.Aggregates), func(a, b *check.Aggregate) int {
		return strings.Compare(tokens(a.Source), tokens(b.Source))
	})
}

// tokens spells an expression without its spacing and comments.
func tokens(source string) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	var words []string
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		if tok.IsLiteral() {
			words = append(words, text)
		} else if tok != token.SEMICOLON {
			words = append(words, tok.String())
		}
	}
	return strings.Join(words, " ")
}

// structure spells a type down to its basic types, so that renaming one changes nothing and adding a field does.
func structure(t types.Type, outer []types.Type) string {
	if i := slices.IndexFunc(outer, func(o types.Type) bool { return types.Identical(o, t) }); i >= 0 {
		return fmt.Sprint("^", i)
	}
	outer = append(outer, t)
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return types.Typ[u.Kind()].Name()
	case *types.Pointer:
		return "*" + structure(u.Elem(), outer)
	case *types.Slice:
		return "[]" + structure(u.Elem(), outer)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", u.Len(), structure(u.Elem(), outer))
	case *types.Map:
		return "map[" + structure(u.Key(), outer) + "]" + structure(u.Elem(), outer)
	case *types.Struct:
		if check.IsTime(t) || bingen.MarshalsItself(t) {
			return types.TypeString(types.Unalias(t), (*types.Package).Name) // its fields are its own business
		}
		var fields []string
		for field := range u.Fields() {
			fields = append(fields, field.Name()+" "+structure(field.Type(), outer))
		}
		return "{" + strings.Join(fields, ";") + "}"
	}
	return "any"
}
