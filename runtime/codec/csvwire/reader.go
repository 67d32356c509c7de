package csvwire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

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
	broken  bool // the record is not all UTF-8
	err     error
}

// Use prepares for the records under a header.
func (r *Reader) Use(header connector.CSVHeader, wanted []Column, settings config.CSV) {
	if r.layout = r.layouts[header]; r.layout != nil {
		return
	}
	if r.layouts == nil {
		r.layouts = map[connector.CSVHeader]*layout{}
	}
	r.layout = newLayout(header, wanted, settings)
	r.layouts[header] = r.layout
}

// Recycle lets the Reader overwrite the strings of earlier records.
func (r *Reader) Recycle() { r.scratch.Recycle() }

const (
	ones = 0x0101010101010101
	tops = 0x8080808080808080
)

// zeroBytes sets the top bit of each byte of w that is zero.
func zeroBytes(w uint64) uint64 { return ^(w&^tops + ^uint64(tops) | w) & tops }

// Begin splits a record, and reports whether there is a row to decode.
// The usual one, which is ASCII without quotes and has all its cells, is searched eight bytes at a time.
func (r *Reader) Begin(data []byte) bool {
	for len(data) > 0 && (data[len(data)-1] == '\r' || data[len(data)-1] == '\n') {
		data = data[:len(data)-1]
	}
	text, width := borrow(data), len(r.names)
	r.text, r.broken, r.quotedEmpty = text, false, r.quotedEmpty[:0]
	if cap(data)-len(data) < 8 || cap(r.cells) <= width || r.padded || len(data) > connector.MaxRecordBytes {
		return r.beginUnusual()
	}
	cells, delimiter := r.cells[:width+1], ones*uint64(r.delimiter)
	var unusual uint64
	n, start := 0, 0
	for i := 0; i < len(text); i += 8 {
		w := binary.LittleEndian.Uint64(data[i : i+8])
		if left := len(text) - i; left < 8 {
			w &= 1<<(8*left&63) - 1
		}
		unusual |= w | (w ^ ones*'"' - ones)
		for found := zeroBytes(w ^ delimiter); found != 0 && n < width; found &= found - 1 {
			end := i + bits.TrailingZeros64(found)/8
			cells[n], start = text[start:end], end+1
			n++
		}
	}
	if n != width-1 || unusual&tops != 0 && (strings.IndexByte(text, '"') >= 0 || !utf8.ValidString(text)) {
		return r.beginUnusual()
	}
	cells[n], cells[width] = text[start:], ""
	if r.cells = cells; len(text) == 0 || text[0] <= ' ' || text[0] == r.delimiter || r.named < width || text == r.line {
		return r.checkRow(width)
	}
	return true
}

func (r *Reader) beginUnusual() bool {
	if len(r.text) > connector.MaxRecordBytes {
		r.cells, r.err = r.cells[:0], connector.ErrTooLarge
		return false
	}
	if r.err = r.split(r.text, r.delimiter, r.padded); r.err != nil {
		return false
	}
	got := len(r.cells)
	for r.broken = !utf8.ValidString(r.text); len(r.cells) <= len(r.names); {
		r.cells = append(r.cells, "")
	}
	return r.checkRow(got)
}

func (r *Reader) checkRow(got int) bool {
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
	switch isHeader, differs := r.otherHeader(r.cells); {
	case differs:
		return connector.Stop(fmt.Errorf("%s is a header with other columns than %s, so the rows after it would be misread; "+
			"keep each header in a file of its own, or on Kafka write the columns in the order of the type's fields", show(r.text), show(r.line)))
	case isHeader:
		return connector.ErrNoRow
	}
	return err
}

func (r *Reader) cell(column int) string { return r.cells[r.at[column]] }

// Has reports whether a column that is not text holds a value: its cell is not blank, nor a word for that such as NULL.
func (r *Reader) Has(column int) bool {
	s := r.cell(column)
	return s != "" && (s[0]-'0' <= 9 || s[0] >= 'o' && s[0] < utf8.RuneSelf || !isNull(s))
}

func isNull(s string) bool {
	switch strings.TrimSpace(s) {
	case "", "NULL", "null", `\N`, "NA", "N/A", "n/a":
		return true
	}
	return false
}

// HasText reports whether a column holds text. An empty one counts if it is written as "".
func (r *Reader) HasText(column int) bool {
	return r.cell(column) != "" || !r.quotesAll && slices.Contains(r.quotedEmpty, r.at[column])
}

// HasColumn reports whether the header has a column.
func (r *Reader) HasColumn(column int) bool { return r.at[column] < len(r.names) }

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
