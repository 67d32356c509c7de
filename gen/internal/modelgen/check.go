package modelgen

import (
	"cmp"
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

const maxFieldNumber = 1<<29 - 1

// options are what a field's avro or protobuf tag says.
type options struct {
	name, fallback, encoding string
	aliases                  []string
	number                   int
}

// optionsOf also says how to mend a tag that is wrong.
func optionsOf(f *shape.Field, format string) (o options, fix string) {
	o.name = f.Name
	tag := f.Tags.Get(format)
	if format == "protobuf" {
		// protoc-gen-go writes the encoding and then the number, and people the number first.
		parts := strings.Split(tag+",", ",")
		first, _ := strconv.Atoi(parts[0])
		second, _ := strconv.Atoi(parts[1])
		if o.number, o.encoding = cmp.Or(first, second), encodingOf(tag); tag != "" && (o.number < 1 || o.number > maxFieldNumber || first != 0 && parts[1] != o.encoding) {
			return o, `write the field's number and, if need be, zigzag or fixed: protobuf:"3,zigzag"`
		}
		return o, ""
	}
	tag, o.fallback, _ = strings.Cut(tag, ",default=")
	parts := strings.Split(tag, ",")
	if o.name = cmp.Or(parts[0], f.Name); o.name == "-" {
		return o, `leave the field out with json:"-"`
	}
	for _, option := range parts[1:] {
		if alias, ok := strings.CutPrefix(option, "alias="); ok && alias != "" {
			o.aliases = append(o.aliases, alias)
		} else if option != "omitempty" {
			return o, `write a name, any aliases and last a default: avro:"currency,alias=ccy,default=EUR"`
		}
	}
	return o, ""
}

func encodingOf(tag string) string {
	for part := range strings.SplitSeq(tag, ",") {
		if how := strings.TrimRight(part, "2346"); how == "zigzag" || how == "fixed" {
			return how
		}
	}
	return ""
}

// Check reports each field of a record that the format cannot hold.
func Check(t *shape.Type, format string, reading bool, report func(cause, fix string)) {
	if t.Kind != shape.Struct || t.Unmarshaler && reading {
		report(format+" needs a struct with no UnmarshalJSON or UnmarshalText method", "use a plain struct as the type")
		return
	}
	seen := map[*shape.Type]bool{}
	var visit func(t *shape.Type, f *shape.Field)
	visit = func(t *shape.Type, f *shape.Field) {
		if what := unsupported(t, f, format); what != "" {
			report(fmt.Sprintf("field %s is %s, which %s cannot hold", f.Var().Name(), what, format), `change its type, or leave it out with json:"-"`)
			return
		}
		if t.IsText() || t.Kind == shape.Struct && seen[t] {
			return
		}
		if seen[t] = true; t.Elem != nil {
			visit(t.Elem, f)
		}
		for _, f := range fieldsOf(t, reading) {
			if _, fix := optionsOf(f, format); fix != "" {
				report(fmt.Sprintf("field %s has a bad %s tag", f.Var().Name(), format), fix)
			}
			visit(f.Type, f)
		}
	}
	visit(t, nil)
}

func unsupported(t *shape.Type, f *shape.Field, format string) string {
	switch {
	case f == nil:
	case f.IsBehindPointer():
		return "in a struct that is embedded by a pointer"
	case t.IsText():
	case f.Tags.Get("protobuf_oneof") != "":
		return "a oneof's interface (give each of its members a pointer field)"
	case t.Kind == shape.Any || t.Kind == shape.Invalid:
		return "of no fixed type"
	case t.Kind == shape.Array:
		return "an array (use a slice)"
	case t.Kind >= shape.Bytes && (t.Marshaler || t.Unmarshaler):
		return "of a type with JSON methods and no text methods"
	case t.Leaf().Elem != nil:
		return "of a type that holds only itself"
	case t.Kind == shape.Pointer && t.Elem.Kind == shape.Pointer:
		return "a pointer to a pointer"
	case t.Kind == shape.Map && !isBasic(t.Go.Underlying().(*types.Map).Key()):
		return "a map whose keys are neither strings nor integers"
	case format == "protobuf" && t.Elem != nil && !t.Elem.IsText() && (t.Elem.Kind == shape.Slice || t.Elem.Kind == shape.Map):
		return "a slice or map with no struct around it, inside another or behind a pointer"
	}
	return ""
}

func isBasic(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsString|types.IsInteger) != 0
}
