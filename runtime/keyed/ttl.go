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

// Expiry counts the TTL from the row's time or the watermark that it meets, whichever is later.
func (ttl TTL) Expiry(row *eventtime.Row) eventtime.Time {
	if ttl == Forever {
		return eventtime.Max
	}
	return max(row.Time, row.Stamp.W).Add(time.Duration(ttl))
}

// An expiry is the watermark at which state expires. Its zero value has expired.
type expiry uint64

// isOver reports whether the state has expired for a row. Expired state may not have been swept yet.
func (e expiry) isOver(row *eventtime.Row) bool { return row.Stamp.W >= e.time() }

func (e expiry) time() eventtime.Time { return eventtime.Time(e) + eventtime.Min }

// renew never moves the expiry back.
func (e *expiry) renew(row *eventtime.Row, ttl TTL) {
	*e = max(*e, expiry(ttl.Expiry(row)-eventtime.Min))
}
