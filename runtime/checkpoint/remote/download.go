package remote

import (
	"context"
	"errors"
	"sync"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
)

// readAhead is how many files are fetched at once.
const readAhead = 4

// fetch calls each with the index and the payload of the files, in order.
func (s *site) fetch(ctx context.Context, names []string, each func(int, []byte) error) error {
	type result struct {
		payload []byte
		err     error
	}
	var fetching sync.WaitGroup
	defer fetching.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var queue []chan result
	for i := range names {
		for _, name := range names[i+len(queue) : min(i+readAhead, len(names))] {
			done := make(chan result, 1)
			queue = append(queue, done)
			fetching.Go(func() {
				payload, err := s.get(ctx, name)
				done <- result{payload, err}
			})
		}
		r := <-queue[0]
		if queue = queue[1:]; r.err != nil {
			return r.err
		}
		if err := each(i, r.payload); err != nil {
			return err
		}
	}
	return nil
}

// replay calls part with each part of the checkpoints' changes, and done at the end of each checkpoint.
func (s *site) replay(ctx context.Context, stems []stem, part func(*checkpoint.Delta) error, done func(stem) error) error {
	return s.fetch(ctx, manifestFiles(stems), func(i int, payload []byte) error {
		m, last, err := s.splitManifest(payload)
		if err == nil {
			err = s.fetchParts(ctx, stems[i].partFiles(m.Parts), part)
		}
		if err == nil {
			err = part(last)
		}
		if err == nil {
			err = done(stems[i])
		}
		return err
	})
}

func (s *site) fetchParts(ctx context.Context, names []string, part func(*checkpoint.Delta) error) error {
	return s.fetch(ctx, names, func(_ int, payload []byte) error { return part(checkpoint.DeltaOf(payload)) })
}

// restore replaces what a local store holds with a published checkpoint.
func (s *site) restore(ctx context.Context, local *disk.Store, m *manifest) (err error) {
	stage, err := local.Stage()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Close()) }()
	apply := func(part *checkpoint.Delta) error {
		for change := range part.All() {
			if err := stage.Add(change); err != nil {
				return err
			}
		}
		return nil
	}
	if err := s.fetchParts(ctx, m.Base.partFiles(m.Base.Parts), apply); err != nil {
		return err
	}
	if err := s.replay(ctx, m.since(m.Base.Number), apply, func(stem) error { return nil }); err != nil {
		return err
	}
	return stage.Install(m.ID, m.latest().Number, s.label(m.latest()))
}

// catchUp commits the checkpoints that were published after the one that a local store holds.
func (s *site) catchUp(ctx context.Context, local *disk.Store, m *manifest) error {
	var parts []*checkpoint.Delta
	gather := func(part *checkpoint.Delta) error {
		parts = append(parts, part)
		return nil
	}
	return s.replay(ctx, m.since(local.Latest()), gather, func(of stem) error {
		defer func() { parts = nil }()
		return local.CommitAs(s.label(of), parts...)
	})
}
