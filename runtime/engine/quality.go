package engine

import (
	"fmt"
	"log/slog"
	"math/bits"
	"sync"

	"github.com/streamgen/streamgen/runtime/config"
)

// A note is about one record of a batch.
type note struct {
	index   int
	blank   bool
	invalid error
	lacks   uint64 // watched fields
}

// quality counts a source's records, and stops the job when so many are bad that its results would mislead.
type quality struct {
	mu                    sync.Mutex
	valid, invalid, blank int64
	recentInvalid         []int64 // their numbers among the records that are not blank
	lastInvalid           string  // where and why
	streaks               [64]streak
}

// A streak is a run of valid records that lack a watched field.
type streak struct{ length, end int64 }

// lackLimit is the length of a streak that stops the job.
const lackLimit = 10_000

func (q *quality) judge(b *Batch) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	next := 0
	for _, n := range b.notes {
		q.valid += int64(n.index - next)
		next = n.index + 1
		var err error
		switch {
		case n.blank:
			q.blank++
		case n.invalid != nil:
			err = q.addInvalid(b, n)
		default:
			err = q.addLacking(b, n)
		}
		if err != nil {
			return fmt.Errorf("source %s: %w", b.feed.source.Name, err)
		}
	}
	q.valid += int64(len(b.raw.Records) - next)
	return nil
}

func (q *quality) addInvalid(b *Batch, n note) error {
	s := b.feed.source
	q.invalid++
	q.lastInvalid = b.partition.locate(b.raw.Records[n.index].Offset) + ": " + n.invalid.Error()
	if q.invalid <= 5 { // later ones are summed up now and then
		b.feed.worker.run.Log.Warn("invalid record", "source", s.Name, "cause", q.lastInvalid)
	}
	number := q.valid + q.invalid
	q.recentInvalid = append(q.recentInvalid, number)
	for q.recentInvalid[0] <= number-config.ShareOf {
		q.recentInvalid = q.recentInvalid[1:]
	}
	if len(q.recentInvalid) <= int(s.settings.MaxInvalid) {
		return nil
	}
	return fmt.Errorf("%d of the last %d records are invalid, more than max_invalid allows. The latest is %s\n"+
		"Fix the struct or the producer, or go on without such records with --set sources.%s.max_invalid=100%%",
		len(q.recentInvalid), min(number, config.ShareOf), q.lastInvalid, s.Name)
}

func (q *quality) addLacking(b *Batch, n note) error {
	q.valid++
	for lacks := n.lacks; lacks != 0; lacks &= lacks - 1 {
		field := bits.TrailingZeros64(lacks)
		s := &q.streaks[field]
		if s.end != q.valid-1 {
			s.length = 0
		}
		s.length, s.end = s.length+1, q.valid
		if s.length >= lackLimit {
			return fmt.Errorf("%d records in a row, up to %s, lack the field %q, which the job sums or keys by.\n"+
				"If it was renamed, change its json tag; if it is optional, make it a pointer or tag it omitempty",
				s.length, b.partition.locate(b.raw.Records[n.index].Offset), b.feed.source.Watched[field])
		}
	}
	return nil
}

// conclude judges a source that has ended.
func (q *quality) conclude(s *source, log *slog.Logger) error {
	if q.valid == 0 && q.invalid > 0 {
		return fmt.Errorf("source %s: none of its %d records is valid. The last is %s", s.Name, q.invalid, q.lastInvalid)
	}
	for i, field := range s.Watched {
		if q.valid > 0 && q.streaks[i].length == q.valid {
			log.Warn("no record has a field that the job sums or keys by; check its json tag", "source", s.Name, "field", field)
		}
	}
	return nil
}
