package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/checkpoint"
)

// grace is how long a request may take once the job has been asked to stop.
const grace = 10 * time.Second

// A site is a url, as the files of the format.
type site struct {
	Options
	stopping     context.Context
	partBytes    int
	minBaseBytes int64 // a smaller base counts as this large
}

func newSite(ctx context.Context, o Options) *site {
	if o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler)); o.Head == nil {
		o.Head = NewHead(o.Bucket)
	}
	return &site{Options: o, stopping: ctx, partBytes: 4 << 20, minBaseBytes: 64 * requestBytes}
}

func (s *site) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("checkpoint.url %s: %w", s.Bucket, err)
}

// labelPrefix starts the label of a local checkpoint that was published here. Its stem follows.
func (s *site) labelPrefix() string { return fmt.Sprintf("%016x ", xxh3.HashString(s.Bucket.String())) }

func (s *site) label(of stem) string { return s.labelPrefix() + of.String() }

// ask makes a request, and limits how long it is retried.
func (s *site) ask(parent context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	if s.Patience > 0 {
		defer time.AfterFunc(s.Patience, func() {
			cancel(fmt.Errorf("it has been out of reach for %s; start the job again when it is back", s.Patience))
		}).Stop()
	}
	defer context.AfterFunc(s.stopping, func() {
		select {
		case <-ctx.Done():
		case <-time.After(grace):
			cancel(nil)
		}
	})()
	if err := request(ctx); err != nil {
		return s.explain(cmp.Or(parent.Err(), err))
	}
	return nil
}

func (s *site) list(ctx context.Context) (names []string, err error) {
	err = s.ask(ctx, func(ctx context.Context) (err error) {
		names, err = s.Bucket.List(ctx, dataFolder)
		return err
	})
	return names, err
}

// get returns a file's payload.
func (s *site) get(ctx context.Context, name string) (payload []byte, err error) {
	err = s.ask(ctx, func(ctx context.Context) error {
		content, err := s.Bucket.Get(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			return damage{name, "is missing"}
		} else if err == nil {
			payload, err = unpack(name, content)
		}
		return err
	})
	return payload, err
}

func (s *site) splitManifest(payload []byte) (m *manifest, changes *checkpoint.Delta, err error) {
	text, rest, _ := bytes.Cut(payload, []byte("\n"))
	m = new(manifest)
	return m, checkpoint.DeltaOf(rest), s.explain(json.Unmarshal(text, m))
}

func (s *site) readHead(ctx context.Context) (name string, err error) {
	err = s.ask(ctx, func(ctx context.Context) (err error) {
		name, err = s.Head.Read(ctx)
		return err
	})
	return name, err
}

// withPublished calls use with the published manifest, or with nil if there is none. A job that runs elsewhere
// may delete files meanwhile, so what looks like damage is tried again if a newer checkpoint has been published.
func (s *site) withPublished(ctx context.Context, use func(*manifest) error) error {
	name, err := s.readHead(ctx)
	for err == nil {
		if err = s.withManifest(ctx, name, use); !errors.As(err, new(damage)) {
			break
		}
		if newer, failure := s.readHead(ctx); failure == nil && newer != name {
			name, err = newer, nil
		}
	}
	return err
}

func (s *site) withManifest(ctx context.Context, name string, use func(*manifest) error) error {
	if name == "" {
		return use(nil)
	}
	published, ok := parseStem(name)
	if !ok {
		return s.explain(damage{headName, "names no checkpoint"})
	}
	payload, err := s.get(ctx, published.manifestFile())
	if err != nil {
		return err
	}
	m, _, err := s.splitManifest(payload)
	if err != nil {
		return err
	}
	return use(m)
}
