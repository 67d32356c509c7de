package kafka

import (
	"log/slog"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

// A retryLog reports failures that are being retried, at a limited rate.
type retryLog struct {
	log      *slog.Logger
	message  string
	failures int // in a row
	warnedAt time.Time
}

// note takes the outcome of a try.
func (l *retryLog) note(err error) {
	if err == nil {
		l.failures = 0
		return
	}
	l.failures++
	// A change of leader or coordinator fails once, and is not worth a line.
	if (l.failures > 1 || !client.Refused(err)) && time.Since(l.warnedAt) > warnEvery {
		l.warnedAt = time.Now()
		l.log.Warn(l.message, "error", err)
	}
}
