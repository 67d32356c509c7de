package monitor

import (
	"fmt"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// when spells a time in UTC, with its date unless that is today's.
func (d *diagnosis) when(t time.Time) string {
	layout := "15:04:05.999 UTC"
	if t.UTC().Format(time.DateOnly) != d.At.UTC().Format(time.DateOnly) {
		layout = time.DateOnly + " " + layout
	}
	return t.UTC().Format(layout)
}

// ago spells how long ago a time was.
func (d *diagnosis) ago(t time.Time) string { return status.Length(d.At.Sub(t)) }

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return status.Number(n) + " " + noun
}

func percent(share float64) string {
	if share > 0 && share < 0.001 {
		return "under 0.1%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

// roundUp returns the next round duration, as one would write it in a spec.
func roundUp(d time.Duration) time.Duration {
	unit := time.Millisecond
	for _, larger := range []time.Duration{100 * time.Millisecond, time.Second, time.Minute, time.Hour} {
		if d > 3*larger {
			unit = larger
		}
	}
	return (d + unit - 1).Truncate(unit)
}
