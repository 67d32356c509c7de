package console

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	burstLines  = 10
	burstPeriod = time.Minute
)

// Limit returns a logger that passes on ten lines a minute of each message about one source, stream, sink or alert.
// The next line after a gap says how many were dropped.
func Limit(log *slog.Logger) *slog.Logger {
	return slog.New(limiter{log.Handler(), &bursts{byTopic: map[[2]string]*burst{}}})
}

type limiter struct {
	slog.Handler
	*bursts
}

type bursts struct {
	mu      sync.Mutex
	byTopic map[[2]string]*burst
}

type burst struct {
	began time.Time
	lines int
}

func (l limiter) Handle(ctx context.Context, r slog.Record) error {
	topic := [2]string{r.Message}
	r.Attrs(func(a slog.Attr) bool {
		if a.Key == "source" || a.Key == "stream" || a.Key == "sink" || a.Key == "alert" {
			topic[1] = a.Value.String()
		}
		return topic[1] == ""
	})
	pass, dropped := l.admit(topic, r.Time)
	if !pass {
		return nil
	}
	if dropped > 0 {
		r = r.Clone()
		r.AddAttrs(slog.Int("dropped", dropped))
	}
	return l.Handler.Handle(ctx, r)
}

func (b *bursts) admit(topic [2]string, now time.Time) (pass bool, dropped int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	current := b.byTopic[topic]
	if current == nil {
		current = &burst{began: now}
		b.byTopic[topic] = current
	}
	if now.Sub(current.began).Abs() >= burstPeriod {
		*current, dropped = burst{began: now}, current.lines-burstLines
	}
	current.lines++
	return current.lines <= burstLines, dropped
}

func (l limiter) WithAttrs(attrs []slog.Attr) slog.Handler {
	return limiter{l.Handler.WithAttrs(attrs), l.bursts}
}

func (l limiter) WithGroup(name string) slog.Handler {
	return limiter{l.Handler.WithGroup(name), l.bursts}
}
