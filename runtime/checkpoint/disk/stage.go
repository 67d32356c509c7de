package disk

import (
	"cmp"
	"errors"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

const (
	stageName = "checkpoint.stage"
	// stageBytes is how many changes a Stage holds in memory.
	stageBytes = 8 << 20
)

// A Stage gathers new content for a store, of any size and in any order, in a folder beside the old.
type Stage struct {
	target, staged *Store
	waiting        checkpoint.Delta
}

// Stage begins to replace the store's content. The store is as before until Install. The Stage must be closed.
func (s *Store) Stage() (*Stage, error) {
	dir := s.fs.PathJoin(s.dir, stageName)
	if err := fuse.MakeFolder(s.fs.FS, dir); err != nil {
		return nil, s.explain(err)
	}
	staged, err := open(s.fs.FS, dir, nil, Options{Discard: true, Log: s.log})
	if err != nil {
		return nil, err
	}
	return &Stage{target: s, staged: staged}, nil
}

func (s *Store) dropStage() error { return s.fs.FS.RemoveAll(s.fs.PathJoin(s.dir, stageName)) }

// Add applies a change.
func (g *Stage) Add(c checkpoint.Change) error {
	if g.waiting.Add(c.Op, c.Key, c.Value); g.waiting.Size() < stageBytes {
		return nil
	}
	return g.flush()
}

// flush writes no seal, so that tables in key order do not overlap, and need no compaction.
func (g *Stage) flush() error {
	s := g.staged
	if g.waiting.Size() > 0 {
		sum, err := s.ingest([]*checkpoint.Delta{&g.waiting}, func(*sstable.Writer, uint64) error { return nil })
		s.fs.Blow(err)
		s.head.sum = sum
		g.waiting.Reset()
	}
	return s.explain(s.fs.Blown())
}

// Scan calls each for all that has been gathered, in key order.
func (g *Stage) Scan(each func(key, value []byte) error) error {
	if err := g.flush(); err != nil {
		return err
	}
	return g.staged.Scan("", each)
}

// Install makes the content the store's checkpoint. A crash leaves the old one, the new one or an empty store,
// so it is for content that can be fetched again. After an error the store must be reopened.
func (g *Stage) Install(id string, number uint64, label string) error {
	if err := cmp.Or(g.flush(), g.staged.rename(id, number, label)); err != nil {
		return err
	}
	s := g.target
	if err := errors.Join(g.staged.Close(), g.staged.fs.Blown()); err != nil {
		return s.explain(err)
	}
	s.fs.Blow(errors.Join(s.db.Close(), s.headFile.Close()))
	s.db, s.headFile = nil, nil
	s.fs.Blow(s.vacate())
	for _, name := range []string{databaseName, headName} {
		s.fs.Blow(errors.Join(s.fs.Rename(s.fs.PathJoin(g.staged.dir, name), s.fs.PathJoin(s.dir, name)), fuse.SyncFolder(s.fs, s.dir)))
	}
	if err := s.fs.Blown(); err != nil {
		return s.explain(err)
	}
	return s.load(false)
}

// rename makes a store that has had no commit pass for a checkpoint of another.
func (s *Store) rename(id string, number uint64, label string) error {
	s.head.id, s.head.number = id, number
	batch := s.db.NewBatch()
	s.fs.Blow(errors.Join(batch.Set([]byte(idKey), []byte(id), nil), batch.Delete(sealKey(0), nil),
		batch.Set(sealKey(number), sealValue(0, s.head.sum, label), nil), batch.Commit(pebble.Sync), batch.Close()))
	s.fs.Blow(s.headFile.Close())
	s.fs.Blow(s.fs.Remove(s.fs.PathJoin(s.dir, headName))) // since the new id may be shorter
	s.fs.Blow(s.keepHead())
	return s.explain(s.fs.Blown())
}

// Close drops what has not been installed.
func (g *Stage) Close() error { return errors.Join(g.staged.Close(), g.target.dropStage()) }
