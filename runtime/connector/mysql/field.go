package mysql

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// A field is one of the job's columns, and the table's column that holds it.
type field struct {
	database.Field
	stored *column
}

func newField(c connector.Column, isKey bool, stored *column) field {
	f := database.Field{Column: c, IsKey: isKey, SQLType: stored.fullType, NotNull: !stored.nullable}
	f.Numbers = database.Digits(20) // a strict server refuses the rest, and names the column
	f.Times = database.Span{Step: database.Step(int(stored.scale.Int64)), First: 1, Last: 9999}
	if stored.is("date") {
		f.Times.Step = database.Day
	}
	return field{f, stored}
}

// misfit says why v cannot be stored as it is. It covers what even a strict server would round, pad or trim.
func (f *field) misfit(v rowwire.Value) error {
	if err := f.Misfit(v); err != nil || v.Null {
		return err
	}
	switch f.Type {
	case connector.Float:
		if !v.Finite() {
			return fmt.Errorf("MySQL has no %v", v.Float())
		}
	case connector.Text, connector.JSON, connector.Bytes:
		return f.stringMisfit(v.Bytes)
	}
	return nil
}

func (f *field) stringMisfit(s []byte) error {
	c, size := f.stored, int64(len(s))
	if c.dataType == "char" || c.dataType == "varchar" {
		size = int64(utf8.RuneCount(s))
	}
	switch {
	case c.dataType == "json":
		return roundedNumber(s)
	case size > c.length:
		return fmt.Errorf("a length of %d is too long for %s", size, c.fullType)
	case c.dataType == "binary" && size < c.length:
		return fmt.Errorf("%s would pad a length of %d with zeros", c.fullType, size)
	case c.dataType == "char" && bytes.HasSuffix(s, []byte(" ")):
		return fmt.Errorf("%s would drop the trailing space", c.fullType)
	}
	return nil
}

// roundedNumber names a number that MySQL's JSON type, which has 64-bit integers and doubles, would change.
func roundedNumber(document []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if number, ok := token.(json.Number); ok && !exactInJSON(number.String()) {
			return fmt.Errorf("the type json would round %.40s, where longtext keeps it", number)
		}
	}
	return nil
}

func exactInJSON(number string) bool {
	if n, ok := new(big.Int).SetString(number, 10); ok && (n.IsInt64() || n.IsUint64()) {
		return true
	}
	double, err := strconv.ParseFloat(number, 64)
	written, ok := new(big.Rat).SetString(number)
	stored, _ := new(big.Rat).SetString(strconv.FormatFloat(double, 'e', -1, 64))
	return err == nil && ok && written.Cmp(stored) == 0
}

// appendLiteral appends a value that fits as SQL.
func (f *field) appendLiteral(b []byte, v rowwire.Value) []byte {
	if v.Null {
		return append(b, "NULL"...)
	}
	switch f.Type {
	case connector.Float:
		return strconv.AppendFloat(b, v.Float(), 'e', -1, 64) // only an exponent makes it a DOUBLE
	case connector.Time:
		return append(f.Time(v).AppendFormat(append(b, '\''), "2006-01-02 15:04:05.999999"), '\'')
	case connector.Bytes:
		return appendHex(b, v.Bytes)
	case connector.Text, connector.JSON:
		// Nothing is ever escaped, so no mode or character set can make text end its literal.
		if slices.ContainsFunc(v.Bytes, func(c byte) bool { return c == '\'' || c == '\\' || c < ' ' || c >= utf8.RuneSelf }) {
			return appendHex(append(b, "_utf8mb4 "...), v.Bytes)
		}
		return append(append(append(b, '\''), v.Bytes...), '\'')
	}
	return rowwire.AppendPlain(b, v, &f.Column)
}

func appendHex(b, data []byte) []byte {
	return append(hex.AppendEncode(append(b, "X'"...), data), '\'')
}
