package kafka

import (
	"log/slog"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

// A retryLog reports failures that are being retried, at a limited rate.
type retryLog struct {
	connector.Retrying
	log      *slog.Logger
	message  string
	failures int // in a row
	warnedAt time.Time
}

// note takes the outcome of a try.
func (l *retryLog) note(err error) {
	if err == nil {
		l.failures = 0
		l.Retry(nil)
		return
	}
	l.failures++
	// A change of leader or coordinator fails once, and is not worth a line.
	if l.failures == 1 && client.Refused(err) {
		return
	}
	if l.Retry(err); time.Since(l.warnedAt) > warnEvery {
		l.warnedAt = time.Now()
		l.log.Warn(l.message, "error", err)
	}
}
