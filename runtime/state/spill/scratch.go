package spill

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// scratch is a file system for a database that need not survive a crash, and has small blocks.
// It syncs nothing, and spares a compaction the system call for each block that it reads or writes.
type scratch struct{ vfs.FS }

const bufferBytes = 64 << 10

func (s scratch) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := s.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	return &written{file, bufio.NewWriterSize(file, bufferBytes)}, nil
}

func (s scratch) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := s.FS.Open(name, options...)
	if err != nil || !slices.Contains(options, vfs.SequentialReadsOption) {
		return file, err
	}
	return &readAhead{File: file}, nil
}

func (s scratch) OpenDir(name string) (vfs.File, error) {
	file, err := s.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return &written{file, bufio.NewWriterSize(file, 1)}, nil
}

type written struct {
	vfs.File
	buffer *bufio.Writer
}

func (w *written) Write(b []byte) (int, error)  { return w.buffer.Write(b) }
func (w *written) Sync() error                  { return w.buffer.Flush() }
func (w *written) SyncData() error              { return w.buffer.Flush() }
func (w *written) SyncTo(int64) (bool, error)   { return false, nil }
func (w *written) Preallocate(_, _ int64) error { return nil }
func (w *written) Close() error                 { return errors.Join(w.buffer.Flush(), w.File.Close()) }

// A readAhead serves one goroutine.
type readAhead struct {
	vfs.File
	buffer []byte
	start  int64
}

func (r *readAhead) ReadAt(b []byte, offset int64) (int, error) {
	if len(b) > bufferBytes/2 {
		return r.File.ReadAt(b, offset)
	}
	if offset < r.start || offset+int64(len(b)) > r.start+int64(len(r.buffer)) {
		r.buffer = slices.Grow(r.buffer[:0], bufferBytes)[:bufferBytes]
		n, err := r.File.ReadAt(r.buffer, offset)
		if r.buffer, r.start = r.buffer[:n], offset; n < len(b) {
			return copy(b, r.buffer), cmp.Or(err, io.ErrUnexpectedEOF)
		}
	}
	return copy(b, r.buffer[offset-r.start:]), nil
}
