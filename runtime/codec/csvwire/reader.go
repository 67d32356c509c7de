package csvwire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/slab"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A Slab holds what a decoder's pointers of one type point to.
type Slab[T any] = slab.Slab[T]

// A Reader decodes one record at a time. A column is given by its place among the wanted ones.
// A function that fails stores the error, which Finish returns.
type Reader struct {
	*layout
	row
	layouts map[connector.CSVHeader]*layout
	text    string
	values  []string // by wanted column, and one for the cells that nothing wants
	broken  bool     // the record is not all UTF-8
	err     error
}

// Use prepares for the records under a header.
func (r *Reader) Use(header connector.CSVHeader, wanted []Column, settings config.CSV) {
	if r.layouts == nil {
		r.layouts, r.values = map[connector.CSVHeader]*layout{}, make([]string, len(wanted)+1)
	}
	if clear(r.values); r.layouts[header] == nil {
		r.layouts[header] = newLayout(header, wanted, settings)
	}
	r.layout = r.layouts[header]
}

// Recycle lets the Reader overwrite the strings of earlier records.
func (r *Reader) Recycle() { r.scratch.Recycle() }

const (
	ones = 0x0101010101010101
	tops = 0x8080808080808080
)

// padding is how far past a record or cell the Reader may look. A record with less spare capacity is copied first.
const padding = 32

func wordAt(s string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}

// others has a bit for each byte of w that is not zero.
func others(w uint64) uint64 { return (w&^tops + ^uint64(tops) | w) & tops * 0x0002040810204081 >> 56 }

// search has a bit for each delimiter among the 32 bytes from i on. A top bit of unusual is set if one is a quote or not ASCII.
func search(text string, i int, delimiter uint64) (found, unusual uint64) {
	const quotes = ones * '"'
	a, b, c, d := wordAt(text, i), wordAt(text, i+8), wordAt(text, i+16), wordAt(text, i+24)
	found = others(a^delimiter) | others(b^delimiter)<<8 | others(c^delimiter)<<16 | others(d^delimiter)<<24
	return found ^ (1<<32 - 1), a | b | c | d | (a ^ quotes - ones) | (b ^ quotes - ones) | (c ^ quotes - ones) | (d ^ quotes - ones)
}

// Begin splits a record, and reports whether there is a row to decode.
// The usual one has no quotes and all its cells. Its delimiters are gathered as bits, so that few branches depend on where they are.
func (r *Reader) Begin(data []byte) bool {
	for len(data) > 0 && (data[len(data)-1] == '\r' || data[len(data)-1] == '\n') {
		data = data[:len(data)-1]
	}
	text, l := borrow(data), r.layout
	r.text, r.broken, r.quotedEmpty = text, false, r.quotedEmpty[:0]
	if cap(data)-len(data) < padding || l.irregular || uint(len(data)-1) >= connector.MaxRecordBytes {
		return r.beginUnusual(cap(data) - len(data))
	}
	values, slots, delimiter := r.values, l.slots, ones*uint64(l.delimiter)
	var unusual uint64
	n, start := 0, 0
	for i := 0; i < len(text); i += 64 {
		found, odd := search(text, i, delimiter)
		if unusual |= odd; i+32 < len(text) {
			more, odd := search(text, i+32, delimiter)
			found, unusual = found|more<<32, unusual|odd
		}
		for found &= 1<<uint(len(text)-i) - 1; found != 0 && n < len(slots); found &= found - 1 {
			end := i + bits.TrailingZeros64(found)
			values[slots[n]], start = unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(&data[0]), start)), end-start), end+1
			n++
		}
	}
	mayBeNoRow := text[0] <= ' ' || text[0] == l.delimiter || wordAt(text, 0) == l.lineStart
	if n != len(slots)-1 || mayBeNoRow || unusual&tops != 0 && (strings.IndexByte(text, '"') >= 0 || !utf8.ValidString(text)) {
		return r.beginUnusual(padding)
	}
	values[slots[n]] = text[start:]
	return true
}

func (r *Reader) beginUnusual(spare int) bool {
	if len(r.text) > connector.MaxRecordBytes {
		r.text, r.err = "", connector.ErrTooLarge
		return false
	}
	if spare < padding {
		r.text = borrow(append(r.scratch.Take(len(r.text) + padding)[:0], r.text...))
	}
	if r.err = r.split(r.text, r.delimiter, r.padded); r.err != nil {
		return false
	}
	got := len(r.cells)
	for r.broken = !utf8.ValidString(r.text); len(r.cells) <= len(r.names); {
		r.cells = append(r.cells, "")
	}
	for column, at := range r.at {
		r.values[column] = r.cells[at]
	}
	switch {
	case r.text == r.line || allBlank(r.cells) && (got > 1 || len(r.quotedEmpty) == 0 || len(r.names) > 1):
		r.err = connector.ErrNoRow
	case got > len(r.names) || !allBlank(r.cells[r.named:]):
		r.err = fmt.Errorf("the row has %d cells, but %s; put a value that holds %q in quotes", got, r.expected(), r.delimiter)
	case got < r.least:
		r.err = fmt.Errorf("the row has only %d cells, but %s", got, r.expected())
	}
	return r.err == nil
}

func (r *Reader) expected() string {
	if r.inFile {
		return fmt.Sprintf("the header names %d", r.named)
	}
	return fmt.Sprintf("the type has %d fields (%s)", r.named, r.line)
}

// Finish returns what was wrong with the record.
func (r *Reader) Finish() error {
	if r.err == nil {
		return nil
	}
	return r.finishUnusual()
}

// finishUnusual sees whether the row has failed for being a header, as where files were joined.
func (r *Reader) finishUnusual() (err error) {
	if err, r.err = r.err, nil; errors.Is(err, connector.ErrNoRow) {
		return err
	}
	if r.split(r.text, r.delimiter, true) != nil {
		return err
	}
	switch isHeader, differs := r.otherHeader(r.cells); {
	case differs:
		return connector.Stop(fmt.Errorf("%s is a header with other columns than %s, so the rows after it would be misread; "+
			"keep each header in a file of its own, or on Kafka write the columns in the order of the type's fields", show(r.text), show(r.line)))
	case isHeader:
		return connector.ErrNoRow
	}
	return err
}

func (r *Reader) cell(column int) string { return r.values[column] }

// Has reports whether a column that is not text has a cell that is not blank.
func (r *Reader) Has(column int) bool {
	s := r.cell(column)
	return s != "" && (s[0] != ' ' || skipSpaces(s, 0) < len(s))
}

// HasValue is Has for a pointer, which the usual words for no value also leave nil.
func (r *Reader) HasValue(column int) bool {
	switch strings.TrimSpace(r.cell(column)) {
	case "", "NULL", "null", `\N`, "NA", "N/A", "n/a":
		return false
	}
	return true
}

// HasText reports whether a column holds text. An empty one counts if it is written as "".
func (r *Reader) HasText(column int) bool {
	return r.cell(column) != "" || !r.quotesAll && slices.Contains(r.quotedEmpty, r.at[column])
}

var errMissing = errors.New("required, but empty")

// Missing fails the record for lack of a required value.
func (r *Reader) Missing(column int) { r.Fail(column, errMissing) }

// Fail keeps the record's first error, if err is one. An error that stops the job comes before any other.
func (r *Reader) Fail(column int, err error) {
	if err != nil && (r.err == nil || connector.Stops(err) && !connector.Stops(r.err)) {
		r.err = fmt.Errorf("column %s: %w", r.wanted[column].Name, err)
	}
}

// A doubt is a predicate about a value that was saved in a way that the job must be told of.
type doubt struct{ error }

// badValue fails the record if there is a predicate. A doubt holds for a whole file, which would lose just some of its rows, so it stops the job.
func (r *Reader) badValue(column int, predicate error) {
	if predicate == nil {
		return
	}
	err := fmt.Errorf("%s %w", show(r.cell(column)), predicate)
	if _, ok := errors.AsType[doubt](predicate); ok && r.inFile {
		err = connector.Stop(err)
	}
	r.Fail(column, err)
}
