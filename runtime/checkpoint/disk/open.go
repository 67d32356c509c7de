package disk

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamgen/streamgen/runtime/internal/filelock"
	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

// What the store keeps in the state folder.
const (
	databaseName = "checkpoint.db"
	headName     = "checkpoint.head"
	lockName     = "checkpoint.lock"
)

// ErrLocked means that a running job has the folder open.
var ErrLocked = errors.New("another copy of the job is running")

// Options are how a store is opened.
type Options struct {
	// ReadOnly changes and creates nothing, and does not keep the job from starting.
	// With no state, Open's error matches fs.ErrNotExist; while the job runs, ErrLocked.
	ReadOnly bool
	// Discard drops what the folder holds, damaged or not, and starts an empty store.
	Discard bool
	Log     *slog.Logger // may be nil
}

// Open opens the store in a state folder, creating both if need be.
func Open(dir string, o Options) (*Store, error) {
	lock, err := lockFolder(dir, o.ReadOnly)
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("%w on the state in %s; stop it first", ErrLocked, dir)
	} else if err != nil {
		return nil, fmt.Errorf("opening the state in %s: %w", dir, err)
	}
	return open(vfs.Default, dir, lock, o)
}

// lockFolder takes the folder's lock. A reader only sees that it is free, and gets nil.
func lockFolder(dir string, readOnly bool) (io.Closer, error) {
	flags := os.O_RDONLY
	if !readOnly {
		flags = os.O_RDWR | os.O_CREATE
		if err := fuse.MakeFolder(vfs.Default, dir); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(filepath.Join(dir, lockName), flags, 0o600)
	if readOnly && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := filelock.Take(file); err != nil || readOnly {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func open(files vfs.FS, dir string, lock io.Closer, o Options) (*Store, error) {
	s := &Store{dir: dir, fs: &fuse.FS{FS: files}, lock: lock, log: o.Log}
	s.options = pebbleOptions(s.fs, o)
	if err := s.load(o.Discard); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) load(discard bool) error {
	if !discard {
		if err := s.readHead(); err != nil {
			return err
		}
	}
	if s.options.ReadOnly && !s.head.ready {
		return fmt.Errorf("no state in %s: %w", s.dir, fs.ErrNotExist)
	}
	if !s.head.ready {
		s.fs.Blow(s.create())
	} else if err := s.restore(); err != nil {
		return err
	}
	if !s.options.ReadOnly {
		s.fs.Blow(s.keepHead())
		s.fs.Blow(s.dropStage())
	}
	return s.explain(s.fs.Blown())
}

// readHead leaves the head zero if the folder has no store.
func (s *Store) readHead() error {
	file, err := s.fs.Open(s.fs.PathJoin(s.dir, headName))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = s.fs.Stat(s.fs.PathJoin(s.dir, databaseName)); err == nil {
			return s.damaged(errors.New("the file " + headName + " is missing"))
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	if err != nil {
		return s.explain(err)
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err == nil {
		s.head, err = decodeHead(content)
	}
	return s.explain(err)
}

// vacate leaves no database, and a head that is not ready, which tells an unfinished store from one that has lost a part.
func (s *Store) vacate() error {
	s.head = head{id: rand.Text()}
	path, database := s.fs.PathJoin(s.dir, headName), s.fs.PathJoin(s.dir, databaseName)
	file, err := s.fs.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	// The fuse skips what follows a failure.
	return errors.Join(s.head.write(file), file.Close(), s.fs.Rename(path+".new", path), fuse.SyncFolder(s.fs, s.dir), s.fs.RemoveAll(database), fuse.SyncFolder(s.fs, s.dir))
}

func (s *Store) create() error {
	database := s.fs.PathJoin(s.dir, databaseName)
	err := errors.Join(s.vacate(), fuse.MakeFolder(s.fs, database))
	if err != nil {
		return err
	}
	if s.db, err = pebble.Open(database, s.options); err != nil {
		return err
	}
	s.head.ready = true
	batch := s.db.NewBatch()
	return errors.Join(batch.Set([]byte(idKey), []byte(s.head.id), nil), batch.Set(sealKey(0), sealValue(0, 0, ""), nil), batch.Commit(pebble.Sync), batch.Close())
}

func (s *Store) restore() (err error) {
	database := s.fs.PathJoin(s.dir, databaseName)
	if _, err := s.fs.Stat(database); err != nil { // or Pebble would create it
		return s.explain(err)
	}
	s.options.ErrorIfNotExists = true
	if s.db, err = pebble.Open(database, s.options); err != nil {
		return s.explain(err)
	}
	var id string
	var seals []seal
	err = cmp.Or(
		s.view(idKey)(func(_, value []byte) error { id = string(value); return nil }),
		s.view(sealSpace)(func(key, value []byte) error { seals = append(seals, decodeSeal(key, value)); return nil }))
	if err != nil {
		return err
	}
	if s.head, err = s.head.reconcile(id, seals); err == nil {
		s.label = seals[0].label
	}
	return s.explain(err)
}

// keepHead opens the head for writing and brings it up to date, before the job acts on the checkpoint.
func (s *Store) keepHead() (err error) {
	if s.headFile, err = s.fs.OpenReadWrite(s.fs.PathJoin(s.dir, headName), vfs.WriteCategoryUnspecified); err != nil {
		return err
	}
	return s.head.write(s.headFile)
}
