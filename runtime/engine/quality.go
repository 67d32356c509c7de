package engine

import (
	"cmp"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"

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
	mu sync.Mutex
	tally
	lastInvalid string // where and why
	logged      int
	samples     samples

	validBefore, invalidBefore, blankBefore int64 // this run

	validSoFar atomic.Int64 // of this run, at least; it is raised under mu
}

// A tally is stored, so that a restart does not forget what would stop the job.
type tally struct {
	Valid, Invalid, Blank int64
	RecentInvalid         []int64            // their numbers among the records that are not blank
	Streaks               map[string]*streak // by watched field
}

// A streak is a run of valid records that lack a watched field.
type streak struct{ Length, End int64 }

// lackLimit is the length of a streak that stops the job.
const lackLimit = 10_000

func (q *quality) resume(saved tally, watched []string) {
	q.tally, q.Streaks = saved, map[string]*streak{}
	q.validBefore, q.invalidBefore, q.blankBefore = saved.Valid, saved.Invalid, saved.Blank
	for _, field := range watched {
		q.Streaks[field] = cmp.Or(saved.Streaks[field], &streak{})
	}
}

func (q *quality) judge(b *Batch) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	next := 0
	for _, n := range b.notes {
		q.Valid += int64(n.index - next)
		next = n.index + 1
		var err error
		switch {
		case n.blank:
			q.Blank++
		case n.invalid != nil:
			err = q.addInvalid(b, n)
		default:
			err = q.addLacking(b, n)
		}
		if err != nil {
			return fmt.Errorf("source %s: %w", b.feed.source.Name, err)
		}
	}
	q.Valid += int64(len(b.raw.Records) - next)
	return nil
}

func (q *quality) addInvalid(b *Batch, n note) error {
	s := b.feed.source
	q.Invalid++
	record := &b.raw.Records[n.index]
	where := b.partition.locate(record.Offset)
	q.lastInvalid = where + ": " + n.invalid.Error()
	if now := b.now.UTC(); q.samples.wants(now) {
		q.samples.add(now, where, n.invalid.Error(), record.Value)
	}
	if q.logged++; q.logged <= 5 { // later ones are summed up now and then
		s.log.Warn("invalid record", "source", s.Name, "cause", q.lastInvalid)
	}
	number := q.Valid + q.Invalid
	q.RecentInvalid = append(q.RecentInvalid, number)
	for q.RecentInvalid[0] <= number-config.ShareOf {
		q.RecentInvalid = q.RecentInvalid[1:]
	}
	if len(q.RecentInvalid) <= int(s.settings.MaxInvalid) {
		return nil
	}
	return fmt.Errorf("%d of the last %d records are invalid, more than max_invalid allows. The latest is %s\n"+
		"Fix the struct or the producer, or go on without such records with --set sources.%s.max_invalid=100%%",
		len(q.RecentInvalid), min(number, config.ShareOf), q.lastInvalid, s.Name)
}

func (q *quality) addLacking(b *Batch, n note) error {
	q.Valid++
	for lacks := n.lacks; lacks != 0; lacks &= lacks - 1 {
		field := b.feed.source.Watched[bits.TrailingZeros64(lacks)]
		s := q.Streaks[field]
		if s.End != q.Valid-1 {
			s.Length = 0
		}
		s.Length, s.End = s.Length+1, q.Valid
		if s.Length >= lackLimit {
			return fmt.Errorf("%d records in a row, up to %s, lack the field %q, which the job sums or keys by.\n"+
				"If it was renamed, change its json tag; if it is optional, make it a pointer or tag it omitempty",
				s.Length, b.partition.locate(b.raw.Records[n.index].Offset), field)
		}
	}
	return nil
}

// conclude judges a source that has ended.
func (q *quality) conclude(s *source) error {
	if q.Valid == 0 && q.Invalid > 0 && !s.elsewhere.HasValid {
		return fmt.Errorf("source %s: none of its %d records is valid. The last is %s", s.Name, q.Invalid, q.lastInvalid)
	}
	for _, field := range s.Watched {
		if q.Valid > 0 && q.Streaks[field].Length == q.Valid {
			s.log.Warn("no record has a field that the job sums or keys by; check its json tag", "source", s.Name, "field", field)
		}
	}
	return nil
}
