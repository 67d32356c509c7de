package connector

import (
	"encoding/binary"
	"iter"
	"time"
)

// A Row is an upsert or a delete.
type Row struct {
	Key   []byte // the key's columns, as package rowwire has them; empty if the sink has no key
	Value []byte // all columns, or JSON; empty for a delete
}

// Rows are chunks of rows, each laid out as two 32-bit lengths, the key and the value. Checkpoints store them so.
type Rows [][]byte

// RowHeader is the size of the two lengths.
const RowHeader = 8

// SealRow fills in the header at the start of row, which goes on with a key of that size and then the value.
func SealRow(row []byte, keySize int) {
	binary.LittleEndian.PutUint32(row, uint32(keySize))
	binary.LittleEndian.PutUint32(row[4:], uint32(len(row)-RowHeader-keySize))
}

// AppendRow adds a row to a chunk.
func AppendRow(chunk []byte, row Row) []byte {
	start := len(chunk)
	chunk = append(append(append(chunk, make([]byte, RowHeader)...), row.Key...), row.Value...)
	SealRow(chunk[start:], len(row.Key))
	return chunk
}

// All yields the rows in order. Their bytes stay valid.
func (r Rows) All() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, chunk := range r {
			for len(chunk) > 0 {
				key := RowHeader + binary.LittleEndian.Uint32(chunk)
				end := key + binary.LittleEndian.Uint32(chunk[4:])
				if !yield(Row{chunk[RowHeader:key], chunk[key:end]}) {
					return
				}
				chunk = chunk[end:]
			}
		}
	}
}

// IsWhole reports whether a chunk is rows from its start to its end.
func IsWhole(chunk []byte) bool {
	for len(chunk) >= RowHeader {
		size := RowHeader + uint64(binary.LittleEndian.Uint32(chunk)) + uint64(binary.LittleEndian.Uint32(chunk[4:]))
		if size > uint64(len(chunk)) {
			return false
		}
		chunk = chunk[size:]
	}
	return len(chunk) == 0
}

// A Table describes a sink's rows.
type Table struct {
	Columns []Column // for a sink that is no database, only those of the key
	Key     []int    // indexes into Columns

	// Checkpoints hold a checksum of a Table's JSON, which these must not change where they are unused.
	Ranking *Ranking `json:",omitempty"` // for a sink that keeps the rows of a top as lists
	Record  *Meta    `json:",omitempty"` // for a sink of records, if fields are tagged meta
}

// A Ranking says how rows form lists. The key holds its columns, and a list's rows always come whole and best first.
type Ranking struct {
	Per    []int         // the columns that tell lists apart
	Window int           // the column that holds the window's time
	Unit   time.Duration // of that column, if it is a number
}

// A Meta says what rows set of a record beside its value. Row.Key holds the Fields after the key, except in a delete.
type Meta struct {
	OwnKey bool // the key is the field tagged meta=key, so it is left out when a header would be
	Fields []RecordField
}

// A RecordField is a header, or with no Header the timestamp.
type RecordField struct {
	Column
	Header string
	Unit   time.Duration // of a timestamp that is a number
}

// A Column is one field of a row.
type Column struct {
	Name     string
	Type     ColumnType
	Scale    int // of a Decimal
	Nullable bool
}

// A ColumnType is what a column holds.
type ColumnType uint8

// The column types.
const (
	Text ColumnType = iota
	Bytes
	Bool
	Int
	Uint
	Float
	Decimal
	Time
	JSON
)
