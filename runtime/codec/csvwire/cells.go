// Package csvwire cuts CSV text into records, and holds what generated CSV decoders and encoders call.
package csvwire

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/slab"
)

const quoteRule = `put the whole cell in quotes, and write each quote inside it as ""`

var (
	errUnclosed   = errors.New("a cell opens a quote that is never closed; " + quoteRule)
	errAfterQuote = errors.New("a cell goes on after its closing quote; " + quoteRule)
)

// A row is a record that has been split.
type row struct {
	cells       []string
	quotedEmpty []int // the cells that were written as ""
	scratch     slab.Slab[byte]
}

// split takes a record apart. A quote that does not start its cell is text. With trim, spaces around unquoted cells are dropped.
func (r *row) split(text string, delimiter byte, trim bool) error {
	r.cells, r.quotedEmpty = r.cells[:0], r.quotedEmpty[:0]
	for i := 0; i <= len(text); i++ {
		open := skipSpaces(text, i)
		if open == len(text) || text[open] != '"' {
			start := i
			for i < len(text) && text[i] != delimiter {
				i++
			}
			if r.cells = append(r.cells, text[start:i]); trim {
				r.cells[len(r.cells)-1] = strings.Trim(text[start:i], " ")
			}
			continue
		}
		end, doubled := closingQuote(text, open+1)
		if end < 0 {
			return errUnclosed
		}
		if i = skipSpaces(text, end+1); i < len(text) && text[i] != delimiter {
			return errAfterQuote
		}
		cell := text[open+1 : end]
		if doubled {
			cell = r.undouble(cell)
		} else if cell == "" {
			r.quotedEmpty = append(r.quotedEmpty, len(r.cells))
		}
		r.cells = append(r.cells, cell)
	}
	return nil
}

func (r *row) undouble(cell string) string {
	b := r.scratch.Take(len(cell) + padding)[:0]
	for i := 0; i < len(cell); i++ {
		if b = append(b, cell[i]); cell[i] == '"' {
			i++
		}
	}
	return borrow(b)
}

// closingQuote finds the end of the quoted cell whose text starts at i, or gives -1. It also says whether that holds a "".
func closingQuote(text string, i int) (end int, doubled bool) {
	for {
		n := strings.IndexByte(text[i:], '"')
		if n < 0 {
			return -1, doubled
		}
		if i += n; i+1 == len(text) || text[i+1] != '"' {
			return i, doubled
		}
		i, doubled = i+2, true
	}
}

func skipSpaces(text string, i int) int {
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

func allBlank(cells []string) bool {
	for _, cell := range cells {
		if cell != "" && strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}

func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
