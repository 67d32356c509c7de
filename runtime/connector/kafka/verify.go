package kafka

import "github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"

// verify makes sure, for the readers that are new to this leader, that its log still holds what they have read.
func (l *lane) verify() {
	s := l.source
	doubtful := func(r *reader) bool { return !r.verified && r.epoch != noEpoch }
	var parts []client.Partition
	var epochs []int32
	for _, r := range l.readers {
		if doubtful(r) {
			parts, epochs = append(parts, r.part), append(epochs, r.epoch)
		}
	}
	var ends []client.Offset
	if len(parts) > 0 {
		ends = s.client.EpochEnds(s.ctx, l.broker.addr, parts, epochs)
	}
	if s.ctx.Err() != nil {
		return
	}
	l.settle(func(_ int, r *reader) {
		var end client.Offset
		if doubtful(r) {
			if end, ends = ends[0], ends[1:]; end.Err == nil && end.Offset < r.offset {
				end.Err = r.errTruncated()
			}
		}
		if r.verified = end.Err == nil; !r.verified {
			r.fail(end.Err)
		}
	})
}
