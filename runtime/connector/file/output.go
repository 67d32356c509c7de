package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/filelock"
)

// An output is a regular file, locked for as long as it is written.
type output struct {
	file    *os.File
	dirty   atomic.Bool // it has changed since the last Sync
	folders []string    // whose entries the next Sync makes durable

	mu  sync.Mutex
	end mark
}

// checkOutput reports what would keep openOutput from going on, except that the job is running.
func checkOutput(path string, env connector.SinkEnv) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err == nil {
		defer file.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, _, err = resumeAt(path, env)
	return err
}

func openOutput(path string, env connector.SinkEnv) (connector.Sink, error) {
	// Judged before anything is created, so that a refusal leaves no empty file behind.
	end, ours, err := resumeAt(path, env)
	if err != nil {
		return nil, err
	}
	o := &output{end: end, folders: foldersToSync(path)}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if o.file, err = openLocked(path); err != nil {
		return nil, err
	}
	if !ours {
		err = o.setAside(env)
	}
	if err == nil {
		err = os.Truncate(path, end.size)
	}
	if err != nil {
		o.file.Close()
		return nil, err
	}
	o.dirty.Store(true)
	return begin(o, path, end.size == 0, env.Header)
}

func openLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if err = filelock.Take(file); err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, filelock.ErrHeld) {
		err = errBusy(path)
	}
	return nil, err
}

func errBusy(path string) error {
	return fmt.Errorf("%s is being written by a running job or another sink; name another file, as with --out SINK=PATH", path)
}

func oldName(name string, n int) string { return fmt.Sprintf(".%s.old%d", name, n) }

// setAside gives a file with content a hidden name, which wildcards miss, and starts a new one.
func (o *output) setAside(env connector.SinkEnv) error {
	if info, err := o.file.Stat(); err != nil || info.Size() == 0 {
		return err
	}
	path := o.file.Name()
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	var hidden string
	for n := 1; err == nil; n++ {
		hidden = filepath.Join(filepath.Dir(target), oldName(filepath.Base(target), n))
		_, err = os.Lstat(hidden)
	}
	if err := errors.Join(o.file.Close(), os.Rename(target, hidden)); err != nil {
		return err
	}
	env.Log.Warn("the output file holds lines that no checkpoint accounts for, so it starts afresh", "file", path, "kept_as", hidden)
	o.file, err = openLocked(path)
	return err
}

func (o *output) Append(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	if _, err := o.file.Write(lines); err != nil {
		return err
	}
	o.dirty.Store(true)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.end.advance(lines)
	return nil
}

func (o *output) Position() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.end.encode()
}

func (o *output) Sync() error {
	if !o.dirty.Swap(false) {
		return nil
	}
	err := errors.Join(o.file.Sync(), syncFolders(o.folders...))
	o.folders = nil
	return err
}

func (o *output) Close() error { return o.file.Close() }

// foldersToSync returns the folders that gain an entry when path is created.
func foldersToSync(path string) (folders []string) {
	for {
		parent := filepath.Dir(path)
		folders = append(folders, parent)
		if _, err := os.Stat(parent); err == nil || parent == path {
			return folders
		}
		path = parent
	}
}

func syncFolders(paths ...string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	for _, path := range paths {
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(folder.Sync(), folder.Close()); err != nil {
			return err
		}
	}
	return nil
}
