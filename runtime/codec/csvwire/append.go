package csvwire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// quoted marks the bytes that need quotes. Semicolons and tabs do, since a spreadsheet may take them for delimiters.
var quoted = [256]bool{',': true, ';': true, '\t': true, '"': true, '\r': true, '\n': true}

func needsQuotes(s string) bool {
	for i := range len(s) {
		if quoted[s[i]] {
			return true
		}
	}
	return s != "" && (s[0] == ' ' || s[len(s)-1] == ' ')
}

// startsFormula reports whether a spreadsheet might evaluate s. Apostrophes before it count, so that one can be added and taken off again.
func startsFormula(s string) bool {
	s = strings.TrimLeft(s, "' ")
	return s != "" && strings.IndexByte("=+-@\t\r\n", s[0]) >= 0
}

// AppendString appends a cell of text. An apostrophe goes before one that would be a formula.
func AppendString(b []byte, s string) []byte {
	// The last word, or half word, overlaps the one before it.
	switch n := len(s); {
	case n >= 8 && s[0] > '@':
		found := special(wordAt(s, n-8))
		for i := 0; i < n-8; i += 8 {
			found |= special(wordAt(s, i))
		}
		if found == 0 {
			return append(b, s...)
		}
	case n >= 4 && s[0] > '@':
		first, last := uint64(binary.LittleEndian.Uint32([]byte(s[:4]))), uint64(binary.LittleEndian.Uint32([]byte(s[n-4:])))
		if special(first|last<<32) == 0 {
			return binary.LittleEndian.AppendUint64(b, first|last<<(8*(n-4)&63))[:len(b)+n]
		}
	}
	return appendUnusual(b, s)
}

// special is not zero if w has a byte up to the comma, a semicolon, or a byte beyond ASCII.
func special(w uint64) uint64 { return (w - ones*(','+1) | (w ^ ones*';' - ones) | w) & tops }

func appendUnusual(b []byte, s string) []byte {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	quotes := needsQuotes(s)
	if quotes {
		b = append(b, '"')
	}
	if startsFormula(s) && scalar.NumberLen(s) != len(s) {
		b = append(b, '\'')
	}
	if !quotes {
		return append(b, s...)
	}
	for i := range len(s) {
		if b = append(b, s[i]); s[i] == '"' {
			b = append(b, '"')
		}
	}
	return append(b, '"')
}

// AppendPresent is AppendString where an empty cell would be nil, or an empty line.
func AppendPresent(b []byte, s string) []byte {
	if s == "" {
		return append(b, `""`...)
	}
	return AppendString(b, s)
}

// requote turns b[start:] into a cell of text.
func requote(b []byte, start int) []byte {
	end := len(b)
	b = AppendPresent(b, borrow(b[start:]))
	return append(b[:start], b[end:]...)
}

// AppendLayout appends t as it reads in zone.
func AppendLayout(b []byte, t time.Time, layout string, zone *time.Location) []byte {
	return requote(t.In(zone).AppendFormat(b, layout), len(b))
}

// AppendJSON appends a cell with the JSON of *v. For a string that is its text, and for null nothing.
func AppendJSON[T any](b []byte, v *T, encode func([]byte, *T) ([]byte, error)) ([]byte, error) {
	start := len(b)
	b, err := encode(b, v)
	if err != nil {
		return b, err
	}
	switch value := b[start:]; {
	case string(value) == "null":
		return b[:start], nil
	case value[0] != '"':
		return requote(b, start), nil
	case bytes.IndexByte(value, '\\') < 0:
		return requote(append(b[:start], value[1:len(value)-1]...), start), nil
	}
	var text string
	err = json.Unmarshal(b[start:], &text)
	return AppendPresent(b[:start], text), err
}

// InColumn returns err as an error of the named column.
func InColumn(name string, err error) error { return fmt.Errorf("column %s: %w", name, err) }
