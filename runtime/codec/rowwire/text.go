package rowwire

import (
	"strconv"
	"time"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/jsonwire"
	"github.com/streamgen/streamgen/runtime/codec/scalar"
	"github.com/streamgen/streamgen/runtime/connector"
)

// AppendKeyText appends a key for other programs to read: one column as its plain text, several as a JSON array.
// There is none if the table has no key, or its one column is null.
func AppendKeyText(dst, key []byte, table connector.Table) (text []byte, ok bool) {
	switch len(table.Key) {
	case 0:
		return dst, false
	case 1:
		c := &table.Columns[table.Key[0]]
		v, _ := Next(key, c)
		if v.Null {
			return dst, false
		}
		return AppendPlain(dst, v, c), true
	}
	separator := byte('[')
	for _, index := range table.Key {
		var v Value
		v, key = Next(key, &table.Columns[index])
		dst = appendJSON(append(dst, separator), v, &table.Columns[index])
		separator = ','
	}
	return append(dst, ']'), true
}

// AppendObject appends a row of these columns as a JSON object.
func AppendObject(dst, row []byte, columns []connector.Column) []byte {
	dst = append(dst, '{')
	for i := range columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		var v Value
		v, row = Next(row, &columns[i])
		dst = appendJSON(append(jsonwire.AppendString(dst, columns[i].Name), ':'), v, &columns[i])
	}
	return append(dst, '}')
}

// AppendPlain appends a value that is not null with no quotes: its bytes, its digits, or a time in RFC 3339.
func AppendPlain(dst []byte, v Value, c *connector.Column) []byte {
	switch c.Type {
	case connector.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case connector.Int:
		return scalar.AppendInt(dst, v.Int())
	case connector.Uint:
		return scalar.AppendUint(dst, v.Uint())
	case connector.Decimal:
		return scalar.AppendDecimal(dst, v.Int(), c.Scale)
	case connector.Float:
		if text, err := scalar.AppendFloat(dst, v.Float()); err == nil {
			return text
		}
		return strconv.AppendFloat(dst, v.Float(), 'g', -1, 64)
	case connector.Time:
		return v.Time().AppendFormat(dst, time.RFC3339Nano)
	}
	return append(dst, v.Bytes...)
}

// appendJSON never fails: NaN and the infinities become strings.
func appendJSON(dst []byte, v Value, c *connector.Column) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case c.Type == connector.Text:
		return jsonwire.AppendString(dst, unsafe.String(unsafe.SliceData(v.Bytes), len(v.Bytes)))
	case c.Type == connector.Bytes:
		return jsonwire.AppendBytes(dst, v.Bytes)
	case c.Type == connector.Time, c.Type == connector.Float && !v.Finite():
		return append(AppendPlain(append(dst, '"'), v, c), '"')
	}
	return AppendPlain(dst, v, c)
}
