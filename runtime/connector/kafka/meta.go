package kafka

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

var errBefore1970 = errors.New("its timestamp is before 1970")

// isSet reports whether a field tagged meta is sent. A source leaves the field empty for a record that lacks it.
func isSet(v rowwire.Value, c *connector.Column) bool {
	return !v.Null && (len(v.Bytes) > 0 || c.Nullable)
}

func (o *outbox) sendsEmptyKey() bool {
	return o.table.Record == nil || !o.table.Record.OwnKey || o.table.Columns[0].Nullable
}

// setMeta gives an entry the headers and timestamp that follow its row's key.
func (o *outbox) setMeta(e *entry, fields []byte) {
	if o.table.Record == nil {
		return
	}
	for _, i := range o.table.Key {
		_, fields = rowwire.Next(fields, &o.table.Columns[i])
	}
	var count int64
	start := len(o.keys)
	for i := range o.table.Record.Fields {
		f := &o.table.Record.Fields[i]
		var v rowwire.Value
		switch v, fields = rowwire.Next(fields, &f.Column); {
		case !isSet(v, &f.Column):
		case f.Header != "":
			o.keys = append(binary.AppendVarint(o.keys, int64(len(f.Header))), f.Header...)
			o.keys = append(binary.AppendVarint(o.keys, int64(len(v.Bytes))), v.Bytes...)
			count++
		default:
			if t := v.Instant(&f.Column, f.Unit); !t.IsZero() {
				e.timestamp = t.UnixMilli()
			}
		}
	}
	var prefix [binary.MaxVarintLen64]byte
	o.keys = slices.Insert(o.keys, start, binary.AppendVarint(prefix[:0], count)...)
	e.headers = o.keys[start:]
}
