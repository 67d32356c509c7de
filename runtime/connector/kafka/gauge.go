package kafka

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

const (
	// soundEvery is how often leaders are asked where the partitions end that are not being fetched.
	soundEvery = time.Second
	// describeTopicsEvery is how soon a change to a topic's settings shows.
	describeTopicsEvery = time.Minute
	// overdueAfter is when a fetch with no answer counts as trouble, well before its connection is given up.
	overdueAfter = 5 * time.Second
)

// A gauge is what a reader knows only so that it can be shown.
type gauge struct {
	first  int64        // the offset at which it began
	polled atomic.Int64 // the offset of the next record

	// Guarded by the source's lock.
	bytes         int64
	end           int64 // as last heard
	uncommittedTo int64 // the high watermark of the last fetch, which counts open transactions
	heardAt       time.Time
	takenAt       time.Time // by a lane
	lastError     error
}

// Gauge implements connector.Gauged.
func (r *reader) Gauge() connector.Gauge {
	r.source.mu.Lock()
	defer r.source.mu.Unlock()
	polled := r.gauge.polled.Load()
	g := connector.Gauge{Bytes: r.gauge.bytes, Lag: -1}
	switch {
	case r.end != math.MaxInt64:
		g.Size, g.Lag = max(r.end-r.gauge.first, 0), max(r.end-polled, 0)
		g.Done = g.Size - g.Lag
	case !r.gauge.heardAt.IsZero():
		g.Lag = max(r.gauge.end-polled, 0)
	}
	g.Uncommitted = r.atEnd && r.held == 0 && r.offset < r.gauge.uncommittedTo
	// A change of leader fails once, and is no trouble.
	if err := r.gauge.lastError; r.failures > 1 || r.failures == 1 && !client.Refused(err) {
		g.Trouble = err.Error()
	} else if r.taken && time.Since(r.gauge.takenAt) > overdueAfter {
		g.Trouble = fmt.Sprintf("broker %s has not answered for over %s", r.part.Leader, overdueAfter)
	}
	return g
}

// sound keeps the lag current of the readers that have no room to fetch, until the source closes.
func (s *source) sound() {
	for backoff.Sleep(s.ctx, soundEvery) {
		var asking sync.WaitGroup
		for leader, stale := range s.unheard() {
			asking.Go(func() {
				ends := s.client.Offsets(s.ctx, leader, stale.parts, client.Latest)
				s.mu.Lock()
				defer s.mu.Unlock()
				for i, r := range stale.readers {
					if ends[i].Err == nil {
						r.gauge.end = max(r.gauge.end, ends[i].Offset)
					}
				}
			})
		}
		asking.Wait()
	}
}

type led struct {
	readers []*reader
	parts   []client.Partition
}

// unheard returns the readers that no fetch has lately brought news of, by leader.
func (s *source) unheard() map[string]led {
	s.mu.Lock()
	defer s.mu.Unlock()
	stale := map[string]led{}
	for _, r := range s.readers {
		if r.broker != nil && !r.taken && !r.stopped() && time.Since(r.gauge.heardAt) > soundEvery {
			its := stale[r.broker.addr]
			stale[r.broker.addr] = led{append(its.readers, r), append(its.parts, r.part)}
		}
	}
	return stale
}

// describe keeps what is known of the topics' settings current, until the source closes. Reading needs none of it.
func (s *source) describe() {
	for again := true; again; again = backoff.Sleep(s.ctx, describeTopicsEvery) {
		ctx, cancel := context.WithTimeout(s.ctx, patience)
		if retentions, err := s.client.Retentions(ctx, s.names); err == nil {
			s.mu.Lock()
			s.retentions = retentions
			s.mu.Unlock()
		}
		cancel()
	}
}

// Topics implements connector.Described.
func (s *source) Topics() (topics []connector.Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range s.names {
		topics = append(topics, connector.Topic{Name: name, Replicas: s.topics[name].Replicas, Retention: s.retentions[name]})
	}
	return topics
}

// Trouble implements connector.Troubled.
func (s *sink) Trouble() string { return s.retries.Trouble() }
