package file

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// A fetched reads a file that the crew unpacks or downloads.
type fetched struct {
	*reader
	ahead *ahead

	retrying connector.Retrying
	size     int64 // as it is stored
	reached  atomic.Int64
}

// fetch puts the crew beneath a reader. Only a plain file's stored bytes are opened at an offset.
func (s *source) fetch(r *reader, size int64, woken func(), open func(f *fetched, offset int64) (io.ReadCloser, error)) *fetched {
	c, weight := compressionOf(r.name), int64(1)
	if c != nil {
		weight = c.weight
	}
	f := &fetched{reader: r, size: size}
	f.ahead = &ahead{crew: s.crew, seeks: c == nil, glance: 4 * int64(r.size), wake: woken, arrived: wake.New(), seat: newSeat(weight, len(s.paths))}
	f.ahead.open = func(offset int64) (io.ReadCloser, error) {
		start := offset
		if c != nil {
			start = 0
		}
		input, err := open(f, start)
		if err != nil {
			return nil, err
		}
		bytes := &stored{ReadCloser: input, ctx: s.crew.ctx, offset: start, reached: &f.reached}
		if c == nil {
			return bytes, nil
		}
		text, err := c.unpack(bytes)
		if err != nil {
			return nil, err
		}
		if _, err = io.CopyN(io.Discard, text, offset); errors.Is(err, io.EOF) {
			err = errChanged
		}
		if err != nil {
			return nil, errors.Join(err, text.Close())
		}
		return text, nil
	}
	r.input = f.ahead
	return f
}

// Gauge implements connector.Gauged.
func (f *fetched) Gauge() connector.Gauge {
	return connector.Gauge{Bytes: f.gauge.read.Load(), Lag: -1, Done: min(f.reached.Load(), f.size), Size: f.size, Trouble: f.retrying.Trouble()}
}

// stored reads a file's bytes as they are stored, and keeps a failure to do so apart from damage to them.
type stored struct {
	io.ReadCloser
	ctx     context.Context
	offset  int64
	reached *atomic.Int64
	failure error
}

func (s *stored) Read(into []byte) (n int, err error) {
	if err = s.ctx.Err(); err == nil {
		n, err = s.ReadCloser.Read(into)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.failure = err
	}
	s.offset += int64(n)
	s.reached.Store(max(s.reached.Load(), s.offset))
	return n, err
}
