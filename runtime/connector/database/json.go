package database

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

// AppendJSONLine appends a row as a JSON object with no line break in it. It returns a Rejection if JSON would change a value.
func AppendJSONLine(dst, row []byte, columns []connector.Column) ([]byte, error) {
	rest := row
	for i := range columns {
		c := &columns[i]
		var v rowwire.Value
		switch v, rest = rowwire.Next(rest, c); {
		case v.Null:
		case c.Type == connector.Float && !v.Finite():
			return dst, &Rejection{Column: c.Name, Cause: fmt.Errorf("JSON has no %v", v.Float())}
		case (c.Type == connector.Text || c.Type == connector.JSON) && !utf8.Valid(v.Bytes):
			return dst, &Rejection{Column: c.Name, Cause: errors.New("the text is not valid UTF-8")}
		}
	}
	start := len(dst)
	dst = rowwire.AppendObject(dst, row, columns)
	for i := start; i < len(dst); i++ {
		if dst[i] == '\n' { // white space, from a type's own MarshalJSON
			dst[i] = ' '
		}
	}
	return dst, nil
}
