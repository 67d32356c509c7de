package registry

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/model"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

const (
	// askAgainAfter is how long the registry's word stands that it has no schema of some id.
	askAgainAfter = 10 * time.Second
	// maxUnknown bounds the memory that records with random ids can take.
	maxUnknown = 1 << 16
)

var errNoHeader = errors.New("it does not begin with a zero byte and a schema id; for bare records, remove kafka.registry")

// A source is a Format that has been opened for reading.
type source struct {
	Format
	connector.Retrying
	bare   model.Read
	client *client

	asking  sync.Mutex // so that many partitions ask once
	reads   sync.Map   // a model.Read for each id that the registry has
	mu      sync.Mutex
	unknown map[uint32]time.Time // when it said that it has not
}

// OpenSource implements connector.Schemed.
func (f Format) OpenSource(ctx context.Context, settings *config.Source, env connector.Env) (_ connector.Format, err error) {
	k := settings.Kafka
	if k == nil || k.JSON {
		return nil, nil
	}
	if err := f.Record.CheckDefaults(); err != nil {
		return nil, err
	}
	s := &source{Format: f, unknown: map[uint32]time.Time{}}
	if k.Registry == nil {
		s.bare, err = f.Language.Bare(k, f.Record.Type)
		return s, err
	}
	if k.Schema != nil {
		return nil, errors.New("kafka.schema is for bare records, and kafka.registry for those that name their schema; keep one")
	}
	if s.client, err = connect(k.Registry, env); err != nil || s.client.isPatient() {
		return s, err
	}
	defer s.client.http.CloseIdleConnections()
	return s, s.client.probe(ctx)
}

func idOf(value []byte) (id uint32, ok bool) {
	if len(value) < headerSize || value[0] != 0 {
		return 0, false
	}
	return binary.BigEndian.Uint32(value[1:]), true
}

// Knows implements connector.Binary.
func (s *source) Knows(records []connector.Record) bool {
	if s.bare != nil {
		return true
	}
	last := int64(-1)
	for i := range records {
		if id, ok := idOf(records[i].Value); ok && int64(id) != last {
			if last = int64(id); !s.hasAnswer(id) {
				return false
			}
		}
	}
	return true
}

func (s *source) hasAnswer(id uint32) bool {
	if _, ok := s.reads.Load(id); ok {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.unknown[id]) < askAgainAfter
}

// Learn implements connector.Binary.
func (s *source) Learn(ctx context.Context, records []connector.Record) error {
	s.asking.Lock()
	defer s.asking.Unlock()
	defer s.client.http.CloseIdleConnections()
	for _, r := range records {
		if id, ok := idOf(r.Value); ok && !s.hasAnswer(id) {
			if err := s.client.persist(ctx, true, s.Retry, func(ctx context.Context) error { return s.learn(ctx, id) }); err != nil {
				return fmt.Errorf("cannot get schema %d: %w", id, err)
			}
		}
	}
	return nil
}

func (s *source) learn(ctx context.Context, id uint32) error {
	schemas, kind, err := s.client.fetch(ctx, id)
	if errors.Is(err, errUnknownID) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.unknown) >= maxUnknown {
			clear(s.unknown)
		}
		s.unknown[id] = time.Now()
		return nil
	} else if err != nil {
		return err
	}
	var read model.Read
	if kind != s.Language.Type {
		err = fmt.Errorf("it is %s, but the source's format is %s", kind, s.Name())
	} else {
		read, err = s.Language.Framed(schemas, s.Record.Type)
	}
	if err != nil {
		reason := fmt.Errorf("schema %d: %w", id, err)
		read = func(c *model.Cursor, _ unsafe.Pointer) bool { return c.Fail(reason) }
	}
	s.reads.Store(id, read)
	return nil
}

// A Decoder reads one source's records on one goroutine.
type Decoder[T any] struct {
	source *source
	cursor *model.Cursor
	keep   bool
	lastID uint32
	last   model.Read
}

// NewDecoder returns a decoder of a source's opened format, or nil if the source gives JSON in this run.
// What it decodes borrows from the record. Unless keep is set, it also lasts only until the next one.
func NewDecoder[T any](opened connector.Format, keep bool) *Decoder[T] {
	s, ok := opened.(*source)
	if !ok {
		return nil
	}
	return &Decoder[T]{source: s, cursor: s.Record.NewCursor(), keep: keep, last: s.bare}
}

// Decode reads a record whose schema the source has learnt, and returns the watched fields that it has.
func (d *Decoder[T]) Decode(value []byte, into *T) (seen uint64, err error) {
	switch {
	case len(value) > connector.MaxRecordBytes:
		return 0, connector.ErrTooLarge
	case value == nil: // a tombstone; a Protobuf message of all zeros is empty, but not nil
		return 0, model.ErrTruncated
	case d.source.bare == nil:
		id, ok := idOf(value)
		if !ok {
			return 0, errNoHeader
		}
		if id != d.lastID || d.last == nil {
			read, ok := d.source.reads.Load(id)
			if !ok {
				return 0, fmt.Errorf("the registry has no schema with id %d", id)
			}
			d.lastID, d.last = id, read.(model.Read)
		}
		value = value[headerSize:]
	}
	if !d.keep {
		d.cursor.Recycle()
	}
	var zero T
	*into = zero
	return d.cursor.Run(d.last, value, unsafe.Pointer(into))
}
