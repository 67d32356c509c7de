// Package fuse keeps Pebble from ever seeing a disk fail.
package fuse

import (
	"io"
	"os"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// An FS is a file system that blows at the first failure, and from then on changes nothing but reports success.
// Pebble answers a failed write by exiting, panicking or retrying for ever, so it never sees one: the disk is
// left as a crash would leave it, and its user asks the fuse before it trusts a result.
type FS struct {
	vfs.FS
	failure atomic.Pointer[error]
}

// Blow notes the first error that is not nil.
func (f *FS) Blow(err error) {
	if err != nil {
		f.failure.CompareAndSwap(nil, new(err))
	}
}

// Blown returns the first failure, if there has been one.
func (f *FS) Blown() error {
	if failure := f.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// try makes a change whose failure Pebble copes with.
func (f *FS) try(change func() error) error {
	if f.Blown() == nil {
		return change()
	}
	return nil
}

// must makes a change whose failure blows the fuse.
func (f *FS) must(change func() error) error {
	f.Blow(f.try(change))
	return nil
}

func (f *FS) file(open func() (vfs.File, error)) (vfs.File, error) {
	if f.Blown() == nil {
		file, err := open()
		if f.Blow(err); err == nil {
			return &fusedFile{file, f}, nil
		}
	}
	return &fusedFile{vfs.NewMemFile(nil), f}, nil
}

func (f *FS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f *FS) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.OpenReadWrite(name, category, options...) })
}

func (f *FS) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.ReuseForWrite(from, to, category) })
}

func (f *FS) OpenDir(name string) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.OpenDir(name) })
}

func (f *FS) Rename(from, to string) error {
	return f.must(func() error { return f.FS.Rename(from, to) })
}

func (f *FS) MkdirAll(dir string, perm os.FileMode) error {
	return f.must(func() error { return f.FS.MkdirAll(dir, perm) })
}

func (f *FS) RemoveAll(name string) error {
	return f.must(func() error { return f.FS.RemoveAll(name) })
}

func (f *FS) Link(from, to string) error {
	return f.try(func() error { return f.FS.Link(from, to) })
}

func (f *FS) Remove(name string) error {
	return f.try(func() error { return f.FS.Remove(name) })
}

// Lock does nothing: its user has the folder to itself, and Pebble's lock would write a file even to read.
func (f *FS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

func (f *FS) Unwrap() vfs.FS { return f.FS }

type fusedFile struct {
	vfs.File
	fuse *FS
}

func (f *fusedFile) Write(b []byte) (int, error) {
	return len(b), f.fuse.must(func() error { _, err := f.File.Write(b); return err })
}

func (f *fusedFile) WriteAt(b []byte, offset int64) (int, error) {
	return len(b), f.fuse.must(func() error { _, err := f.File.WriteAt(b, offset); return err })
}

func (f *fusedFile) SyncTo(size int64) (whole bool, err error) {
	err = f.fuse.must(func() (err error) { whole, err = f.File.SyncTo(size); return err })
	return whole, err
}

func (f *fusedFile) Preallocate(offset, size int64) error {
	return f.fuse.try(func() error { return f.File.Preallocate(offset, size) })
}

func (f *fusedFile) Sync() error     { return f.fuse.must(f.File.Sync) }
func (f *fusedFile) SyncData() error { return f.fuse.must(f.File.SyncData) }

func (f *fusedFile) Close() error {
	f.fuse.Blow(f.File.Close())
	return nil
}
