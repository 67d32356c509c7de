package mysql

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A field is one of the job's columns, and the table's column that holds it.
type field struct {
	connector.Column
	stored *column
	isKey  bool
}

// misfit says why v cannot be stored as it is. It covers what even a strict server would round, pad or trim.
func (f *field) misfit(v rowwire.Value) error {
	switch {
	case v.Null && !f.stored.nullable:
		return errors.New("the value is nil, and the column is NOT NULL")
	case v.Null:
		return nil
	}
	switch f.Type {
	case connector.Float:
		if !v.Finite() {
			return fmt.Errorf("MySQL has no %v", v.Float())
		}
	case connector.Time:
		return f.timeMisfit(f.time(v))
	case connector.Text, connector.JSON, connector.Bytes:
		return f.stringMisfit(v.Bytes)
	}
	return nil
}

// time drops nanoseconds, which no column holds, unless they tell keys apart.
func (f *field) time(v rowwire.Value) time.Time {
	if f.isKey {
		return v.Time()
	}
	return v.Time().Truncate(time.Microsecond)
}

func (f *field) timeMisfit(t time.Time) error {
	step := time.Second
	for range f.stored.scale.Int64 {
		step /= 10
	}
	if f.stored.dataType == "date" {
		step = 24 * time.Hour
	}
	if year := t.Year(); year < 1 || year > 9999 || !t.Truncate(step).Equal(t) {
		return fmt.Errorf("%s cannot hold %s exactly", f.stored.fullType, t.Format(time.RFC3339Nano))
	}
	return nil
}

func (f *field) stringMisfit(s []byte) error {
	c, size := f.stored, int64(len(s))
	if f.Type != connector.Bytes && !utf8.Valid(s) {
		return errors.New("the text is not valid UTF-8")
	}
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
		return append(f.time(v).AppendFormat(append(b, '\''), "2006-01-02 15:04:05.999999"), '\'')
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
