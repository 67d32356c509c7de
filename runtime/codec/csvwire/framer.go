package csvwire

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
)

const (
	delimiters = ",;\t|"
	// titleLines is how many lines with text may come before the header.
	titleLines = 50
)

// A Framer finds the header of one file, and cuts what follows into records. A record may span lines.
type Framer struct {
	wanted []Column
	header connector.CSVHeader // zero until it is found
	width  int
}

// NewFramer returns a Framer for the start of a file.
func NewFramer(wanted []Column) *Framer { return &Framer{wanted: wanted} }

// Header returns the file's header, which is zero until Cut has passed it.
func (f *Framer) Header() connector.CSVHeader { return f.header }

// Save appends what Resume needs.
func (f *Framer) Save(b []byte) []byte {
	return append(append(b, f.header.Delimiter, f.header.Newline, f.header.Habits), f.header.Line...)
}

// Resume makes the Framer go on behind a header that an earlier one has passed.
func (f *Framer) Resume(saved []byte) error {
	if len(saved) < 3 {
		return errors.New("it was not read as CSV before; go back to that format, or start with an empty state folder")
	} else if len(saved) == 3 {
		return nil // it had nothing but empty rows
	}
	return f.adopt(connector.CSVHeader{Delimiter: saved[0], Newline: saved[1], Habits: saved[2], Line: string(saved[3:])})
}

func (f *Framer) adopt(header connector.CSVHeader) error {
	m := matchLine(header.Line, header.Delimiter, f.wanted)
	f.header, f.width = header, len(m.names)
	return m.problem()
}

func matchLine(line string, delimiter byte, wanted []Column) match {
	var r row
	if r.split(line, delimiter, true) != nil {
		r.cells = []string{line}
	}
	return matchNames(r.cells, wanted)
}

// Cut fills records from text, which starts at *line and is the end of the file if last is set.
// It returns the rest of the text and the number of records, and moves *line on.
// Until it has the header, it leaves the text alone.
func (f *Framer) Cut(text []byte, last bool, records []connector.Record, line *int64) (rest []byte, n int, err error) {
	if f.header.Line == "" {
		size, lines, err := f.findHeader(borrow(text), last)
		if err != nil || size == 0 {
			return text, 0, err
		}
		text, *line = text[size:], *line+int64(lines)
	}
	start, quote, offset := 0, -1, *line
	for ; n < len(records) && start < len(text); n++ {
		size, lines := bytes.IndexByte(text[start:], f.header.Newline), 1
		if size < 0 && !last {
			break
		} else if size < 0 {
			size = len(text) - start
		}
		if quote < start { // one search serves all the lines that have none
			if quote = start + bytes.IndexByte(text[start:], '"'); quote < start {
				quote = len(text)
			}
		}
		if quote < start+size {
			if size, lines = f.measure(borrow(text[start:]), size, last); lines == 0 {
				break
			}
		}
		r := &records[n]
		r.Value, r.Offset, r.Timestamp = text[start:start+size], offset, connector.NoTimestamp
		start, offset = start+size+1, offset+int64(lines)
	}
	*line = offset
	return text[min(start, len(text)):], n, nil
}

// measure returns the size and the lines of the record that starts text, or no lines if more text must come first.
// Lines are joined only if they make a well-formed row as wide as the header. Otherwise a quote is astray, and costs just its own line.
func (f *Framer) measure(text string, firstLine int, last bool) (size, lines int) {
	size, cells, sure := recordEnd(text, f.header.Delimiter, f.header.Newline)
	switch {
	case !sure && !last && len(text) <= connector.MaxRecordBytes:
		return 0, 0
	case size <= firstLine || cells != f.width:
		return firstLine, 1
	}
	return size, 1 + strings.Count(text[:size], string(f.header.Newline))
}

// recordEnd returns the size and the cells of the record that starts text, or a size of -1 if its quotes are wrong.
// It is not sure if it has run into the end of text.
func recordEnd(text string, delimiter, newline byte) (size, cells int, sure bool) {
	for i := 0; ; i++ {
		cells++
		if i = skipSpaces(text, i); i < len(text) && text[i] == '"' {
			end, _ := closingQuote(text, i+1)
			if end < 0 {
				return -1, 0, false
			}
			if i = skipSpaces(text, end+1); i < len(text) && text[i] != delimiter && text[i] != newline && text[i] != '\r' {
				return -1, 0, true
			}
		}
		for i < len(text) && text[i] != delimiter && text[i] != newline {
			i++
		}
		if i == len(text) || text[i] == newline {
			return i, cells, i < len(text)
		}
	}
}

// findHeader returns the size and the lines of all up to the header's end, or 0 if more text must come first.
func (f *Framer) findHeader(text string, last bool) (size, lines int, err error) {
	end := strings.IndexAny(text, "\r\n")
	if !last && (end < 0 || end == len(text)-1 && text[end] == '\r') && len(text) <= connector.MaxRecordBytes {
		return 0, 0, nil
	}
	newline := "\n"
	if end >= 0 && !strings.HasPrefix(strings.TrimLeft(text[end:], "\r"), "\n") {
		newline = "\r" // as Excel's "CSV (Macintosh)" has them
	}
	var best match
	bestLine, titles, candidates := 0, 0, delimiters
	for rest := strings.TrimPrefix(text, "\uFEFF"); rest != "" && titles <= titleLines; lines++ {
		line, after, ended := strings.Cut(rest, newline)
		if !ended && !last {
			break
		}
		if sep, ok := strings.CutPrefix(strings.Trim(line, "\"\r"), "sep="); ok && len(sep) == 1 {
			candidates, rest = sep, after
			continue
		}
		header, m := f.tryHeader(rest, candidates, newline[0])
		if m.isHeader() || m.found > 1 {
			if !last && len(header.Line) == len(rest) {
				return 0, 0, nil
			}
			size = min(len(text)-len(rest)+len(header.Line)+1, len(text))
			header.Line = strings.Clone(strings.TrimRight(header.Line, "\r"))
			if err := f.adopt(header); err != nil {
				return 0, 0, fmt.Errorf("line %d: %w", lines+1, err)
			}
			f.header.Habits = uint8(f.survey(text[size:], last, m.at))
			return size, lines + 1 + strings.Count(header.Line, newline), nil
		}
		if strings.Trim(line, candidates+" \r") != "" {
			if titles++; titles == 1 || m.found > best.found {
				best, bestLine = m, lines+1
			}
		}
		rest = after
	}
	switch {
	case !last && titles <= titleLines && len(text) <= connector.MaxRecordBytes:
		return 0, 0, nil
	case titles == 0 && last:
		return len(text), lines, nil // nothing but empty rows
	case best.found > 0:
		return 0, 0, fmt.Errorf("line %d: %w", bestLine, best.problem())
	case strings.HasPrefix(strings.TrimLeft(text, "\uFEFF \r\n"), "{"):
		return 0, 0, errors.New("it looks like JSON, but the source has format: csv; remove that from job.yaml and run go generate")
	}
	return 0, 0, fmt.Errorf("no header row names the columns %s; line %d has %s. Add a header with those names, or change the fields' json tags",
		list(namesOf(f.wanted)), max(bestLine, 1), list(best.names))
}

// tryHeader reads the record that starts text with the delimiter that makes it name the most columns.
func (f *Framer) tryHeader(text, candidates string, newline byte) (header connector.CSVHeader, best match) {
	for i, delimiter := range []byte(candidates) {
		line, _, _ := strings.Cut(text, string(newline))
		if size, _, _ := recordEnd(text, delimiter, newline); size >= 0 {
			line = text[:size]
		}
		m := matchLine(strings.TrimRight(line, "\r"), delimiter, f.wanted)
		if i == 0 || m.found > best.found || m.found == best.found && len(m.names) > len(best.names) {
			header, best = connector.CSVHeader{Line: line, Delimiter: delimiter, Newline: newline}, m
		}
	}
	return header, best
}
