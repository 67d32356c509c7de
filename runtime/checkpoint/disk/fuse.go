package disk

import (
	"io"
	"os"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A fuse is a file system that blows at the first failure, and from then on changes nothing but reports success.
// Pebble answers a failed write by exiting, panicking or retrying for ever, so it never sees one: the disk is
// left as a crash would leave it, and the store asks the fuse before it reports a commit.
type fuse struct {
	vfs.FS
	failure atomic.Pointer[error]
}

// blow notes the first error that is not nil.
func (f *fuse) blow(err error) {
	if err != nil {
		f.failure.CompareAndSwap(nil, new(err))
	}
}

func (f *fuse) blown() error {
	if failure := f.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// try makes a change whose failure Pebble copes with.
func (f *fuse) try(change func() error) error {
	if f.blown() == nil {
		return change()
	}
	return nil
}

// must makes a change whose failure blows the fuse.
func (f *fuse) must(change func() error) error {
	f.blow(f.try(change))
	return nil
}

func (f *fuse) file(open func() (vfs.File, error)) (vfs.File, error) {
	if f.blown() == nil {
		file, err := open()
		if f.blow(err); err == nil {
			return &fusedFile{file, f}, nil
		}
	}
	return &fusedFile{vfs.NewMemFile(nil), f}, nil
}

func (f *fuse) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f *fuse) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.OpenReadWrite(name, category, options...) })
}

func (f *fuse) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.ReuseForWrite(from, to, category) })
}

func (f *fuse) OpenDir(name string) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.OpenDir(name) })
}

func (f *fuse) Rename(from, to string) error {
	return f.must(func() error { return f.FS.Rename(from, to) })
}

func (f *fuse) MkdirAll(dir string, perm os.FileMode) error {
	return f.must(func() error { return f.FS.MkdirAll(dir, perm) })
}

func (f *fuse) RemoveAll(name string) error {
	return f.must(func() error { return f.FS.RemoveAll(name) })
}

func (f *fuse) Link(from, to string) error {
	return f.try(func() error { return f.FS.Link(from, to) })
}

func (f *fuse) Remove(name string) error {
	return f.try(func() error { return f.FS.Remove(name) })
}

// Lock does nothing: the store has locked the folder, and Pebble's lock would write a file even to read.
func (f *fuse) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

func (f *fuse) Unwrap() vfs.FS { return f.FS }

type fusedFile struct {
	vfs.File
	fuse *fuse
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
	f.fuse.blow(f.File.Close())
	return nil
}
