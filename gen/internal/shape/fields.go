package shape

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A candidate is a field that may yet lose its name to another.
type candidate struct {
	*Field
	tagged bool
}

// fieldsOf lists a struct's fields by the rules of encoding/json, and its meta fields.
func (s *Set) fieldsOf(t types.Type) []*Field {
	all := s.candidates(nil, []types.Type{t})
	var fields []*Field
	for _, c := range all {
		if c.Hidden || slices.ContainsFunc(all, c.losesTo) {
			if c.Tag.Meta == "" {
				continue
			}
			hidden := *c.Field // c still competes for its name
			hidden.Hidden = true
			c.Field = &hidden
		}
		c.Type = s.build(c.Var().Type())
		fields = append(fields, c.Field)
		s.fields[c.Var().Origin()] = append(s.fields[c.Var().Origin()], c.Field)
	}
	return fields
}

// losesTo applies Go's rule for embedding: the shallowest wins, then the tagged, and equals hide each other.
func (c candidate) losesTo(other candidate) bool {
	if other.Field == c.Field || other.Hidden || other.Name != c.Name {
		return false
	}
	if len(other.Path) != len(c.Path) {
		return len(other.Path) < len(c.Path)
	}
	return other.tagged || !c.tagged
}

// candidates walks the last of structs, each of which embeds the next through path.
func (s *Set) candidates(path []*types.Var, structs []types.Type) []candidate {
	var found []candidate
	st := structs[len(structs)-1].Underlying().(*types.Struct)
	for i := range st.NumFields() {
		v, tags := st.Field(i), reflect.StructTag(st.Tag(i))
		tag := s.parseTag(v, tags)
		s.tags[v.Origin()] = tag
		path := append(slices.Clip(path), v)

		inner := types.Unalias(v.Type())
		if p, ok := inner.(*types.Pointer); ok {
			inner = p.Elem()
		}
		_, isStruct := inner.Underlying().(*types.Struct)
		embedsStruct := v.Embedded() && isStruct
		options := strings.Split(tags.Get("json"), ",")
		name, hidden := options[0], tags.Get("json") == "-"
		tagged := !hidden && validName(name)

		switch {
		case embedsStruct && !tagged && !hidden:
			if tag != NoTag {
				s.report(v, "a stream tag on an embedded struct has no effect", "tag its fields, or give it a json name")
			}
			if !slices.ContainsFunc(structs, func(t types.Type) bool { return types.Identical(t, inner) }) {
				found = append(found, s.candidates(path, append(slices.Clip(structs), inner))...)
			}
			continue
		case !v.Exported() && !embedsStruct:
			if tag != NoTag {
				s.report(v, "an unexported field is never read or written, so its stream tag has no effect", "start its name with a capital letter")
			}
			continue
		case hidden && tag.Required && tag.Meta == "":
			s.report(v, `a field tagged json:"-" is never read, so it cannot be required`, "remove one of the two")
		}
		if !tagged {
			name = v.Name()
		}
		column, _, _ := strings.Cut(tags.Get("db"), ",")
		if column == "" {
			column = snakeCase(v.Name())
		}
		kind := kindOf(inner)
		found = append(found, candidate{tagged: tagged, Field: &Field{
			Path: path, Name: name, Column: column, Tag: tag, Tags: tags, Hidden: hidden,
			OmitEmpty: slices.Contains(options[1:], "omitempty"),
			OmitZero:  slices.Contains(options[1:], "omitzero"),
			Quoted:    slices.Contains(options[1:], "string") && Bool <= kind && kind <= Number,
		}})
	}
	return found
}

// validName reports whether encoding/json would take name from a tag.
func validName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

// snakeCase turns OrderID into order_id, URLPath into url_path and UserIDs into user_ids.
func snakeCase(name string) string {
	letters := []rune(name)
	lowerAt := func(i int) bool { return i < len(letters) && unicode.IsLower(letters[i]) }
	var b strings.Builder
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && letters[i-1] != '_' {
			plural := lowerAt(i+1) && letters[i+1] == 's' && !lowerAt(i+2)
			if !unicode.IsUpper(letters[i-1]) || lowerAt(i+1) && !plural {
				b.WriteByte('_')
			}
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
