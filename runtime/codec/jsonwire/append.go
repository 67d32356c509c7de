package jsonwire

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// A function here that fails returns b with at least the bytes that it had.

// AppendString appends s in quotes, escaped as encoding/json does without its HTML escapes.
func AppendString(b []byte, s string) []byte {
	b = append(b, '"')
	// The last word, or half word, overlaps the one before it.
	switch n := len(s); {
	case n >= 8:
		found := special(binary.LittleEndian.Uint64([]byte(s[n-8:])))
		for rest := s; len(rest) > 8; rest = rest[8:] {
			found |= special(binary.LittleEndian.Uint64([]byte(rest[:8])))
		}
		if found == 0 {
			return append(append(b, s...), '"')
		}
	case n >= 4:
		first, last := uint64(binary.LittleEndian.Uint32([]byte(s[:4]))), uint64(binary.LittleEndian.Uint32([]byte(s[n-4:])))
		if special(first|last<<32) == 0 {
			return append(binary.LittleEndian.AppendUint64(b, first|last<<(8*(n-4)&63))[:len(b)+n], '"')
		}
	}
	return append(appendEscaped(b, s), '"')
}

func appendEscaped(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	done := 0
	for i, c := range s {
		broken := c == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError))
		if c >= ' ' && c != '"' && c != '\\' && c != '\u2028' && c != '\u2029' && !broken {
			continue
		}
		b = append(b, s[done:i]...)
		if at := strings.IndexRune(escapedBytes, c); at >= 0 {
			b = append(b, '\\', escapeLetters[at])
		} else {
			b = append(b, '\\', 'u', hex[c>>12], hex[c>>8&15], hex[c>>4&15], hex[c&15])
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		done = i + size
	}
	return append(b, s[done:]...)
}

// AppendQuotedString appends s quoted twice, for the json option "string".
func AppendQuotedString(b []byte, s string) []byte {
	return requote(AppendString(b, s), len(b))
}

// requote turns b[start:] into a JSON string.
func requote(b []byte, start int) []byte {
	end := len(b)
	b = AppendString(b, borrow(b[start:]))
	return append(b[:start], b[end:]...)
}

// AppendBytes appends data in base64.
func AppendBytes(b, data []byte) []byte {
	if data == nil {
		return append(b, "null"...)
	}
	return append(base64.StdEncoding.AppendEncode(append(b, '"'), data), '"')
}

// AppendNumber appends n, or 0 if it is empty.
func AppendNumber(b []byte, n json.Number) ([]byte, error) {
	if n == "" {
		n = "0"
	}
	if err := scalar.CheckNumber(string(n)); err != nil {
		return b, fmt.Errorf("%s %w", show(string(n)), err)
	}
	return append(b, n...), nil
}

// AppendTime appends t in RFC 3339.
func AppendTime(b []byte, t time.Time) ([]byte, error) {
	b, err := scalar.AppendTime(append(b, '"'), t)
	return append(b, '"'), err
}

// AppendLayout appends t as it reads in zone.
func AppendLayout(b []byte, t time.Time, layout string, zone *time.Location) []byte {
	return requote(t.In(zone).AppendFormat(b, layout), len(b))
}

// CloseObject ends the object at b[start:], all of whose members were written after a comma.
func CloseObject(b []byte, start int) []byte {
	if len(b) == start {
		return append(b, "{}"...)
	}
	b[start] = '{'
	return append(b, '}')
}

// AppendSlice appends an array, or null for nil.
func AppendSlice[E any](b []byte, elems []E, write func([]byte, *E) ([]byte, error)) (_ []byte, err error) {
	if elems == nil {
		return append(b, "null"...), nil
	}
	b = append(b, '[')
	for i := range elems {
		if i > 0 {
			b = append(b, ',')
		}
		if b, err = write(b, &elems[i]); err != nil {
			return b, InField(indexName(i), err)
		}
	}
	return append(b, ']'), nil
}

// AppendMap appends an object with sorted names, or null for nil.
func AppendMap[K comparable, E any](b []byte, m map[K]E, write func([]byte, *E) ([]byte, error)) (_ []byte, err error) {
	if m == nil {
		return append(b, "null"...), nil
	}
	type entry struct {
		name string
		elem E
	}
	entries := make([]entry, 0, len(m))
	for key, elem := range m {
		name, err := formatKey(key)
		if err != nil {
			return b, err
		}
		entries = append(entries, entry{name, elem})
	}
	slices.SortFunc(entries, func(x, y entry) int { return strings.Compare(x.name, y.name) })
	start := len(b)
	for i := range entries {
		b = append(AppendString(append(b, ','), entries[i].name), ':')
		if b, err = write(b, &entries[i].elem); err != nil {
			return b, InField(keyName(entries[i].name), err)
		}
	}
	return CloseObject(b, start), nil
}

func formatKey(key any) (string, error) {
	v := reflect.ValueOf(key)
	marshaler, marshals := key.(encoding.TextMarshaler)
	switch {
	case v.Kind() == reflect.String:
		return v.String(), nil
	case marshals:
		text, err := marshaler.MarshalText()
		return string(text), err
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), nil
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), nil
	}
	return "", fmt.Errorf("a map key of type %T needs a MarshalText method", key)
}

// AppendMarshaled leaves a value to encoding/json.
func AppendMarshaled(b []byte, p any) ([]byte, error) {
	buffer := bytes.NewBuffer(b)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(p); err != nil {
		return b, err
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}

// IsZero reports whether the json option omitzero leaves out *p.
func IsZero[T any](p *T) bool {
	type zeroer interface{ IsZero() bool }
	v := reflect.ValueOf(p).Elem()
	if v.IsZero() {
		return true
	}
	if !v.Type().Implements(reflect.TypeFor[zeroer]()) {
		return false
	}
	holdsNil := v.Kind() == reflect.Interface && v.Elem().Kind() == reflect.Pointer && v.Elem().IsNil()
	return holdsNil || v.Interface().(zeroer).IsZero()
}
