package keyed

import (
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A TTL is how long a key's state outlives its last write.
type TTL time.Duration

// Forever is the TTL of state that never expires.
const Forever = TTL(eventtime.Max)

func (ttl TTL) timing() Timing {
	if ttl == Forever {
		return AnswersForever
	}
	return Answers
}

// An expiry is the watermark at which state expires. Its zero value has expired.
type expiry uint64

// isOver reports whether the state has expired for a row. Expired state may not have been swept yet.
func (e expiry) isOver(row *eventtime.Row) bool { return row.Stamp.W >= e.time() }

func (e expiry) time() eventtime.Time { return eventtime.Time(e) + eventtime.Min }

// renew counts the TTL from the row's time or the watermark that it meets, whichever is later. It never moves back.
func (e *expiry) renew(row *eventtime.Row, ttl TTL) {
	at := eventtime.Max
	if ttl != Forever {
		at = max(row.Time, row.Stamp.W).Add(time.Duration(ttl))
	}
	*e = max(*e, expiry(at-eventtime.Min))
}
