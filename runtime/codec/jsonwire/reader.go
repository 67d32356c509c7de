// Package jsonwire holds what generated JSON decoders and encoders call.
//
// A decoding function takes the position of a value's first byte, and returns the position
// after the value. One that fails stores the error in the Reader and returns a position past the
// record's end, at which every loop stops, so generated code checks no errors.
package jsonwire

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/slab"
	"github.com/streamgen/streamgen/runtime/connector"
)

const (
	// Padding is how far past a record's length, within its capacity, a decoder may look.
	// Those bytes never change a result. A record with less spare capacity is copied first.
	Padding = 32

	maxDepth = 1000
)

var errTooDeep = errors.New("the record is nested more than 1,000 deep")

// A Slab holds what a decoder's pointers and slices of one type point to.
type Slab[T any] = slab.Slab[T]

// A Reader decodes one record at a time. Its zero value is ready to use.
type Reader struct {
	text    string // followed by Padding readable bytes
	err     error
	scratch Slab[byte]

	debt, resting int // see InOrder

	outer    string // the record, while text is the inside of one of its strings
	outerEnd int
}

// Recycle lets the Reader overwrite the strings and bytes of earlier records.
func (r *Reader) Recycle() { r.scratch.Recycle() }

// Begin starts on a record, and returns the position of its object.
func (r *Reader) Begin(data []byte) int {
	if uint(len(data)-1) < maxDepth && cap(data)-len(data) >= Padding && data[0] == '{' {
		r.text = *(*string)(unsafe.Pointer(&data))
		return 0
	}
	return r.beginUnusual(data, true)
}

// BeginValue is Begin for a value of any type.
func (r *Reader) BeginValue(data []byte) int { return r.beginUnusual(data, false) }

func (r *Reader) beginUnusual(data []byte, isObject bool) int {
	if r.text = borrow(data); len(data) > connector.MaxRecordBytes {
		r.text, r.err = r.text[:0], connector.ErrTooLarge
		return 0
	} else if cap(data)-len(data) < Padding {
		r.text = r.padded(r.text)
	}
	i := r.skipSpace(0)
	if isObject && r.at(i) != '{' {
		if r.mismatch(i, "a JSON object"); r.at(i) == '[' || r.at(i) == ']' {
			r.err = fmt.Errorf("%w; if the input is one array, give each element a line, as jq -c '.[]' does", r.err)
		}
	} else if strings.Count(r.text, "{")+strings.Count(r.text, "[") > maxDepth {
		r.Skip(i) // checks the depth once, so that decoders need not count it
	}
	if r.err != nil {
		r.text = r.text[:0]
		return 0
	}
	return i
}

// Finish returns what was wrong with the record, whose object ended at i.
func (r *Reader) Finish(i int) error {
	if i == len(r.text) && r.err == nil {
		return nil
	}
	return r.finishUnusual(i)
}

func (r *Reader) finishUnusual(i int) (err error) {
	if r.at(i) == '\r' && r.at(i+1) == '{' {
		r.fail(errors.New("another object follows a carriage return; save the file with LF or CRLF line ends"))
	} else if i = r.skipSpace(i); i != len(r.text) {
		r.unexpected(i, "the end of the record")
	}
	err, r.err = r.err, nil
	return err
}

// EnterQuotes makes the inside of the string at i the text to decode, for the json option "string".
func (r *Reader) EnterQuotes(i int) int {
	inner, end := "null", 0
	if r.at(i) == '"' {
		inner, end = r.unquote(i)
	} else {
		end = r.nullOr(i, `a string, as the json option "string" says`)
	}
	r.outer, r.outerEnd = r.text, end
	r.text = r.padded(inner)
	return 0
}

// LeaveQuotes undoes EnterQuotes, once the value inside has ended at i.
func (r *Reader) LeaveQuotes(i int) int {
	inner := r.text
	r.text = r.outer
	if r.outerEnd > len(r.text) {
		return r.failed()
	}
	if _, syntax := errors.AsType[*syntaxError](r.err); syntax || errors.Is(r.err, errTruncated) || r.err == nil && i != len(inner) {
		r.err = nil
		return r.badValue(inner, errors.New("is not one JSON value"))
	}
	if r.err != nil {
		return r.failed()
	}
	return r.outerEnd
}

// IsNull reports whether the value at i can only be null.
func (r *Reader) IsNull(i int) bool { return r.peek(i) == 'n' }

func (r *Reader) padded(s string) string {
	room := r.scratch.Take(len(s) + Padding)
	room[copy(room, s)] = 0 // ends a value that reaches the end of s
	return borrow(room)[:len(s)]
}

func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (r *Reader) address(i int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.StringData(r.text)), i)
}

// word, peek and between may look into the padding, so a result that rests on them must end past the record.

func (r *Reader) word(i int) uint64 { return wordAt(r.address(i), 0) }

func (r *Reader) peek(i int) byte { return *(*byte)(r.address(i)) }

func (r *Reader) between(start, end int) string {
	return unsafe.String((*byte)(r.address(start)), end-start)
}

// at returns the byte at i, or 0 past the record's end.
func (r *Reader) at(i int) byte {
	if uint(i) < uint(len(r.text)) {
		return r.text[i]
	}
	return 0
}

func (r *Reader) skipSpace(i int) int {
	for isSpace(r.at(i)) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }
