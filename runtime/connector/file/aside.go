package file

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
)

// asideBytes is the size at which a file of records kept aside is renamed, replacing the one before.
const asideBytes = 32 << 20

// An Aside keeps the newest records of a stream that nothing reads, in two files of capped size.
type Aside struct {
	Name string
	Dir  func() (string, error) // called once there is something to keep
	Log  *slog.Logger

	file *os.File
	size int64
}

// Append implements connector.Sink.
func (a *Aside) Append(lines []byte) error {
	if a.file != nil && a.size >= asideBytes {
		path := a.file.Name()
		if err := errors.Join(a.Close(), os.Rename(path, path+".1")); err != nil {
			return err
		}
	}
	if a.file == nil {
		if err := a.open(); err != nil {
			return err
		}
	}
	n, err := a.file.Write(lines)
	a.size += int64(n)
	return err
}

func (a *Aside) open() error {
	dir, err := a.Dir()
	if err != nil {
		return err
	}
	if a.file, err = os.OpenFile(filepath.Join(dir, a.Name+".jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	info, err := a.file.Stat()
	if err != nil {
		return err
	}
	a.size = info.Size()
	a.Log.Info("keeping records aside", "stream", a.Name, "file", a.file.Name())
	return nil
}

// Close implements connector.Sink.
func (a *Aside) Close() error {
	file := a.file
	if a.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
