package kafka

import (
	"errors"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/records"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

const (
	longWait  = 500 * time.Millisecond
	shortWait = 5 * time.Millisecond
	// A request costs as much as a thousand records, so after a small answer a lane lets work gather.
	linger      = 2 * time.Millisecond
	smallAnswer = 256 << 10
	// A process has many shards, each with requests of its own, and their results wait for a checkpoint anyway.
	// So at the end of their partitions they linger for longer.
	shardLinger = 100 * time.Millisecond
)

// A broker fetches for the partitions that it leads. A request cannot be changed once sent, so it has three lanes.
type broker struct {
	addr    string
	backlog lane // for partitions that are behind; never waits
	tail    lane // waits long, for partitions at their end
	joining lane // waits briefly, for those that reach their end while the tail's request is out
}

// A lane makes one fetch after another.
type lane struct {
	source  *source
	broker  *broker
	work    wake.Signal
	readers []*reader // in the request that is out; guarded by the source's lock
	fetch   client.Fetch
	spans   []records.Span
	invalid []error // why a part's batches cannot be read
}

func (s *source) brokerAt(addr string) *broker {
	b := s.brokers[addr]
	if b == nil {
		b = &broker{addr: addr}
		s.brokers[addr] = b
		for l, wait := range map[*lane]time.Duration{&b.backlog: 0, &b.tail: longWait, &b.joining: shortWait} {
			*l = lane{source: s, broker: b, work: wake.New(), fetch: client.Fetch{Wait: wait, Buffer: s.pool.get}}
			s.running.Go(l.run)
		}
	}
	return b
}

func (b *broker) laneFor(r *reader) *lane {
	switch {
	case !r.atEnd:
		return &b.backlog
	case len(b.tail.readers) == 0:
		return &b.tail
	}
	return &b.joining
}

func (b *broker) offer(r *reader) { b.laneFor(r).work.Raise() }

func (l *lane) run() {
	s := l.source
	for l.work.Wait(s.ctx) {
		if !l.take() {
			continue
		}
		var pause time.Duration
		if slices.ContainsFunc(l.readers, func(r *reader) bool { return !r.verified }) {
			l.verify()
		} else {
			pause = l.fetchOnce()
		}
		if !backoff.Sleep(s.ctx, pause) {
			return
		}
	}
}

// take claims the lane's readers that have room for a fetch, and reports whether there are any.
func (l *lane) take() bool {
	s := l.source
	s.mu.Lock()
	defer s.mu.Unlock()
	share, behindShare := s.shares()
	if l == &l.broker.backlog {
		share = behindShare
	}
	taken := l.readers
	for _, r := range s.readers {
		if r.broker == l.broker && !r.taken && !r.stopped() && r.fetchBytes(share) > 0 {
			// Another lane's reader may have been offered here before the tail's request went out or came back.
			if its := l.broker.laneFor(r); its != l {
				its.work.Raise()
				continue
			}
			r.taken, r.gauge.takenAt = true, time.Now()
			taken = append(taken, r)
		}
	}
	if l == &l.broker.backlog { // a batch above the fetch size is sent only to the first in line
		slices.SortFunc(taken, func(a, b *reader) int { return a.servedAt.Compare(b.servedAt) })
	}
	l.readers, l.fetch.Parts = taken, l.fetch.Parts[:0]
	for _, r := range taken {
		l.fetch.Parts = append(l.fetch.Parts, client.FetchPart{Partition: r.part, Offset: r.offset, MaxBytes: r.fetchBytes(share)})
	}
	return len(taken) > 0
}

// settle applies an outcome to each of the lane's readers, and lets go of them.
func (l *lane) settle(apply func(i int, r *reader)) {
	l.source.update(l.readers, func(i int, r *reader) {
		l.readers = l.readers[:0]
		apply(i, r)
		r.taken = false
		r.offer()
	})
}

// fetchOnce fetches for the readers taken, and returns how long to pause.
func (l *lane) fetchOnce() time.Duration {
	s, parts := l.source, l.fetch.Parts
	err := s.client.Fetch(s.ctx, l.broker.addr, &l.fetch)
	if s.ctx.Err() != nil {
		return 0
	}
	if err != nil {
		l.settle(func(_ int, r *reader) { r.fail(err) })
		return 0
	}
	if !l.fetch.ByID {
		l.checkTopics()
	}
	l.explainOutOfRange()
	bytes := 0
	l.spans, l.invalid = l.spans[:0], l.invalid[:0]
	for i, r := range l.readers {
		span, err := records.Scan(parts[i].Batches, r.end)
		l.spans, l.invalid = append(l.spans, span), append(l.invalid, err)
		bytes += span.Bytes
	}
	if s.ctx.Err() != nil {
		return 0
	}
	now, atEnd := time.Now(), true
	l.settle(func(i int, r *reader) {
		switch part := &parts[i]; {
		case part.Err != nil:
			r.fail(part.Err)
		case l.invalid[i] != nil:
			r.err = r.errUnreadable(r.offset, l.invalid[i])
		case part.Answered:
			r.accept(part, l.spans[i], now)
		}
		atEnd = atEnd && r.atEnd
	})
	clear(parts)
	switch {
	case atEnd && s.env.Shard != nil:
		return max(l.fetch.Throttle, shardLinger)
	case bytes < smallAnswer:
		return max(l.fetch.Throttle, linger)
	}
	return l.fetch.Throttle
}

// checkTopics makes sure that records fetched by the topic's name did not come from a new topic of that name.
func (l *lane) checkTopics() {
	s, parts := l.source, l.fetch.Parts
	if !slices.ContainsFunc(parts, func(p client.FetchPart) bool { return p.Err != nil || len(p.Batches) > 0 }) {
		return
	}
	topics, err := s.client.Topics(s.ctx, s.names)
	for i, r := range l.readers {
		if err != nil {
			parts[i].Err = err
		} else if err := r.check(topics[r.part.Topic]); err != nil {
			parts[i].Err = err
		}
	}
}

// explainOutOfRange finds out on which side of the log an offset has fallen.
func (l *lane) explainOutOfRange() {
	s := l.source
	for i, r := range l.readers {
		part := &l.fetch.Parts[i]
		if !errors.Is(part.Err, client.ErrOutOfRange) {
			continue
		}
		switch oldest := s.client.Offsets(s.ctx, l.broker.addr, []client.Partition{r.part}, client.Earliest)[0]; {
		case oldest.Err != nil:
			part.Err = oldest.Err
		case oldest.Offset > r.offset:
			part.Err = r.errDeleted(oldest.Offset)
		default:
			part.Err = r.errTruncated()
		}
	}
}
