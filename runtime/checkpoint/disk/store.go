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

type store struct {
	dir      string
	fs       *fuse.FS
	options  *pebble.Options
	lock     io.Closer // nil if read-only
	db       *pebble.DB
	head     head
	headFile vfs.File // nil if read-only
}

func (s *store) ID() string     { return s.head.id }
func (s *store) Latest() uint64 { return s.head.number }

func (s *store) Scan(prefix string, each func(key, value []byte) error) error {
	return s.scan(dataSpace+prefix, func(key, value []byte) error { return each(key[len(dataSpace):], value) })
}

func (s *store) scan(prefix string, each func(key, value []byte) error) error {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte(prefix), UpperBound: fuse.After([]byte(prefix))})
	if err != nil {
		return s.explain(err)
	}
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

func (s *store) Commit(deltas ...*checkpoint.Delta) error {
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
	next.sum, err = write(deltas)
	s.fs.Blow(err)
	s.fs.Blow(next.write(s.headFile)) // which does nothing once the fuse has blown
	if err := s.fs.Blown(); err != nil {
		return s.explain(err)
	}
	s.head = next
	return nil
}

// writeBatch commits through Pebble's log, and returns the new checkpoint's checksum.
func (s *store) writeBatch(deltas []*checkpoint.Delta) (sum uint64, err error) {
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
	err = errors.Join(batch.Delete(sealKey(s.head.number), nil), batch.Set(sealKey(s.head.number+1), sealValue(s.head.sum, sum), nil))
	if err != nil {
		return 0, err
	}
	return sum, batch.Commit(pebble.Sync)
}

func (s *store) Close() (err error) {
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
