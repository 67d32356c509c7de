// Package disk keeps checkpoints in a folder, in Pebble.
//
// Pebble can open a damaged database with commits missing, so two things vouch for it. A head file beside it
// names the newest checkpoint, which shows a loss at the end. And each commit deletes the seal that the one before
// it wrote, so a loss in the middle leaves two.
package disk

import (
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

// The first byte of a key in Pebble.
const (
	dataSpace = "d"
	idKey     = "i"
	sealSpace = "s"
)

// A Store is a checkpoint.Store in a folder.
type Store struct {
	dir      string
	fs       *fuse.FS
	options  *pebble.Options
	log      *slog.Logger
	lock     io.Closer // nil if read-only
	db       *pebble.DB
	head     head
	label    string
	headFile vfs.File // nil if read-only
}

// ID implements checkpoint.Store.
func (s *Store) ID() string { return s.head.id }

// Latest implements checkpoint.Store.
func (s *Store) Latest() uint64 { return s.head.number }

// Label returns the one that the latest checkpoint was given, if any.
func (s *Store) Label() string { return s.label }

// Scan implements checkpoint.Store.
func (s *Store) Scan(prefix string, each func(key, value []byte) error) error {
	return s.Snapshot(prefix)(each)
}

// Snapshot returns a Scan of the latest checkpoint that later commits do not affect.
// It must be called once before Close, on any goroutine.
func (s *Store) Snapshot(prefix string) func(each func(key, value []byte) error) error {
	scan := s.view(dataSpace + prefix)
	return func(each func(key, value []byte) error) error {
		return scan(func(key, value []byte) error { return each(key[len(dataSpace):], value) })
	}
}

func (s *Store) view(prefix string) func(each func(key, value []byte) error) error {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte(prefix), UpperBound: fuse.After([]byte(prefix))})
	return func(each func(key, value []byte) error) error {
		if err != nil {
			return s.explain(err)
		}
		return s.exhaust(it, each)
	}
}

func (s *Store) exhaust(it *pebble.Iterator, each func(key, value []byte) error) error {
	for it.First(); it.Valid(); it.Next() {
		value, err := it.ValueAndErr()
		if err != nil {
			break // Close returns it
		}
		if err := each(it.Key(), value); err != nil {
			it.Close()
			return err
		}
	}
	return s.explain(it.Close())
}

// Commit implements checkpoint.Store.
func (s *Store) Commit(deltas ...*checkpoint.Delta) error { return s.CommitAs("", deltas...) }

// CommitAs is Commit, and gives the checkpoint a label.
func (s *Store) CommitAs(label string, deltas ...*checkpoint.Delta) error {
	if s.options.ReadOnly {
		return fmt.Errorf("the state in %s is open for reading only", s.dir)
	}
	if err := s.fs.Blown(); err != nil {
		return s.explain(err)
	}
	size, write := 0, s.writeBatch
	for _, delta := range deltas {
		size += delta.Size()
	}
	if size >= bulkBytes {
		write = s.writeTable
	}
	next := s.head
	next.number++
	var err error
	next.sum, err = write(deltas, label)
	s.fs.Blow(err)
	s.fs.Blow(next.write(s.headFile)) // which does nothing once the fuse has blown
	if err := s.fs.Blown(); err != nil {
		return s.explain(err)
	}
	s.head, s.label = next, label
	return nil
}

// writeBatch commits through Pebble's log, and returns the new checkpoint's checksum.
func (s *Store) writeBatch(deltas []*checkpoint.Delta, label string) (sum uint64, err error) {
	batch := s.db.NewBatch()
	defer batch.Close()
	key := []byte(dataSpace)
	for _, delta := range deltas {
		for change := range delta.All() {
			key = append(key[:len(dataSpace)], change.Key...)
			switch change.Op {
			case checkpoint.Put:
				err = batch.Set(key, change.Value, nil)
			case checkpoint.Delete:
				err = batch.Delete(key, nil)
			case checkpoint.DeletePrefix:
				err = batch.DeleteRange(key, fuse.After(key), nil)
			}
			if err != nil {
				return 0, err
			}
		}
	}
	sum = xxh3.HashSeed(batch.Repr(), s.head.sum)
	err = errors.Join(batch.Delete(sealKey(s.head.number), nil), batch.Set(sealKey(s.head.number+1), sealValue(s.head.sum, sum, label), nil))
	if err != nil {
		return 0, err
	}
	return sum, batch.Commit(pebble.Sync)
}

// Close implements checkpoint.Store.
func (s *Store) Close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.headFile != nil {
		err = errors.Join(err, s.headFile.Close())
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	s.db, s.headFile, s.lock = nil, nil, nil
	return err
}
