package window

import (
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Months are windows of so many calendar months, counted from January 1970 plus Offset.
type Months struct {
	N      int
	Offset time.Duration
}

func (s Months) place(t eventtime.Time) place {
	year, month, _ := t.UTC().Add(-s.Offset).Date()
	index := (year-1970)*12 + int(month) - 1
	index -= (index%s.N + s.N) % s.N
	start := func(index int) eventtime.Time {
		return eventtime.FromTime(time.Date(1970, time.Month(1+index), 1, 0, 0, 0, 0, time.UTC).Add(s.Offset))
	}
	window := Bounds{start(index), start(index + s.N)}
	return place{window, window, window.End}
}

// Local lays a Shape over a zone's wall clock. A bound is the first instant at which the clock shows that time
// or a later one, so a day may have 23 or 25 hours, or begin at one o'clock.
type Local struct {
	Shape Shape
	Zone  *time.Location
}

func (s Local) place(t eventtime.Time) place {
	wall := s.Shape.place(s.wall(t))
	return place{
		Bounds{s.instant(wall.pane.Start), s.instant(wall.pane.End)},
		Bounds{s.instant(wall.first.Start), s.instant(wall.first.End)},
		s.instant(wall.lastEnd),
	}
}

// wall returns the latest time that the clock has shown by t. While it repeats an hour, that stands still.
func (s Local) wall(t eventtime.Time) eventtime.Time {
	local := t.UTC().In(s.Zone)
	wall := t.Add(offsetAt(local))
	if start, _ := local.ZoneBounds(); !start.IsZero() {
		before := start.Add(-time.Nanosecond)
		wall = max(wall, eventtime.FromTime(before).Add(offsetAt(before)))
	}
	return min(max(wall, eventtime.Min+1), eventtime.Max-1) // an infinity lies in no window
}

func (s Local) instant(wall eventtime.Time) eventtime.Time {
	if !wall.Finite() {
		return wall
	}
	const widestOffset = 26 * time.Hour
	for period := wall.UTC().Add(-widestOffset).In(s.Zone); ; {
		t := wall.UTC().Add(-offsetAt(period))
		if t.Before(period) { // the clock leapt over it
			return eventtime.FromTime(period)
		}
		_, end := period.ZoneBounds()
		// Past its table of changes, a zone's periods may end with the year, and so not after period.
		if !end.IsZero() && !end.After(period) {
			end = period.Add(24 * time.Hour)
		}
		if end.IsZero() || t.Before(end) {
			return eventtime.FromTime(t)
		}
		period = end
	}
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
