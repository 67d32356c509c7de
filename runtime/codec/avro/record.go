package avro

import (
	"slices"
	"unsafe"

	"github.com/twmb/avro"

	"github.com/streamgen/streamgen/runtime/codec/model"
)

type record struct {
	steps  []step
	always uint64         // the watched bits of plain fields, which cannot be null
	absent []*model.Field // those that the writer lacks, if that matters
}

type step struct {
	plain model.Plain
	model.Field
	read model.Read
}

func (k *compiler) record(s *avro.SchemaNode, t *model.Type) model.Read {
	if t != nil && t.Kind != model.Struct {
		return model.Refuse("a record", t)
	}
	if r := k.records[pairing{s, t}]; r != nil {
		return r.read
	}
	r := &record{}
	k.records[pairing{s, t}] = r
	matched := make([]*model.Field, len(s.Fields))
	if t != nil {
		var names [][]string
		for _, f := range s.Fields {
			names = append(names, append([]string{f.Name}, f.Aliases...))
		}
		matched = t.Match(names, nil)
		for i := range t.Fields {
			if f := &t.Fields[i]; (f.Required || f.Default != "") && !slices.Contains(matched, f) {
				r.absent = append(r.absent, f)
			}
		}
	}
	for i, f := range matched {
		if f == nil {
			f = &model.Field{Name: s.Fields[i].Name}
		}
		r.steps = append(r.steps, step{plain(&s.Fields[i].Type, f.Type), *f, k.read(&s.Fields[i].Type, s.Namespace, f.Type)})
		if r.steps[i].plain != model.NotPlain {
			r.always |= f.Seen
		}
	}
	return r.read
}

func (r *record) read(c *model.Cursor, p unsafe.Pointer) bool {
	if !c.Enter() || !c.Spend(len(r.steps)) {
		return false
	}
	data, pos, steps := c.Data, c.Pos, r.steps
	c.Seen |= r.always
	for i := range steps {
		s := &steps[i]
		at := unsafe.Add(p, s.Offset)
		if uint(pos) < uint(len(data)) {
			switch first := data[pos]; s.plain {
			case model.PlainBool:
				if first <= 1 {
					*(*bool)(at), pos = first == 1, pos+1
					continue
				}
			case model.PlainInt:
				if n, next := model.ShortVarint(data, pos); next > 0 {
					*(*uint64)(at), pos = n>>1^-(n&1), next
					continue
				}
			case model.PlainFloat:
				if model.StoreFinite(at, data, pos) {
					pos += 8
					continue
				}
			case model.PlainString:
				if n := int(first >> 1); first&0x81 == 0 && model.StoreASCII(at, data, pos+1, n) {
					pos += 1 + n
					continue
				}
			}
		}
		if c.Pos = pos; s.read(c, at) {
			c.Seen |= s.Seen
		} else if !s.Null(c) {
			return c.Blame(s.Name)
		}
		pos = c.Pos
	}
	c.Pos = pos
	for _, f := range r.absent {
		if !f.Absent(c, unsafe.Add(p, f.Offset)) {
			return c.Blame(f.Name)
		}
	}
	return c.Leave()
}

// plain returns the shortcut for a field that the writer and the struct agree on.
func plain(s *avro.SchemaNode, t *model.Type) model.Plain {
	how := map[string]model.Plain{"boolean": model.PlainBool, "long": model.PlainInt, "double": model.PlainFloat, "string": model.PlainString}[s.Type]
	if unit, _ := timestampUnit(s.LogicalType); how != t.Plain() || how == model.PlainInt && unit != 0 && t.Unit != 0 && unit != t.Unit {
		return model.NotPlain
	}
	return how
}
