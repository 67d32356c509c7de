package postgres

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// A field is one of the job's columns, and the table's column that holds it.
type field struct {
	database.Field
	stored   *column
	sent     wireType
	maxChars int // 0 for no limit
}

// A wireType is the type of an array's elements.
type wireType struct {
	name string
	oid  uint32
}

// wireTypes has the types that do not travel as text.
var wireTypes = map[connector.ColumnType]wireType{
	connector.Bytes: {"bytea", pgtype.ByteaOID}, connector.Bool: {"bool", pgtype.BoolOID}, connector.Int: {"int8", pgtype.Int8OID},
	connector.Float: {"float8", pgtype.Float8OID}, connector.Time: {"timestamptz", pgtype.TimestamptzOID},
}

var integerBits = map[string]int{"int2": 16, "int4": 32, "int8": 64}

func newField(c connector.Column, isKey bool, stored *column) *field {
	f := &field{stored: stored, sent: wireType{"text", pgtype.TextOID}}
	f.Field = database.Field{Column: c, IsKey: isKey, SQLType: stored.FullType, NotNull: stored.NotNull}
	f.Numbers, f.Times = database.Digits(20), database.Span{Step: database.Step(6), First: 1, Last: 9999}
	if sent, ok := wireTypes[c.Type]; ok {
		f.sent = sent
	}
	switch {
	case integerBits[stored.DataType] > 0:
		f.Numbers = database.Signed(integerBits[stored.DataType])
	case stored.is("date"):
		f.Times.Step = database.Day
	case stored.Modifier < 0:
	case stored.is("numeric"):
		precision, scale := stored.digits()
		f.Numbers = database.Digits(precision - scale + c.Scale)
	case stored.is("varchar"):
		f.maxChars = stored.Modifier - modifierOffset
	case c.Type == connector.Time:
		f.Times.Step = database.Step(stored.Modifier)
	}
	return f
}

// printedUUID matches a uuid as the server prints it. It reads other spellings as the same value.
var printedUUID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func (f *field) misfit(v rowwire.Value) error {
	if err := f.Misfit(v); err != nil || v.Null || f.Type != connector.Text && f.Type != connector.JSON {
		return err
	}
	switch {
	case bytes.IndexByte(v.Bytes, 0) >= 0:
		return errors.New("PostgreSQL's text cannot hold a NUL")
	case f.maxChars > 0 && utf8.RuneCount(v.Bytes) > f.maxChars:
		return fmt.Errorf("a length of %d is too long for %s", utf8.RuneCount(v.Bytes), f.SQLType)
	case f.stored.DataType == "uuid" && !printedUUID.Match(v.Bytes):
		return errors.New("uuid keeps only text in lower case with hyphens, as 8-4-4-4-12 digits")
	}
	return nil
}

// epochMicros is the start of 2000, from which the server counts time.
const epochMicros = 946684800e6

// appendElement appends a value that fits to an array in the binary format.
func (f *field) appendElement(b []byte, v rowwire.Value) []byte {
	if v.Null {
		return append(b, 0xff, 0xff, 0xff, 0xff)
	}
	b, at := rowwire.Open(b) // the length is laid out as the server's is
	switch f.Type {
	case connector.Int:
		b = binary.BigEndian.AppendUint64(b, uint64(v.Int()))
	case connector.Time:
		b = binary.BigEndian.AppendUint64(b, uint64(f.Time(v).UnixMicro()-epochMicros))
	case connector.Uint, connector.Decimal:
		b = rowwire.AppendPlain(b, v, &f.Column)
	default:
		b = append(b, v.Bytes...)
	}
	rowwire.Close(b, at)
	return b
}
