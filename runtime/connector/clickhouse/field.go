package clickhouse

import (
	"encoding/binary"
	"math"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// A field is one column of a block in the Native format. It travels in the job's type, and the server converts it to
// the table's, which wraps or clamps what Misfit did not stop.
type field struct {
	database.Field
	sentType    string
	timeDigits  int
	nulls, data []byte
}

var integers = map[string]database.Range{
	"Int8": database.Signed(8), "Int16": database.Signed(16), "Int32": database.Signed(32), "Int64": database.Signed(64),
	"UInt8": database.Unsigned(8), "UInt16": database.Unsigned(16), "UInt32": database.Unsigned(32), "UInt64": database.Unsigned(64),
	"Int128": database.Digits(20), "Int256": database.Digits(20), "UInt128": database.Unsigned(64), "UInt256": database.Unsigned(64),
}

// times gives the whole years of the type's range, or a zero Step for a type that holds no times.
func (c *column) times() database.Span {
	switch c.base {
	case "Date":
		return database.Span{Step: database.Day, First: 1970, Last: 2148}
	case "Date32":
		return database.Span{Step: database.Day, First: 1900, Last: 2299}
	case "DateTime":
		return database.Span{Step: database.Step(0), First: 1970, Last: 2105}
	case "DateTime64":
		if c.numbers[0] == 9 {
			return database.Span{Step: 1, First: 1900, Last: 2261}
		}
		return database.Span{Step: database.Step(c.numbers[0]), First: 1900, Last: 2299}
	}
	return database.Span{}
}

func newField(c connector.Column, isKey bool, stored *column) *field {
	f := &field{timeDigits: stored.numbers[0]}
	f.Field = database.Field{
		Column: c, IsKey: isKey, SQLType: stored.Type, NotNull: !stored.nullable,
		Numbers: integers[stored.base], Times: stored.times(), AnyBytes: true,
	}
	if stored.base == "Decimal" {
		f.Numbers = database.Digits(stored.numbers[0] - stored.numbers[1] + c.Scale)
	}
	c.Nullable = c.Nullable && stored.nullable
	f.sentType = sqlType(c, f.timeDigits)
	return f
}

// zeroSize is how many zero bytes stand under a null.
var zeroSize = map[connector.ColumnType]int{
	connector.Text: 1, connector.Bytes: 1, connector.JSON: 1, connector.Bool: 1,
	connector.Int: 8, connector.Uint: 8, connector.Float: 8, connector.Time: 8, connector.Decimal: 16,
}

// add appends a value that fits. A null in a column that has none is the type's zero.
func (f *field) add(v rowwire.Value) {
	if f.Nullable && !f.NotNull {
		f.nulls = rowwire.AppendBool(f.nulls, v.Null)
	}
	if v.Null {
		f.data = append(f.data, make([]byte, zeroSize[f.Type])...)
		return
	}
	le := binary.LittleEndian
	switch f.Type {
	case connector.Bool:
		f.data = append(f.data, v.Bytes...)
	case connector.Int:
		f.data = le.AppendUint64(f.data, uint64(v.Int()))
	case connector.Decimal: // 128 bits
		f.data = le.AppendUint64(le.AppendUint64(f.data, uint64(v.Int())), uint64(v.Int()>>63))
	case connector.Uint, connector.Float:
		f.data = le.AppendUint64(f.data, v.Uint())
	case connector.Time:
		t := f.Time(v)
		ticks := t.Unix()*int64(math.Pow10(f.timeDigits)) + int64(t.Nanosecond())/int64(database.Step(f.timeDigits))
		f.data = le.AppendUint64(f.data, uint64(ticks))
	default:
		f.data = appendString(f.data, v.Bytes)
	}
}

func appendString[T string | []byte](b []byte, s T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}
