package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

// glance is how long a restart waits for a leader, before it goes on with the other partitions.
const glance = 2 * time.Second

// place sets where a new reader begins.
func (r *reader) place(ctx context.Context, at *connector.Position) error {
	switch {
	case at != nil:
		return r.resume(ctx, at)
	case r.source.env.Backfill:
		return r.beginExcerpt(ctx)
	case r.source.env.Resumed:
		return r.begin(ctx, config.Start{})
	}
	return r.begin(ctx, r.source.start)
}

func (r *reader) moveTo(offset int64, epoch int32, skipped int64) {
	r.offset, r.epoch, r.skipped = offset, epoch, skipped
	r.cursor.Offset, r.cursor.LeaderEpoch = offset, epoch
	r.gauge.first = offset
	r.gauge.polled.Store(offset)
}

func (r *reader) begin(ctx context.Context, start config.Start) error {
	if !r.source.atlas.has(r.part) { // added while the job runs, so all of it is due
		r.moveTo(0, noEpoch, 0)
		return nil
	}
	return r.source.atlas.insist(ctx, func(ctx context.Context) error {
		offset, skipped, err := r.locate(ctx, start)
		if offset == 0 {
			skipped = 0
		}
		r.moveTo(offset, noEpoch, skipped)
		return err
	})
}

// locate returns the offset that start stands for, and a time by which any records below it were produced.
func (r *reader) locate(ctx context.Context, start config.Start) (offset, skipped int64, err error) {
	a, millis := r.source.atlas, start.Time.UnixMilli()
	if start.Latest {
		offset, err = a.ask(ctx, r.part, endOffset)
		return offset, time.Now().UnixMilli() + 1, err
	}
	oldest, err := a.ask(ctx, r.part, oldestOffset)
	if err != nil || millis <= 0 {
		return oldest, untilFirstRecord, err
	}
	end, err := a.ask(ctx, r.part, endOffset) // first, so that a record that comes between the two is not passed over
	if err != nil {
		return 0, 0, err
	}
	if offset, err = a.ask(ctx, r.part, question{millis: millis}); offset < 0 {
		offset = end
	}
	if offset <= oldest { // retention may have cut past the time
		return oldest, untilFirstRecord, err
	}
	return offset, millis, err
}

func (r *reader) resume(ctx context.Context, at *connector.Position) error {
	s := r.source
	d, err := decodeDetail(at)
	if err != nil {
		return fmt.Errorf("cannot resume %s: %w", r.name, err)
	}
	r.moveTo(at.Offset, d.Epoch, d.Skipped)
	var lost *LostError
	check := func(ctx context.Context) error {
		err := r.checkPosition(ctx, d.TopicID)
		if errors.As(err, &lost) {
			return nil
		}
		return err
	}
	if s.env.Reset {
		err = s.atlas.insist(ctx, check)
	} else {
		brief, cancel := context.WithTimeout(ctx, glance)
		defer cancel()
		if err = check(brief); client.Retriable(err) {
			err = ctx.Err() // the reader checks again when it reaches the leader
		}
	}
	switch {
	case lost == nil:
		return err
	case !s.env.Reset:
		return lost
	}
	if err := r.begin(ctx, config.Start{}); err != nil {
		return err
	}
	r.skipped = untilFirstRecord
	s.env.Log.Warn("reset to the oldest retained record", "partition", r.name, "offset", r.offset, "cause", lost.Cause)
	return nil
}

// checkPosition returns a *LostError if the partition no longer has the reader's position.
func (r *reader) checkPosition(ctx context.Context, topicID client.TopicID) error {
	a := r.source.atlas
	if recreated(topicID, r.topicID) {
		return r.errRecreated()
	}
	if !a.has(r.part) {
		return nil
	}
	oldest, err := a.ask(ctx, r.part, oldestOffset)
	if err != nil {
		return err
	}
	if r.offset < oldest {
		return r.errDeleted(oldest)
	}
	limit := endOffset
	if r.epoch != noEpoch {
		limit = question{ofEpoch: true, epoch: r.epoch}
	}
	end, err := a.ask(ctx, r.part, limit)
	if err == nil && end < r.offset {
		return r.errTruncated()
	}
	return err
}
