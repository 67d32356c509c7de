package file

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
)

// asideBytes is the size at which a file of records kept aside is renamed, replacing the one before.
const asideBytes = 32 << 20

// An Aside keeps the newest records of a stream that nothing reads, in two files of capped size.
type Aside struct {
	Name string
	Dir  func() (string, error) // called once there is something to keep
	Log  *slog.Logger

	mu    sync.Mutex
	file  *os.File
	size  int64
	dirty bool // it has changed since the last Sync
}

// Append implements connector.Appender.
func (a *Aside) Append(lines []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.file != nil && a.size >= asideBytes {
		path := a.file.Name()
		if err := errors.Join(a.close(), os.Rename(path, path+".1")); err != nil {
			return err
		}
	}
	if a.file == nil {
		if err := a.open(); err != nil {
			return err
		}
	}
	n, err := a.file.Write(lines)
	a.size, a.dirty = a.size+int64(n), true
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
	if a.size == 0 {
		return syncFolders(dir)
	}
	last, err := readBefore(a.file.Name(), a.size, 1)
	if err == nil && last[0] != '\n' { // a crash cut the last line
		_, err = a.file.WriteString("\n")
	}
	return err
}

// Position implements connector.Appender. An Aside is never rolled back, so it may hold a record twice.
func (a *Aside) Position() []byte { return nil }

// Sync implements connector.Appender.
func (a *Aside) Sync() error {
	a.mu.Lock()
	file, dirty := a.file, a.dirty
	a.dirty = false
	a.mu.Unlock()
	if file == nil || !dirty {
		return nil
	}
	if err := file.Sync(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil // closing synced it
}

// Close implements connector.Sink.
func (a *Aside) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.close()
}

func (a *Aside) close() error {
	file := a.file
	if a.file = nil; file == nil {
		return nil
	}
	return errors.Join(file.Sync(), file.Close())
}
