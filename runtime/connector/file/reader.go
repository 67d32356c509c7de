package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"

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
}

func (r *reader) Position() connector.Position { return connector.Position{Offset: r.line} }

func (r *reader) Poll(batch *connector.Batch) (connector.Status, error) {
	for r.cut(batch); len(batch.Records) == 0; r.cut(batch) {
		if r.input == nil {
			r.buffer, r.start = nil, 0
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
	for len(batch.Records) < connector.BatchRecords {
		rest := r.buffer[r.start:]
		end := bytes.IndexByte(rest[r.searched:], '\n')
		ended := end >= 0
		if ended {
			end += r.searched
			r.start += end + 1
		} else if r.skipping || len(rest) > connector.MaxRecordBytes+len("\r") || r.input == nil && len(rest) > 0 {
			end, r.start = len(rest), len(r.buffer)
		} else {
			r.searched = len(rest)
			return
		}
		if !r.skipping {
			batch.Records = append(batch.Records, connector.Record{Value: trim(rest[:end]), Offset: r.line, Timestamp: connector.NoTimestamp})
			r.line++
		}
		r.searched, r.skipping = 0, !ended
		if !ended {
			return
		}
	}
}

// trim drops the \r of a Windows line end, and all of a blank line.
func trim(line []byte) []byte {
	if n := len(line); n == 0 || line[n-1] > ' ' {
		return line
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	return bytes.TrimSuffix(line, []byte("\r"))
}

// fill reads more behind the unread bytes.
func (r *reader) fill() error {
	rest := r.buffer[r.start:]
	if len(rest) == cap(r.buffer) {
		r.buffer = make([]byte, 0, max(2*len(rest), r.size))
		r.buffer = append(r.buffer, rest...)
	} else if r.start > 0 {
		r.buffer = append(r.buffer[:0], rest...)
	}
	r.start = 0
	n, err := r.input.Read(r.buffer[len(rest):min(len(rest)+chunkBytes, cap(r.buffer))])
	r.buffer = r.buffer[:len(rest)+n]
	if errors.Is(err, io.EOF) {
		return r.close()
	}
	return err
}

// checkStart drops a UTF-8 byte-order mark, and refuses a file that says that it is in another encoding.
func (r *reader) checkStart(first *connector.Record) error {
	if bytes.HasPrefix(first.Value, []byte("\xff\xfe")) || bytes.HasPrefix(first.Value, []byte("\xfe\xff")) {
		return fmt.Errorf("%s is UTF-16 text; save it as UTF-8", r.name)
	}
	first.Value = trim(bytes.TrimPrefix(first.Value, []byte("\uFEFF")))
	return nil
}

func (r *reader) close() error {
	input := r.input
	if r.input = nil; input == nil {
		return nil
	}
	return input.Close()
}
