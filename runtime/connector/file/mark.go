package file

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/connector"
)

const (
	markVersion = 1
	markHeader  = 1 + 3*8
	tailBytes   = 1 << 10
)

// A mark is how far an output file has been written. A checksum of the last bytes tells the file from one that replaced it.
type mark struct {
	path       string
	size, tail int64
	sum        uint64
}

func (m *mark) advance(written []byte) {
	tail := written[max(0, len(written)-tailBytes):]
	m.size, m.tail, m.sum = m.size+int64(len(written)), int64(len(tail)), xxh3.Hash(tail)
}

func (m mark) encode() []byte {
	b := []byte{markVersion}
	for _, n := range []uint64{uint64(m.size), uint64(m.tail), m.sum} {
		b = binary.LittleEndian.AppendUint64(b, n)
	}
	return append(b, m.path...)
}

func decodeMark(b []byte) (mark, error) {
	if len(b) < markHeader || b[0] != markVersion {
		return mark{}, errVersion
	}
	number := binary.LittleEndian.Uint64
	return mark{string(b[markHeader:]), int64(number(b[1:])), int64(number(b[9:])), number(b[17:])}, nil
}

// resumeAt returns where writing goes on, and whether what the file holds beyond that is this run's to drop.
func resumeAt(path string, env connector.SinkEnv) (end mark, ours bool, err error) {
	start := mark{path: filepath.Clean(path)}
	if stateless := env.State == (connector.State{}); stateless || len(env.Resume) == 0 {
		return start, stateless, nil
	}
	if end, err = decodeMark(env.Resume); err != nil || !sameFile(end.path, start.path) {
		return start, false, err
	}
	end.path = start.path
	problem, err := end.compare()
	if err == nil && problem == "" && end.size > 0 && !startsWith(path, env.Header) {
		if env.Reset {
			return start, false, nil
		}
		return end, false, fmt.Errorf("%s has another header than the job now writes. Name another file, or set this one aside with --reset %s", path, env.Name)
	}
	if err != nil || problem == "" {
		return end, true, err
	}
	if !env.Reset {
		return end, false, fmt.Errorf("%s %s, so rows that the job has written would be lost. Put the file back, or go on without them with --reset %s",
			path, problem, env.Name)
	}
	if compressionOf(path) != nil { // it has no last whole line to go on from
		return start, false, nil
	}
	env.Log.Warn("going on from the output file's last whole line, because it "+problem, "file", path)
	end, err = lastWholeLine(start.path)
	return end, true, err
}

// startsWith reports whether a file's text can be read, and begins with header.
func startsWith(path string, header []byte) bool {
	if len(header) == 0 {
		return true
	}
	var text io.ReadCloser
	text, err := os.Open(path)
	if c := compressionOf(path); c != nil && err == nil {
		text, err = c.unpack(&stored{ReadCloser: text, ctx: context.Background(), reached: new(atomic.Int64)})
	}
	if err != nil {
		return false
	}
	defer text.Close()
	start := make([]byte, len(header))
	_, err = io.ReadFull(text, start)
	return err == nil && bytes.Equal(start, header)
}

func sameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return a == b || os.SameFile(infoA, infoB)
}

// compare says how the file differs from the one that was marked, if it does.
func (m mark) compare() (problem string, err error) {
	if m.size == 0 {
		return "", nil
	}
	info, err := os.Stat(m.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "is missing", nil
	case err != nil:
		return "", err
	case info.Size() < m.size:
		return fmt.Sprintf("is shorter than at the checkpoint (%d of %d bytes)", info.Size(), m.size), nil
	}
	tail, err := readBefore(m.path, m.size, m.tail)
	if err == nil && xxh3.Hash(tail) != m.sum {
		problem = "has other content than at the checkpoint"
	}
	return problem, err
}

// lastWholeLine marks the end of a file's last newline.
func lastWholeLine(path string) (mark, error) {
	m := mark{path: path}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	for end := info.Size(); end > 0; end -= chunkBytes {
		chunk, err := readBefore(path, end, min(end, chunkBytes))
		if err != nil {
			return m, err
		}
		if i := bytes.LastIndexByte(chunk, '\n'); i >= 0 {
			m.size = end - int64(len(chunk))
			m.advance(chunk[:i+1])
			break
		}
	}
	return m, nil
}

func readBefore(path string, end, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b := make([]byte, size)
	_, err = file.ReadAt(b, end-size)
	return b, err
}
