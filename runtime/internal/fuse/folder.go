package fuse

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// MakeFolder durably creates a folder and its parents.
func MakeFolder(files vfs.FS, dir string) error {
	parent := files.PathDir(filepath.Clean(dir))
	if _, err := files.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := cmp.Or(MakeFolder(files, parent), files.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	return SyncFolder(files, parent)
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(files vfs.FS, dir string) error {
	folder, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
