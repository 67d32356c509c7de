package shape

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/gen/internal/names"
)

// metaTypes says which types each part of a record can fill.
var metaTypes = map[string]struct {
	names string
	fits  func(*Type) bool
}{
	"timestamp": {"time.Time or int64", func(t *Type) bool { return t.Kind == Time || t.Is(types.Int64) }},
	"partition": {"int, int32 or int64", func(t *Type) bool { return t.Is(types.Int) || t.Is(types.Int32) || t.Is(types.Int64) }},
	"offset":    {"int or int64", func(t *Type) bool { return t.Is(types.Int) || t.Is(types.Int64) }},
	"topic":     {"string", func(t *Type) bool { return t.Kind == String }},
	"key":       {"string, *string or []byte", holdsBytes},
	"header":    {"string, *string or []byte", holdsBytes},
}

func holdsBytes(t *Type) bool {
	return t.Kind == String || t.Kind == Bytes || t.Kind == Pointer && t.Elem.Kind == String
}

func (s *Set) check(owner *Type, f *Field) {
	s.checkTag(f)
	s.checkMeta(f)
	if !owner.Marshaler || !owner.Unmarshaler {
		s.checkSupported(owner, f)
	}
}

func (s *Set) checkTag(f *Field) {
	tag, leaf := f.Tag, f.Type.Leaf()
	misfit := func(option, want string) {
		s.report(f.Var(), fmt.Sprintf("%s does not apply to %s", option, s.spell(f.Type.Go)), fmt.Sprintf("make the field %s, or remove %s", want, option))
	}
	if tag.Unit != 0 && !slices.Contains([]Kind{Int, Uint, Float, Time}, leaf.Kind) {
		misfit("unit", "a number or a time.Time")
	}
	if tag.Zone != "" && leaf.Kind != Time {
		misfit("zone", "a time.Time")
	}
	if tag.Layout != "" && leaf.Kind != Time {
		misfit("layout", "a time.Time")
	}
	switch {
	case tag.Decimal >= 0 && !leaf.Is(types.Int64):
		misfit("decimal", "an int64")
	case tag.Decimal >= 0 && tag.Unit != 0:
		s.report(f.Var(), "decimal and unit cannot be combined", "for an epoch number with a fraction, use a time.Time with unit")
	case tag.Unit != 0 && (tag.Zone != "" || tag.Layout != ""):
		s.report(f.Var(), "unit is for an epoch number, but zone and layout are for text", "keep the option that matches the data")
	case tag.Decimal >= 0 || leaf.Kind == Time && (tag.Unit != 0 || tag.Zone != "" || tag.Layout != ""):
		if custom := f.Type.find(func(t *Type) bool { return t.Marshaler || t.Unmarshaler }); custom != nil {
			s.report(f.Var(), s.spell(custom.Go)+" has its own JSON or text methods, which would ignore the stream tag", "remove the option or the methods")
		}
	}
}

func (s *Set) checkMeta(f *Field) {
	if meta, ok := metaTypes[f.Tag.Meta]; ok && !meta.fits(f.Type) {
		s.report(f.Var(), fmt.Sprintf("meta=%s cannot fill %s", f.Tag.Meta, s.spell(f.Type.Go)), "make the field "+meta.names)
	}
}

// CheckRecord reports the meta fields of a source's type that lie where a record cannot fill them.
func (s *Set) CheckRecord(record *Type) {
	const fix = "move it to the record's own struct, or to one embedded without a pointer"
	seen := map[*Type]bool{}
	var inside func(outer *Field)
	inside = func(outer *Field) {
		leaf := outer.Type.Leaf()
		if seen[leaf] {
			return
		}
		seen[leaf] = true
		for _, f := range leaf.Fields {
			if f.Tag.Meta != "" {
				s.report(f.Var(), "a meta field cannot be filled inside the field "+outer.Var().Name(), fix)
			}
			inside(f)
		}
	}
	for _, f := range record.Fields {
		if f.Tag.Meta != "" && f.IsBehindPointer() {
			s.report(f.Var(), "a meta field cannot be filled through an embedded pointer", fix)
		}
		inside(f)
	}
}

func (s *Set) checkSupported(owner *Type, f *Field) {
	const fix = `change its type, or leave it out with json:"-"`
	t := f.Type.find(func(t *Type) bool {
		return t.Kind == Invalid || t.Marshaler && t.Unmarshaler || !s.canSpell(t.Go) && (t != f.Type || t.Kind >= Struct)
	})
	switch {
	case t == nil, t.Marshaler && t.Unmarshaler && (t == f.Type || s.canSpell(t.Go)):
	case t.Is(types.Invalid): // the compiler's error says more
	case t.Kind != Invalid:
		s.report(f.Var(), fmt.Sprintf("generated code cannot name %s, which its package does not export", s.spell(t.Go)), fix)
	case !t.Marshaler && !t.Unmarshaler:
		s.report(f.Var(), s.spell(t.Go)+" cannot be read or written", fix)
	}

	// A field inside another package's unexported struct is reached by promotion alone.
	holder := owner.Go
	for _, v := range f.Path {
		if !s.canName(v) && (v == f.Var() || isPointer(v.Type())) {
			s.report(f.Path[0], fmt.Sprintf("generated code cannot set %s, which its package does not export", v.Name()), fix)
			return
		}
		if s.canName(v) {
			if found, _, _ := types.LookupFieldOrMethod(holder, true, s.pkg, v.Name()); found == nil || found.Pos() != v.Pos() {
				s.report(f.Path[0], fmt.Sprintf("generated code cannot reach %s, which another field hides", v.Name()), fix)
			}
			holder = v.Type()
		}
	}
}

// find returns the first that matches among t, its Elem, and so on.
func (t *Type) find(match func(*Type) bool) *Type {
	for seen := map[*Type]bool{}; t != nil && !seen[t]; t = t.Elem {
		if seen[t] = true; match(t) {
			return t
		}
	}
	return nil
}

func (s *Set) canSpell(t types.Type) bool {
	named, ok := t.(*types.Named)
	return !ok || names.CanSpell(named, s.pkg)
}

func (s *Set) canName(obj types.Object) bool { return names.Visible(obj, s.pkg) }

func (s *Set) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == s.pkg {
			return ""
		}
		return p.Name()
	})
}
