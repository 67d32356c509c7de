package remote

import (
	"context"
	"crypto/rand"

	"github.com/streamgen/streamgen/runtime/checkpoint"
)

// Entries calls put for each of any number of entries, and stops at its first error. put copies the bytes.
type Entries func(put func(key, value []byte) error) error

// An upload cuts a stream of changes into parts of bounded size.
type upload struct {
	*site
	stem    stem
	parts   int
	bytes   int64
	waiting checkpoint.Delta
}

func (u *upload) add(ctx context.Context, c checkpoint.Change) error {
	if u.waiting.Add(c.Op, c.Key, c.Value); u.waiting.Size() < u.partBytes {
		return nil
	}
	return u.flush(ctx)
}

func (u *upload) flush(ctx context.Context) error {
	defer u.waiting.Reset()
	u.parts, u.bytes = u.parts+1, u.bytes+int64(u.waiting.Size())
	return u.put(ctx, u.stem.partFile(u.parts-1), u.waiting.Bytes())
}

func (s *site) put(ctx context.Context, name string, payload []byte) error {
	content := pack(name, payload)
	return s.ask(ctx, func(ctx context.Context) error { return s.Bucket.Put(ctx, name, content) })
}

// uploadBase stores entries as the content that the checkpoint after a number starts from.
func (s *site) uploadBase(ctx context.Context, number uint64, entries Entries) (base, error) {
	u := upload{site: s, stem: stem{number, rand.Text()}}
	err := entries(func(key, value []byte) error {
		return u.add(ctx, checkpoint.Change{Op: checkpoint.Put, Key: key, Value: value})
	})
	if err == nil && u.waiting.Size() > 0 {
		err = u.flush(ctx)
	}
	return base{stem: u.stem, Parts: u.parts, Bytes: u.bytes}, err
}

// cleanUp deletes what a manifest that this writer has published makes useless. A writer that has taken over
// meanwhile needs only the files that this manifest does, and those from its number on, so they are spared.
func (s *site) cleanUp(ctx context.Context, m manifest) error {
	names, err := s.list(ctx)
	for i := 0; i < len(names) && err == nil; i++ {
		if of, ok := parseStem(names[i]); ok && of.Number < m.latest().Number && !m.needs(of) {
			err = s.ask(ctx, func(ctx context.Context) error { return s.Bucket.Delete(ctx, names[i]) })
		}
	}
	return err
}
