package window

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

const day = 24 * time.Hour

func local(shape Shape, name string) Local {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return Local{shape, zone}
}

func utc(text string) eventtime.Time {
	t, err := time.Parse(time.DateTime[:len(text)], text)
	if err != nil {
		panic(err)
	}
	return eventtime.FromTime(t)
}

func TestPlaces(t *testing.T) {
	const berlin = "Europe/Berlin"
	for name, c := range map[string]struct {
		shape                   Shape
		at, start, end, lastEnd string
	}{
		"before 1970":         {Tumbling{Size: time.Hour}, "1969-12-31 22:59:59", "1969-12-31 22", "1969-12-31 23", ""},
		"a negative offset":   {Tumbling{day, -8 * time.Hour}, "2024-01-01 16", "2024-01-01 16", "2024-01-02 16", ""},
		"uneven sliding":      {Sliding{5 * time.Hour, 2 * time.Hour, 0}, "2024-01-01 05", "2024-01-01 02", "2024-01-01 07", "2024-01-01 09"},
		"cumulative":          {Cumulative{day, time.Hour, 30 * time.Minute}, "2024-01-01 05", "2024-01-01 00:30", "2024-01-01 05:30", "2024-01-02 00:30"},
		"a quarter":           {Months{N: 3}, "1969-11-15", "1969-10-01", "1970-01-01", ""},
		"a month from the 26": {Months{1, 25 * day}, "2024-03-25", "2024-02-26", "2024-03-26", ""},
		"a local month":       {local(Months{N: 1}, berlin), "2024-03-31 21:59", "2024-02-29 23", "2024-03-31 22", ""},
		"a day of 23 hours":   {local(Tumbling{Size: day}, berlin), "2024-03-31 12", "2024-03-30 23", "2024-03-31 22", ""},
		"a skipped bound":     {local(Tumbling{day, 150 * time.Minute}, berlin), "2024-03-31 01", "2024-03-31 01", "2024-04-01 00:30", ""},
		"a repeated bound":    {local(Tumbling{day, 150 * time.Minute}, berlin), "2024-10-27 01:10", "2024-10-27 00:30", "2024-10-28 01:30", ""},
		"a skipped day":       {local(Tumbling{Size: day}, "Pacific/Apia"), "2011-12-30 10", "2011-12-30 10", "2011-12-31 10", ""},
		"a repeated step":     {local(Cumulative{day, time.Hour, 0}, berlin), "2024-10-27 00:30", "2024-10-26 22", "2024-10-27 02", "2024-10-27 23"},
		"local sliding days":  {local(Sliding{2 * day, day, 0}, berlin), "2024-10-26 12", "2024-10-24 22", "2024-10-26 22", "2024-10-27 23"},
		"a far leap year":     {local(Tumbling{Size: day}, berlin), "2104-12-31 12", "2104-12-30 23", "2104-12-31 23", ""},
	} {
		if c.lastEnd == "" {
			c.lastEnd = c.end
		}
		p := c.shape.place(utc(c.at))
		if diff := cmp.Diff([]eventtime.Time{utc(c.start), utc(c.end), utc(c.lastEnd)}, []eventtime.Time{p.first.Start, p.first.End, p.lastEnd}); diff != "" {
			t.Errorf("%s: first start, first end and last end (-want +got):\n%s", name, diff)
		}
	}
}

// Panes must tile time, and lie in each window from their first to their last, or the operator would lose events or spin.
func TestPanesTileTime(t *testing.T) {
	plain := []Shape{
		Tumbling{Size: day}, Tumbling{6 * time.Hour, -time.Hour}, Tumbling{7 * day, 4 * day}, Months{N: 1}, Months{12, -day},
		Sliding{day, time.Hour, 0}, Sliding{2 * day, 7 * time.Hour, time.Minute}, Cumulative{day, 20 * time.Minute, 2 * time.Hour},
	}
	shapes := append([]Shape{Tumbling{Size: 290 * 365 * day}, Sliding{290 * 365 * day, 100 * 365 * day, day}}, plain...)
	for _, zone := range []string{"Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia", "Antarctica/Troll"} {
		for _, shape := range plain {
			shapes = append(shapes, local(shape, zone))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		times := []eventtime.Time{eventtime.Min + 1, eventtime.Max - 1}
		for _, around := range []string{"2024-03-31", "2024-10-27", "2018-11-04", "2018-02-18", "2024-04-06", "2011-12-30", "2040-12-31", "1677-09-24", "2262-04-09"} {
			for range 40 {
				times = append(times, utc(around).Add(time.Duration(random.Int64N(int64(4*day)))-2*day))
			}
		}
		for _, at := range times {
			if fault := placeFault(shape, at); fault != "" {
				t.Errorf("%+v at %s: %s: %v", shape, at, fault, shape.place(at))
				break
			}
		}
	}
}

func placeFault(shape Shape, at eventtime.Time) string {
	p := shape.place(at)
	switch {
	case at < p.pane.Start || at >= p.pane.End:
		return "the pane does not hold it"
	case shape.place(max(p.pane.Start, eventtime.Min+1)) != p || shape.place(p.pane.End-1) != p:
		return "the pane's ends have another place"
	}
	for window := p.first; ; window = shape.place(window.End).first {
		switch {
		case window.Start > p.pane.Start || window.End < p.pane.End || window.End > p.lastEnd:
			return "one of its windows does not hold the pane"
		case shape.place(window.End-1).first != window:
			return "a window is not the first of its last instant"
		case window.End == p.lastEnd && window.End.Finite() && shape.place(window.End).first.Start < p.pane.End:
			return "a window after the last holds the pane"
		case window.End == p.lastEnd:
			return ""
		}
	}
}
