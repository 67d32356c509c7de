package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A partition is the reading state of one connector.Partition. It belongs to one worker.
type partition struct {
	connector.Partition
	feed   *feed
	origin uint32
	seat   int // in its feed's tournament
	reader connector.Reader
	ready  atomic.Bool // Poll may have something new to say
	status connector.Status
	w      eventtime.Time // the watermark that its next event meets
	next   int64          // no record below this offset will come
	latest eventtime.Time // of the events that the watermark did not follow
	gap    eventtime.Time // records produced before this were passed over, and no event has followed yet
	skips  []int64        // offsets to reject
	limit  int            // of its next batch
	sealed bool           // an earlier run has read it to its end
	loaded bool           // it is part of a table and has been read to its end, so nothing waits for it any more

	earliest eventtime.Time // of its events, in a backfill

	hasRead    bool // since the last tick
	quietSince time.Time
	idle       bool

	heardAt    time.Time // when it last had a record, or was opened
	lastRecord time.Time // the timestamp of that
	caughtUpAt time.Time // when it was last seen to have nothing to read
}

// mark is the lowest stamp that the partition's next event can have.
func (p *partition) mark() eventtime.Stamp {
	if p.status == connector.Finished || p.loaded {
		return eventtime.End()
	}
	return eventtime.Stamp{W: p.w, Origin: p.origin, Seq: p.next}
}

func (p *partition) locate(offset int64) string {
	if p.Lines {
		return fmt.Sprintf("%s line %d", p.Topic, offset+1)
	}
	return fmt.Sprintf("%s partition %d offset %d", p.Topic, p.Number, offset)
}

// blame adds to an error which record caused it, and how to get past that.
func (p *partition) blame(offset int64, err error) error {
	return fmt.Errorf("source %s: %s: %w\nFix the job, or make that record invalid with --skip %[1]s:%[4]d:%[5]d",
		p.feed.source.Name, p.locate(offset), err, p.Number, offset)
}

// partitionOf returns the partition that a row was read from, or nil if a timer made it.
func (r *Run) partitionOf(stamp eventtime.Stamp) *partition {
	origin := r.lineage.presentOrigin(stamp.Origin)
	if p, ok := r.foreign.Load(origin); ok {
		return p.(*partition)
	}
	return r.partitions[origin]
}

func (r *Run) newPartition(f *feed, def connector.Partition) *partition {
	s := f.source
	p := &partition{Partition: def, feed: f, origin: eventtime.PartitionOrigin(r.lineage.Sources[s.Name].Rank, def.Rank)}
	for _, skip := range r.Skip {
		if skip.Source == s.Name && (skip.Partition == strconv.Itoa(def.Number) || skip.Partition == def.Topic+"-"+strconv.Itoa(def.Number)) {
			p.skips = append(p.skips, skip.Offset)
		}
	}
	return p
}

var errEnded = errors.New("the state has reached the end of its input and fired every window, so it takes no more.\n" +
	"Run the whole input again with an empty state folder")

// addPartition starts reading a partition on the next worker in turn.
func (r *Run) addPartition(ctx context.Context, s *source, def connector.Partition, at *connector.Position, saved savedPartition) (err error) {
	if saved.W == eventtime.Max {
		return fmt.Errorf("%s is new, but %w", def.Name, errEnded)
	}
	w := r.workers[len(r.partitions)%len(r.workers)]
	f := w.feeds[s.index]
	p := r.newPartition(f, def)
	p.w, p.gap, p.next, p.sealed = saved.W, saved.Gap, saved.Offset, saved.Finished
	p.limit, p.latest, p.earliest, p.quietSince = leastRecords, eventtime.Min, eventtime.Max, r.Clock.Now()
	p.heardAt = p.quietSince
	p.ready.Store(true)
	p.reader, err = s.input.Read(ctx, def, at, func() {
		f.standings.wake(p)
		w.wakeup.Raise()
	})
	if err != nil {
		return err
	}
	r.partitions[p.origin], s.names[p.Name], s.partitions = p, true, append(s.partitions, p)
	f.standings.add(p)
	f.lane.measure(false)
	f.moved = true
	return nil
}

func fresh(w eventtime.Time) savedPartition { return savedPartition{W: w, Gap: eventtime.Min} }

// openPartitions resumes the partitions that the checkpoint has, and then starts on the others.
func (r *Run) openPartitions(ctx context.Context, s *source, found []connector.Partition, saved map[string]savedPartition) error {
	for _, def := range found {
		if at, ok := saved[def.Name]; ok {
			if err := r.addPartition(ctx, s, def, &at.Position, at); err != nil {
				return err
			}
		}
	}
	for name, at := range saved {
		if at.Finished || s.names[name] {
			continue
		}
		if !r.isReset(s.Name) {
			return fmt.Errorf("the checkpoint is part of the way through %s, which the source no longer has.\n"+
				"Bring it back, or go on without it with --reset %s", name, s.Name)
		}
		r.Log.Warn("going on without a partition that is gone", "source", s.Name, "partition", name)
	}
	// The others begin at the watermark that has been used.
	used := eventtime.Min
	if len(saved) > 0 {
		used = eventtime.Max
	}
	for _, at := range saved {
		if !at.Finished {
			used = min(used, at.W)
		}
	}
	for _, def := range found {
		if _, ok := saved[def.Name]; !ok {
			if err := r.addPartition(ctx, s, def, nil, fresh(used)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Discover starts reading the partitions that have been added. It pauses the workers itself.
func (r *Run) Discover(ctx context.Context) error {
	for _, s := range r.sources {
		found, err := r.ownPartitions(ctx, s, nil)
		if err == nil && len(found) > len(s.partitions) {
			err = r.addFound(ctx, s, found)
		}
		if err != nil {
			return fmt.Errorf("source %s: %w", s.Name, err)
		}
	}
	return nil
}

func (r *Run) addFound(ctx context.Context, s *source, found []connector.Partition) error {
	r.world.Lock()
	defer r.world.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	used := eventtime.Max
	for _, p := range s.partitions {
		used = min(used, p.w)
	}
	for _, def := range found {
		if !s.names[def.Name] {
			r.Log.Info("reading a new partition", "source", s.Name, "partition", def.Name)
			if err := r.addPartition(ctx, s, def, nil, fresh(used)); err != nil {
				return err
			}
		}
	}
	r.changed.Store(true)
	defer r.wakeAll()
	return r.settle() // a worker's marks may have been above the new partition's
}
