package kafka

import "github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"

// verify prepares the readers that are new to this leader. It places those that have no offset yet,
// and for the others makes sure that the leader's log still holds what they have read.
func (l *lane) verify() {
	s := l.source
	var fresh, resumed []client.Partition
	var epochs []int32
	for _, r := range l.readers {
		switch {
		case r.verified:
		case r.offset == unplaced:
			fresh = append(fresh, r.part)
		case r.epoch != noEpoch:
			resumed, epochs = append(resumed, r.part), append(epochs, r.epoch)
		}
	}
	var starts, ends []client.Offset
	if len(fresh) > 0 {
		starts = s.client.Offsets(s.ctx, l.broker.addr, fresh, client.Earliest)
	}
	if len(resumed) > 0 {
		ends = s.client.EpochEnds(s.ctx, l.broker.addr, resumed, epochs)
	}
	if s.ctx.Err() != nil {
		return
	}
	l.settle(func(_ int, r *reader) {
		var answer client.Offset
		switch {
		case r.verified:
		case r.offset == unplaced:
			if answer, starts = starts[0], starts[1:]; answer.Err == nil {
				r.start, r.offset = answer.Offset, answer.Offset
			}
		case r.epoch != noEpoch:
			if answer, ends = ends[0], ends[1:]; answer.Err == nil && answer.Offset < r.offset {
				answer.Err = r.errTruncated()
			}
		}
		if r.verified = answer.Err == nil; !r.verified {
			r.fail(answer.Err)
		}
	})
}
