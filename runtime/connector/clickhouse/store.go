package clickhouse

import (
	"context"
	"encoding/binary"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// A store inserts batches into a table that has passed its audit. A deletion is a row too, marked as deleted.
type store struct {
	*client
	target  target
	found   *table
	insert  string
	fields  []*field
	values  []rowwire.Value // of one row
	deleted []byte          // a flag for each row of the block
	version uint64          // of the next batch
}

func newStore(c *client, t target, found *table) *store {
	s := &store{client: c, target: t, found: found, values: make([]rowwire.Value, len(t.Columns))}
	for i, c := range t.Columns {
		s.fields = append(s.fields, newField(c, t.IsKey(i), found.column(c.Name)))
	}
	names := append(t.Names(quote), quote(found.version), quote(found.deleted))
	s.insert = "INSERT INTO " + t.quoted() + " (" + strings.Join(names, ", ") + ") FORMAT Native"
	return s
}

// Apply keeps the version until the server confirms it, so an attempt that was given up is never more than one ahead of the table.
func (s *store) Apply(ctx context.Context, rows []connector.Row) error {
	s.deleted = s.deleted[:0]
	for _, f := range s.fields {
		f.nulls, f.data = f.nulls[:0], f.data[:0]
	}
	for _, row := range rows {
		if err := s.add(row); err != nil {
			return err
		}
	}
	if len(s.deleted) == 0 {
		return nil
	}
	if _, err := s.post(ctx, s.insert, s.block()); err != nil {
		return database.Stopped(s.target.quoted(), err)
	}
	s.version++
	return nil
}

func (s *store) add(row connector.Row) error {
	deleted := len(row.Value) == 0
	if deleted {
		if !s.readKey(row.Key) {
			return nil
		}
	} else {
		for i, f := range s.fields {
			s.values[i], row.Value = rowwire.Next(row.Value, &f.Column)
			if err := f.Misfit(s.values[i]); err != nil {
				return &database.Rejection{Column: f.Name, Cause: err}
			}
		}
	}
	for i, f := range s.fields {
		f.add(s.values[i])
	}
	s.deleted = rowwire.AppendBool(s.deleted, deleted)
	return nil
}

// readKey reports whether the table can hold a key. If not, it is not there, and rounded it might match another.
func (s *store) readKey(key []byte) bool {
	for i := range s.values {
		s.values[i] = rowwire.Value{Null: true}
	}
	for _, i := range s.target.Key {
		if s.values[i], key = rowwire.Next(key, &s.fields[i].Column); s.fields[i].Misfit(s.values[i]) != nil {
			return false
		}
	}
	return true
}

// block lays the rows out in the Native format: the numbers of columns and rows, then each column's name, type and values.
// Its bytes are new, since the HTTP client may still read those of a request that has failed.
func (s *store) block() []byte {
	rows := len(s.deleted)
	size := 9*rows + len(s.insert)
	for _, f := range s.fields {
		size += len(f.sentType) + len(f.nulls) + len(f.data)
	}
	b := binary.AppendUvarint(binary.AppendUvarint(make([]byte, 0, size), uint64(len(s.fields)+2)), uint64(rows))
	for _, f := range s.fields {
		b = append(append(appendString(appendString(b, f.Name), f.sentType), f.nulls...), f.data...)
	}
	b = appendString(appendString(b, s.found.version), "UInt64")
	for range rows {
		b = binary.LittleEndian.AppendUint64(b, s.version)
	}
	return append(appendString(appendString(b, s.found.deleted), "UInt8"), s.deleted...)
}
