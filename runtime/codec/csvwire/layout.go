package csvwire

import (
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A layout is how the records under one header are read.
type layout struct {
	config.CSV
	wanted    []Column
	names     []string // of the header's cells
	at        []int    // the cell of each wanted column, or the one after the last, which is always empty
	slots     []int    // the wanted column of each cell, or the one after the last
	line      string   // the header
	lineStart uint64   // its first bytes
	delimiter byte
	inFile    bool

	least, named int  // the cells that a row must have, and those that may hold something
	padded       bool // the header has spaces after its delimiters, so those around values mean nothing
	irregular    bool // the quick way to split a record will not do
	quotesAll    bool // the header is quoted without need, so "" is no different from nothing

	habits   habits
	mark     byte // the decimal mark that the quick parser takes
	doubtful bool // 1.234 could be a thousand and more
}

// newLayout takes a zero header for records that have none. They hold the wanted columns in order.
func newLayout(header connector.CSVHeader, wanted []Column, settings config.CSV) *layout {
	l := &layout{CSV: settings, wanted: wanted, line: header.Line, delimiter: header.Delimiter, inFile: header.Line != "", mark: '.'}
	if !l.inFile {
		l.line, l.delimiter = strings.TrimSuffix(string(Sink(namesOf(wanted)).Header()), "\n"), ','
	}
	l.lineStart = wordAt(l.line+"........", 0)
	m := matchLine(l.line, l.delimiter, wanted)
	l.names, l.at, l.named = m.names, m.at, len(m.names)
	for l.named > 0 && l.names[l.named-1] == "" {
		l.named--
	}
	l.slots = slices.Repeat([]int{len(wanted)}, len(l.names))
	for i, at := range l.at {
		if at < 0 {
			l.at[i] = len(l.names)
		} else if l.slots[at] = i; wanted[i].Needed {
			l.least = max(l.least, at+1)
		}
	}
	between := string(l.delimiter)
	l.padded = l.named > 1 && strings.Count(l.line, between+" ") >= l.named-1
	l.irregular = l.padded || l.named < len(l.names) || len(l.line) < 8
	l.quotesAll = strings.HasPrefix(l.line, `"`) && !needsQuotes(l.names[0])
	if l.habits = habits(header.Habits); l.Decimal == "comma" || l.Decimal == "" && l.habits&(decimalPoint|decimalComma) == decimalComma {
		l.mark = ','
	}
	_, sure := l.means(l.mark, false)
	l.doubtful = l.Decimal == "" && !sure
	return l
}

// otherHeader reports whether cells are a header, and if so whether it has its columns elsewhere than l.
func (l *layout) otherHeader(cells []string) (isHeader, differs bool) {
	m := matchNames(cells, l.wanted)
	if !m.isHeader() || m.found < min(2, len(l.wanted)) {
		return false, false
	}
	return true, !slices.EqualFunc(m.at, l.at, func(got, want int) bool { return got == want || got < 0 && want == len(l.names) })
}
