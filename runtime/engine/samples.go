package engine

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

const (
	keptSamples = 10
	sampleBytes = 1 << 10
	samplePause = 500 * time.Millisecond
)

// samples are recent records or rows, the newest first.
type samples []status.Sample

// wants reports whether it is time for another. Once there are enough, a flood costs only a few a second.
func (s samples) wants(now time.Time) bool {
	return len(s) < keptSamples || now.Sub(s[0].At).Abs() >= samplePause
}

func (s *samples) add(now time.Time, where, reason string, text []byte) {
	sample := status.Sample{At: now, Where: where, Reason: excerpt([]byte(reason)), Text: excerpt(text)}
	*s = slices.Insert((*s)[:min(len(*s), keptSamples-1)], 0, sample)
}

func excerpt(text []byte) string {
	valid := strings.ToValidUTF8(string(text[:min(len(text), sampleBytes)]), "\uFFFD")
	return strings.ToValidUTF8(valid[:min(len(valid), sampleBytes)], "") // the replacements may have made it longer
}

func (s samples) merged(other samples) samples {
	all := slices.Concat(s, other)
	slices.SortStableFunc(all, func(a, b status.Sample) int { return b.At.Compare(a.At) })
	return all[:min(len(all), keptSamples)]
}

// CountLate counts the current row, which came too late: a watermark below closed would have let it in.
// If its record is not at hand, the sample shows the row, which goes to STREAM.late and so to Tap next.
func (p *Port) CountLate(closed eventtime.Time) {
	w, stamp := p.worker, p.Row.Stamp
	by := max(stamp.W.Since(closed), 0)
	p.late++
	p.lateness.add(by)
	now := w.timesheet.since
	if !p.lateSamples.wants(now) {
		return
	}
	var where string
	if from := w.run.partitionOf(stamp); from != nil {
		where = from.locate(stamp.Seq)
	}
	p.lateSamples.add(now, where, fmt.Sprintf("its time is %s, and it came when the watermark was %s, %s too late", p.Row.Time, stamp.W, by), nil)
	if b := &w.batch; b.Record != nil && b.raw.Events == nil {
		p.lateSamples[0].Text = excerpt(b.Value)
	} else {
		w.tapper.sample, w.tapper.wanted = &p.lateSamples[0], true
	}
}

// lateness counts late events by the milliseconds that the bound fell short of them, in four buckets for each doubling.
type lateness [4 * 44]int64

func (l *lateness) add(by time.Duration) {
	millis := uint64(by / time.Millisecond)
	shift := max(bits.Len64(millis)-3, 0)
	l[4*shift+int(millis>>shift)]++
}

func (l *lateness) merge(other *lateness) {
	for i, n := range other {
		l[i] += n
	}
}

// shortfall returns the upper end of the bucket that takes in 99.9% of the total.
func (l *lateness) shortfall(total int64) status.Seconds {
	left := total - total/1000
	for i, n := range l {
		if left -= n; n > 0 && left <= 0 {
			shift := max(i/4-1, 0)
			return status.Seconds(math.Ldexp(float64(i-4*shift+1), shift) / 1000)
		}
	}
	return 0
}

// skews are the differences between event time and the record's timestamp, for the first event of recent batches.
type skews struct {
	recent [32]skew
	next   int
}

type skew struct {
	by status.Seconds
	at eventtime.Time
}

// skewMemory is for how long a difference counts.
const skewMemory = 5 * time.Minute

// sampleFirst sends the batch's first event down the path for unusual ones, so that the others pay nothing.
func (b *Batch) sampleFirst() {
	b.sampling = len(b.raw.Records) > 0 && b.raw.Records[0].Timestamp != connector.NoTimestamp
	if b.sampling {
		b.usualEarliest, b.earliest = b.earliest, eventtime.Max
	}
}

func (b *Batch) acceptSampled(t eventtime.Time, seen uint64) bool {
	b.sampling, b.earliest = false, b.usualEarliest
	if s := &b.feed.skews; b.Timestamp != connector.NoTimestamp {
		s.recent[s.next] = skew{status.Of(t.Since(eventtime.FromInt(b.Timestamp, time.Millisecond))), b.now}
		s.next = (s.next + 1) % len(s.recent)
	}
	return b.Accept(t, seen)
}

func (r *Run) medianSkew(s *source, now eventtime.Time) *status.Seconds {
	var all []skew
	for _, w := range r.workers {
		for _, one := range w.feeds[s.index].skews.recent {
			if one != (skew{}) && now.Since(one.at) < skewMemory {
				all = append(all, one)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortFunc(all, func(a, b skew) int { return cmp.Compare(a.by, b.by) })
	return &all[len(all)/2].by
}
