// Package remote keeps a job's checkpoints at a url as well as in its state folder.
//
// A commit uploads its changes under a new name, publishes that name, and only then goes to the folder.
// So the url is the truth, and the folder is a copy that is never ahead of it.
package remote

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
)

// requestBytes is what could be fetched in the time of one more request. A new base is uploaded once
// the checkpoints since the last would take longer to restore than it does.
const requestBytes = 256 << 10

// A Store is a checkpoint.Store whose checkpoints are complete once they are published.
type Store struct {
	site     *site
	local    *disk.Store
	random   string   // in the names of this writer's checkpoints
	manifest manifest // which the next checkpoint extends
	upload   upload
	failure  error

	chore    *chore
	untidy   bool   // the url may hold files that the next checkpoint does not need
	restFrom uint64 // no base is begun before this checkpoint, since one has failed
}

// A chore is work in the background. There is one at a time, so cleaning up never meets a base that is not yet published.
type chore struct {
	cancel context.CancelFunc
	done   chan struct{}
	finish func() // on the store's goroutine; may be nil
}

// ID implements checkpoint.Store.
func (s *Store) ID() string { return s.local.ID() }

// Latest implements checkpoint.Store.
func (s *Store) Latest() uint64 { return s.local.Latest() }

// Scan implements checkpoint.Store.
func (s *Store) Scan(prefix string, each func(key, value []byte) error) error {
	return s.local.Scan(prefix, each)
}

// Commit implements checkpoint.Store.
func (s *Store) Commit(deltas ...*checkpoint.Delta) error {
	return s.advance(func(ctx context.Context) error {
		s.collectChore()
		if err := s.publish(ctx, deltas); err != nil {
			return err
		}
		return s.local.CommitAs(s.site.label(s.manifest.latest()), deltas...)
	})
}

// Replace publishes checkpoint Latest()+1 with just these entries, which may come in any order, and from this store's Scan.
// Of two with one key, the later counts. After an error the store must be reopened.
func (s *Store) Replace(entries Entries) error {
	return s.advance(func(ctx context.Context) (err error) {
		s.stopChore()
		stage, err := s.local.Stage()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stage.Close()) }()
		err = entries(func(key, value []byte) error {
			return stage.Add(checkpoint.Change{Op: checkpoint.Put, Key: key, Value: value})
		})
		if err == nil {
			err = s.startFrom(ctx, stage.Scan)
		}
		if err == nil {
			err = s.publish(ctx, nil)
		}
		if err != nil {
			return err
		}
		return stage.Install(s.ID(), s.Latest()+1, s.site.label(s.manifest.latest()))
	})
}

// advance makes a checkpoint. It makes none after a failure, which would write a name twice.
func (s *Store) advance(commit func(context.Context) error) error {
	if s.failure == nil {
		s.failure = commit(context.WithoutCancel(s.site.stopping))
	}
	if s.failure == nil && s.chore == nil {
		s.beginChore()
	}
	return s.failure
}

// startFrom uploads the base of the next checkpoint.
func (s *Store) startFrom(ctx context.Context, entries Entries) error {
	b, err := s.site.uploadBase(ctx, s.Latest(), entries)
	s.manifest, s.untidy = manifest{Base: b}, true
	return err
}

func (s *Store) publish(ctx context.Context, deltas []*checkpoint.Delta) error {
	m, u := &s.manifest, &s.upload
	m.extend(s.random)
	u.site, u.stem, u.parts, u.bytes = s.site, m.latest(), 0, 0
	defer u.waiting.Reset()
	for _, delta := range deltas {
		for change := range delta.All() {
			if err := u.add(ctx, change); err != nil {
				return err
			}
		}
	}
	m.Job, m.ID, m.Parts, m.Bytes = s.site.Job, s.ID(), u.parts, m.Bytes+u.bytes+int64(u.waiting.Size())
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := s.site.put(ctx, u.stem.manifestFile(), append(append(text, '\n'), u.waiting.Bytes()...)); err != nil {
		return err
	}
	return s.site.ask(ctx, func(ctx context.Context) error { return s.site.Head.Write(ctx, u.stem.Number, u.stem.String()) })
}

// beginChore starts what is due, just after a checkpoint has been published.
func (s *Store) beginChore() {
	m := s.manifest
	switch cost := m.Bytes + int64(s.Latest()-m.Base.Number)*requestBytes; {
	case s.untidy:
		s.untidy = false
		s.inBackground("old files at checkpoint.url could not be deleted", func(ctx context.Context) (func(), error) {
			return nil, s.site.cleanUp(ctx, m)
		})
	case cost >= max(m.Base.Bytes, s.site.minBaseBytes) && s.Latest() >= s.restFrom:
		snapshot := s.local.Snapshot("")
		s.inBackground("a new base could not be uploaded to checkpoint.url", func(ctx context.Context) (func(), error) {
			b, err := s.site.uploadBase(ctx, m.latest().Number, snapshot)
			return func() {
				if b.Of, s.untidy = m.latest(), true; err == nil {
					s.manifest.rebase(b, m.Bytes)
				} else {
					s.restFrom = s.Latest() + uint64(s.site.minBaseBytes/requestBytes)
				}
			}, err
		})
	}
}

// inBackground begins a chore. Its failure costs only room at the url, so the job goes on.
func (s *Store) inBackground(warning string, work func(context.Context) (finish func(), err error)) {
	ctx, cancel := context.WithCancel(context.Background())
	c := &chore{cancel: cancel, done: make(chan struct{})}
	s.chore = c
	go func() {
		defer close(c.done)
		defer cancel()
		var err error
		if c.finish, err = work(ctx); err != nil && ctx.Err() == nil {
			s.site.Log.Warn(warning+"; it is tried again later", "cause", err)
		}
	}()
}

func (s *Store) collectChore() {
	if s.chore == nil {
		return
	}
	select {
	case <-s.chore.done:
		if s.chore.finish != nil {
			s.chore.finish()
		}
		s.chore = nil
	default:
	}
}

func (s *Store) stopChore() {
	if s.chore != nil {
		s.chore.cancel()
		<-s.chore.done
		s.chore = nil
	}
}

// Close implements checkpoint.Store.
func (s *Store) Close() error {
	s.stopChore()
	return s.local.Close()
}
