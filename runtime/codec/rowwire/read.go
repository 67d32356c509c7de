package rowwire

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// A Value is one column of a row. The column's type says which method reads it.
type Value struct {
	Null  bool
	Bytes []byte // of a Text, Bytes or JSON; they belong to the row
}

// Next splits the first column, which is c, from a row.
func Next(row []byte, c *connector.Column) (v Value, rest []byte) {
	if c.Nullable {
		if row[0] == 0 {
			return Value{Null: true}, row[1:]
		}
		row = row[1:]
	}
	size := 8
	switch c.Type {
	case connector.Bool:
		size = 1
	case connector.Time:
		size = 12
	case connector.Text, connector.Bytes, connector.JSON:
		size, row = int(binary.BigEndian.Uint32(row)), row[lengthSize:]
	}
	return Value{Bytes: row[:size]}, row[size:]
}

// Bool reads a Bool.
func (v Value) Bool() bool { return v.Bytes[0] != 0 }

// Uint reads a Uint.
func (v Value) Uint() uint64 { return binary.BigEndian.Uint64(v.Bytes) }

// Int reads an Int, or a Decimal in units of its last digit.
func (v Value) Int() int64 { return int64(v.Uint() ^ signBit) }

// Float reads a Float.
func (v Value) Float() float64 { return math.Float64frombits(v.Uint()) }

// Finite reports whether a Float is neither NaN nor infinite.
func (v Value) Finite() bool { return math.Abs(v.Float()) <= math.MaxFloat64 }

// Time reads a Time, in UTC.
func (v Value) Time() time.Time {
	return time.Unix(v.Int(), int64(binary.BigEndian.Uint32(v.Bytes[8:]))).UTC()
}

// KeyColumns returns the columns that a row's key holds.
func KeyColumns(table connector.Table) []connector.Column {
	columns := make([]connector.Column, len(table.Key))
	for i, index := range table.Key {
		columns[i] = table.Columns[index]
	}
	return columns
}
