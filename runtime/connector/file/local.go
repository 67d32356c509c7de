package file

import (
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/zeebo/xxh3"
)

var errChanged = errors.New("the file has changed while it was being read; run again once nothing writes to it")

// A local reads a plain file, which is open only while it has a seat.
type local struct {
	path   string
	info   os.FileInfo // as it was last opened
	seat   seat
	file   *os.File
	offset int64

	tail    int // so many bytes before offset are in tailSum
	tailSum uint64
}

func (l *local) Read(into []byte) (int, error) {
	if l.file == nil {
		if err := l.open(); err != nil {
			return 0, errors.Join(err, l.Close())
		}
		l.seat.take()
	}
	n, err := l.file.ReadAt(into, l.offset)
	if l.offset += int64(n); n > 0 {
		l.tail = min(n, tailBytes)
		l.tailSum, err = xxh3.Hash(into[n-l.tail:n]), nil // the next call meets a lasting error again
	}
	if !l.seat.held {
		_ = l.Close() // it was only read
	}
	return n, err
}

// open lets a file have grown, as one that stays open may.
func (l *local) open() (err error) {
	before := l.info
	if l.file, l.info, err = openInfo(l.path, again); err != nil || isUntouched(before, l.info) {
		return err
	}
	tail := make([]byte, l.tail)
	if _, err := l.file.ReadAt(tail, l.offset-int64(l.tail)); err != nil || !os.SameFile(before, l.info) ||
		l.info.Size() < before.Size() || l.tail > 0 && xxh3.Hash(tail) != l.tailSum {
		return errChanged
	}
	return nil
}

func (l *local) rewind() error {
	l.offset, l.tail = 0, 0
	return nil
}

func (l *local) Close() error {
	file := l.file
	l.seat.leave()
	if l.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

// again is how to open a file that is known to be regular. It spares package os four system calls.
const again = os.O_RDONLY | syscall.O_NONBLOCK

func openInfo(path string, flag int) (*os.File, os.FileInfo, error) {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

func isUntouched(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// reopen opens a file that must be as it was.
func reopen(path string, before os.FileInfo) (io.ReadCloser, error) {
	file, info, err := openInfo(path, again)
	if err != nil {
		return nil, err
	}
	if !isUntouched(before, info) {
		return nil, errors.Join(errChanged, file.Close())
	}
	return file, nil
}
