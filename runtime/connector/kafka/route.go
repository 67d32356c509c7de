package kafka

import (
	"errors"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

const (
	// confirmationLife is how long a leader's word that a partition has nothing more stays good.
	confirmationLife = longWait + time.Second
	// warnEvery limits the log lines about retries.
	warnEvery = 10 * time.Second
)

// route hands each reader that has no broker to its partition's leader, until the source closes.
func (s *source) route() {
	for s.reroute.Wait(s.ctx) {
		for {
			due, next := s.unrouted()
			if len(due) == 0 {
				if !next.IsZero() {
					time.AfterFunc(time.Until(next), s.reroute.Raise)
				}
				break
			}
			topics, err := s.client.Topics(s.ctx, s.names)
			if s.ctx.Err() != nil {
				return
			}
			s.update(due, func(_ int, r *reader) {
				if err != nil {
					r.fail(err)
				} else if err := r.assign(topics[r.part.Topic]); err != nil {
					r.fail(err)
				}
			})
		}
	}
}

// unrouted returns the readers to route now, and when the next of the others is due.
// Those that are nearly due come along, so that one request serves many.
func (s *source) unrouted() (due []*reader, next time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.readers {
		switch {
		case r.broker != nil || r.stopped():
		case time.Until(r.retryAt) <= backoff.Pause(r.failures)/2:
			due = append(due, r)
		case next.IsZero() || r.retryAt.Before(next):
			next = r.retryAt
		}
	}
	return due, next
}

var errStaleMetadata = errors.New("the cluster names an older leader than the one that wrote the last record read; if this lasts, its log was restored from a backup")

// check tells whether topic is still the one being read.
func (r *reader) check(topic client.Topic) error {
	if topic.Err == nil && recreated(r.topicID, topic.ID) {
		return r.errRecreated()
	}
	return topic.Err
}

func (r *reader) assign(topic client.Topic) error {
	if err := r.check(topic); err != nil {
		return err
	}
	if int(r.part.Number) >= len(topic.Partitions) {
		return client.ErrUnknownTopic
	}
	part := topic.Partitions[r.part.Number]
	if part.Leader == "" {
		return client.ErrNoLeader
	}
	if part.LeaderEpoch != noEpoch && part.LeaderEpoch < r.epoch {
		return errStaleMetadata
	}
	r.part, r.verified, r.atEnd = part, false, false
	r.broker = r.source.brokerAt(part.Leader)
	r.offer()
	return nil
}

// fail stops the reader if err is final, and else gives it back to the router.
func (r *reader) fail(err error) {
	s := r.source
	r.broker, r.confirmedAt = nil, time.Time{}
	if _, lost := errors.AsType[*LostError](err); lost {
		r.err = err
		return
	}
	if !client.Retriable(err) {
		r.err = errCannotRead(r.name, err)
		return
	}
	r.failures, r.gauge.lastError = r.failures+1, err
	r.retryAt = time.Now().Add(backoff.Pause(r.failures))
	s.reroute.Raise()
	// A change of leader fails once, and is not worth a line.
	if (r.failures > 1 || !client.Refused(err)) && time.Since(s.warnedAt) > warnEvery {
		s.warnedAt = time.Now()
		s.running.Go(func() { // a blocked log must not hold the lock that Poll needs
			s.env.Log.Warn("cannot read from Kafka; retrying", "partition", r.name, "error", err)
		})
	}
}

// expire withdraws the confirmations that are not renewed, as when a connection hangs.
func (s *source) expire() {
	for backoff.Sleep(s.ctx, confirmationLife/6) {
		s.mu.Lock()
		readers := slices.Clip(s.readers)
		s.mu.Unlock()
		oldest := time.Now().Add(-confirmationLife)
		s.update(readers, func(_ int, r *reader) {
			if r.confirmedAt.Before(oldest) {
				r.confirmedAt = time.Time{}
			}
		})
	}
}
