package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/csvwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

// chunkBytes is read at a time: enough to make the call cheap, and little enough to stay in the CPU's cache.
const chunkBytes = 64 << 10

// A reader cuts its input into lines.
type reader struct {
	name     string
	input    io.ReadCloser // nil once it has ended
	size     int           // of the buffer, unless a line needs more
	buffer   []byte
	start    int  // of the unread bytes in buffer
	searched int  // so many of those hold no newline
	skipping bool // the rest of a line that is too long
	line     int64
	gauge    gauge
	csv      *csvwire.Framer // nil for a file of lines

	passed    *passed // nil if reading will never resume
	accounted int     // so much of buffer is in passed
}

func (r *reader) Poll(batch *connector.Batch) (connector.Status, error) {
	for {
		if r.csv == nil {
			r.cut(batch)
		} else if err := r.cutCSV(batch); err != nil {
			return 0, err
		}
		if len(batch.Records) > 0 {
			break
		}
		if r.input == nil {
			r.account()
			r.buffer, r.start, r.accounted = nil, 0, 0
			return connector.Finished, nil
		}
		if err := r.fill(); errors.Is(err, errNothingYet) {
			return connector.Waiting, nil
		} else if err != nil {
			return 0, fmt.Errorf("reading %s: %w", r.name, err)
		}
	}
	if first := &batch.Records[0]; first.Offset == 0 {
		return connector.Ready, r.checkStart(first)
	}
	return connector.Ready, nil
}

// cut moves the buffer's whole lines to the batch.
func (r *reader) cut(batch *connector.Batch) {
	records := slices.Grow(batch.Records, connector.BatchRecords)[:batch.Room()]
	rest, n := r.buffer[r.start:], 0
	if r.skipping {
		_, after, ended := bytes.Cut(rest, []byte("\n"))
		rest, r.skipping = after, !ended
	}
	if bytes.IndexByte(rest[r.searched:], '\n') >= 0 { // so that a long line is not searched again for each chunk
		rest, n = cutLines(rest, records, r.line)
	} else if len(rest) > connector.MaxRecordBytes || r.input == nil && len(rest) > 0 {
		records[0] = connector.Record{Value: rest, Offset: r.line, Timestamp: connector.NoTimestamp}
		rest, n, r.skipping = nil, 1, true
	}
	r.start, r.searched, r.line = len(r.buffer)-len(rest), 0, r.line+int64(n)
	if batch.Records = records[:n]; n == 0 {
		r.searched = len(rest)
	}
}

// cutLines fills records with the whole lines of text, and returns the rest of it and their number.
func cutLines(text []byte, records []connector.Record, firstLine int64) (rest []byte, n int) {
	start := 0
	for ; n < len(records); n++ {
		size := bytes.IndexByte(text[start:], '\n')
		if size < 0 {
			break
		}
		// Field by field: copying a literal stalls on the stores that have just built it.
		r := &records[n]
		r.Value, r.Offset, r.Timestamp = text[start:start+size], firstLine+int64(n), connector.NoTimestamp
		start += size + 1
	}
	return text[start:], n
}

// fill reads more behind the unread bytes.
func (r *reader) fill() error {
	r.account()
	rest := r.buffer[r.start:]
	if len(rest) == cap(r.buffer) {
		r.buffer = make([]byte, 0, max(2*len(rest), r.size))
		r.buffer = append(r.buffer, rest...)
	} else if r.start > 0 {
		r.buffer = append(r.buffer[:0], rest...)
	}
	r.start, r.accounted = 0, 0
	n, err := r.input.Read(r.buffer[len(rest):min(len(rest)+chunkBytes, cap(r.buffer))])
	r.buffer = r.buffer[:len(rest)+n]
	r.gauge.read.Add(int64(n))
	if errors.Is(err, io.EOF) {
		return r.close()
	}
	return err
}

// foreign lists the first bytes of files that are not UTF-8 text.
var foreign = []struct {
	starts []string
	is     string
}{
	{[]string{"\xff\xfe", "\xfe\xff"}, "UTF-16 text; save it as UTF-8"},
	{[]string{"\x1f\x8b", "\x28\xb5\x2f\xfd"}, "compressed; unpack it, or give a file whose name ends in .gz or .zst"},
	{[]string{"PK\x03\x04"}, "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
	{[]string{"Obj\x01"}, "an Avro container file; convert it to JSON lines"},
	{[]string{"PAR1\x15"}, "a Parquet file; convert it to JSON lines or CSV"},
}

// checkStart drops a UTF-8 byte-order mark, and refuses a file that says that it is something else.
func (r *reader) checkStart(first *connector.Record) error {
	for _, kind := range foreign {
		if slices.ContainsFunc(kind.starts, func(start string) bool { return bytes.HasPrefix(first.Value, []byte(start)) }) {
			return fmt.Errorf("%s is %s", r.name, kind.is)
		}
	}
	first.Value = bytes.TrimPrefix(first.Value, []byte("\uFEFF"))
	return r.checkNotCSV(first.Value)
}

func (r *reader) close() error {
	input := r.input
	if r.input = nil; input == nil {
		return nil
	}
	return input.Close()
}
