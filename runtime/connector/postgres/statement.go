package postgres

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
)

// binaryFormat says that all parameters are binary.
var binaryFormat = []int16{1}

// A statement takes its rows as one array for each field, so its text never depends on them.
type statement struct {
	sql    string
	fields []*field
	arrays [][]byte
	rows   int
}

// An array starts with its dimensions, whether it may have nulls, its elements' type, its length and its first index.
const arrayHeader = 5 * 4

func newStatement(fields []*field) *statement {
	s := &statement{fields: fields}
	for _, f := range fields {
		var header []byte
		for _, word := range []uint32{1, 1, f.sent.oid, 0, 1} {
			header = binary.BigEndian.AppendUint32(header, word)
		}
		s.arrays = append(s.arrays, header)
	}
	return s
}

// source returns a query for the rows, with the table's names and types. Its lengths and scales are left to misfit.
func (s *statement) source() string {
	var columns []string
	for i, f := range s.fields {
		columns = append(columns, fmt.Sprintf("unnest($%d::%s[])::pg_catalog.%s AS %s", i+1, f.sent.name, f.stored.DataType, quote(f.Name)))
	}
	return "SELECT " + strings.Join(columns, ", ")
}

func (s *statement) reset() {
	for i := range s.arrays {
		s.arrays[i] = s.arrays[i][:arrayHeader]
	}
	s.rows = 0
}

// add takes a value for each field.
func (s *statement) add(values []rowwire.Value) {
	for i, f := range s.fields {
		s.arrays[i] = f.appendElement(s.arrays[i], values[i])
	}
	s.rows++
}

func (s *statement) arguments() [][]byte {
	for _, array := range s.arrays {
		binary.BigEndian.PutUint32(array[3*4:], uint32(s.rows))
	}
	return s.arrays
}
