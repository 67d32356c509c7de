package file

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/connector"
)

// A position's Detail is the version, 1 if it is inside a line, the byte offset, and a checksum of the bytes before that.
// For CSV, its header follows. It is empty if the input cannot be read again, or the run keeps no state.
const (
	detailVersion = 1
	detailBytes   = 2 + 8 + 8
)

var errVersion = errors.New("the stored position has a format that this build does not know; run the newer build that wrote it")

// passed sums the bytes that a reader has left behind.
type passed struct {
	size int64
	sum  xxh3.Hasher
}

func (p *passed) Write(b []byte) (int, error) {
	p.size += int64(len(b))
	return p.sum.Write(b)
}

// account adds the bytes that have been cut to r.passed.
func (r *reader) account() {
	if r.passed != nil {
		_, _ = r.passed.Write(r.buffer[r.accounted:r.start]) // hashing cannot fail
	}
	r.accounted = r.start
}

func (r *reader) Position() connector.Position {
	if r.passed == nil {
		return connector.Position{Offset: r.line}
	}
	r.account()
	detail := append(make([]byte, 0, detailBytes), detailVersion, 0)
	if r.skipping {
		detail[1] = 1
	}
	detail = binary.LittleEndian.AppendUint64(detail, uint64(r.passed.size))
	if detail = binary.LittleEndian.AppendUint64(detail, r.passed.sum.Sum64()); r.csv != nil {
		detail = r.csv.Save(detail)
	}
	return connector.Position{Offset: r.line, Detail: detail}
}

// resume moves a new reader of file to a position, or leaves it at the start if that is lost and given up.
func (r *reader) resume(file rewinder, at connector.Position, env connector.Env) error {
	problem, err := r.skipTo(file, at)
	if err != nil || problem == "" {
		return err
	}
	if !env.Reset {
		return fmt.Errorf("cannot resume %s after line %d: %s. Read it from its start, on top of what has been counted, with --reset %s",
			r.name, at.Offset, problem, env.Name)
	}
	env.Log.Warn("reading from the start, because "+problem, "file", r.name)
	if r.passed != nil {
		r.passed = new(passed)
		err = file.rewind()
	}
	return err
}

func (r *reader) skipTo(file rewinder, at connector.Position) (problem string, err error) {
	if r.passed == nil || len(at.Detail) == 0 {
		return "a pipe or standard input cannot be read again", nil
	}
	if len(at.Detail) < detailBytes || at.Detail[0] != detailVersion {
		return "", errVersion
	}
	size, sum := int64(binary.LittleEndian.Uint64(at.Detail[2:])), binary.LittleEndian.Uint64(at.Detail[10:])
	switch n, err := io.CopyN(r.passed, file, size); {
	case errors.Is(err, io.EOF):
		return fmt.Sprintf("the file is now shorter than what was read (%d of %d bytes)", n, size), nil
	case err != nil:
		return "", fmt.Errorf("reading %s: %w", r.name, err)
	case r.passed.sum.Sum64() != sum:
		return "the file now has other content than what was read", nil
	}
	if r.csv != nil {
		if err := r.csv.Resume(at.Detail[detailBytes:]); err != nil {
			return "", fmt.Errorf("cannot resume %s: %w", r.name, err)
		}
	}
	r.line, r.skipping = at.Offset, at.Detail[1] == 1
	return "", nil
}
