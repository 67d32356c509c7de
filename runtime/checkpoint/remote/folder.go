package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamgen/streamgen/runtime/internal/backoff"
	"github.com/streamgen/streamgen/runtime/internal/filelock"
	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

// A folder is a Bucket in the file system, by its absolute path.
type folder string

func (f folder) String() string          { return string(f) }
func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) Get(ctx context.Context, name string) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return os.ReadFile(f.path(name))
}

func (f folder) Put(ctx context.Context, name string, content []byte) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return writeFile(f.path(name), "."+rand.Text()+".new", content)
}

func (f folder) Swap(ctx context.Context, name string, old, content []byte) error {
	path := f.path(name)
	if err := fuse.MakeFolder(vfs.Default, filepath.Dir(path)); err != nil {
		return err
	}
	lock, err := os.OpenFile(path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	for err = filelock.Take(lock); errors.Is(err, filelock.ErrHeld) && ctx.Err() == nil; err = filelock.Take(lock) {
		backoff.Sleep(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	present, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(present, old) && !bytes.Equal(present, content) {
		return ErrChanged
	}
	return writeFile(path, ".new", content)
}

func (f folder) List(_ context.Context, folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(string(f)), filepath.ToSlash(filepath.Clean(folder)), func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func (f folder) Delete(ctx context.Context, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// writeFile replaces a file durably, by way of one with a suffix.
func writeFile(path, suffix string, content []byte) error {
	if err := fuse.MakeFolder(vfs.Default, filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path+suffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return fuse.SyncFolder(vfs.Default, filepath.Dir(path))
}
