package backfill

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/job"
)

var (
	rewritten = []string{"odd", "cascade", "growing", "days", "best", "paired", "checked"}
	leftOut   = []string{"newest", "uniques", "sessions", "stragglers", "arrived", "asked", "topic"}
)

func second(s int64) string { return time.Unix(s, 0).UTC().Format(time.RFC3339) }

func connect(w *sim.World) *job.Job {
	j := w.Connect(NewBackfillJob())
	j.Options.Store, j.Options.Parallelism = nil, 1+w.Rand.IntN(4)
	return j
}

func batch(t *testing.T, w *sim.World) {
	t.Helper()
	j := connect(w)
	j.Options.Batch = true
	if err := w.Run(t.Context(), j, nil); err != nil {
		t.Fatal(err)
	}
}

func backfill(t *testing.T, w *sim.World, from, to int64, complete ...string) error {
	j := connect(w)
	j.Options.From, j.Options.To, j.Options.Complete = second(from), second(to), complete
	return w.Run(t.Context(), j, nil)
}

// fill replaces the input with events in no order at all, a step apart, and then one far later.
func fill(w *sim.World, keys string, start, step int64) {
	clear(w.Inputs)
	for _, source := range []string{"events", "others"} {
		for range 200 {
			w.Partition(source, w.Rand.IntN(3)).Add(fmt.Sprintf(`{"k":"%c","t":%d,"n":%d}`, keys[w.Rand.IntN(len(keys))], start+step*w.Rand.Int64N(300), w.Rand.IntN(9)-3))
		}
		w.Partition(source, 0).Add(fmt.Sprintf(`{"k":"a","t":%d,"n":1}`, start+step*400))
	}
}

// rows returns those of a table whose windows do, or do not, lie in a range.
func rows(t *testing.T, w *sim.World, sink string, from, to int64, inside bool) (found []string) {
	t.Helper()
	for line := range bytes.Lines(w.Lines(sink)) {
		var row Sum
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		if (row.Start.Unix() >= from && row.End <= to*1000) == inside {
			found = append(found, string(line))
		}
	}
	return found
}

func TestWholeWindowsBecomeThoseOfABatchAndTheRestStays(t *testing.T) {
	for seed := range uint64(16) {
		start, step := int64(-150), int64(1)
		if seed%4 == 0 { // over the night in which Berlin's clocks go forward
			start, step = time.Date(2025, 3, 26, 0, 0, 0, 0, time.UTC).Unix(), 2000
		}
		w, right := sim.New(seed), sim.New(seed)
		from := start + step*w.Rand.Int64N(100)
		to := from + step*(20+w.Rand.Int64N(180))
		fill(w, "abcz", start, step)
		batch(t, w)
		want := map[string][]string{}
		for _, sink := range rewritten {
			want[sink] = rows(t, w, sink, from, to, false)
		}
		untouched := map[string]string{}
		for _, sink := range leftOut {
			untouched[sink] = string(w.Lines(sink))
		}
		fill(w, "abc", start, step)
		right.Inputs = w.Inputs
		batch(t, right)

		asked := asks.Load()
		if err := backfill(t, w, from, to); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, sink := range rewritten {
			if diff := cmp.Diff(rows(t, right, sink, from, to, true), rows(t, w, sink, from, to, true)); diff != "" {
				t.Errorf("seed %d: %s within the range (-want +got):\n%s", seed, sink, diff)
			}
			if diff := cmp.Diff(want[sink], rows(t, w, sink, from, to, false)); diff != "" {
				t.Errorf("seed %d: %s outside the range (-want +got):\n%s", seed, sink, diff)
			}
		}
		for _, sink := range leftOut {
			if string(w.Lines(sink)) != untouched[sink] || !strings.Contains(w.Log.String(), `leaves out a sink" sink=`+sink) {
				t.Errorf("seed %d: %s was not left out by name:\n%s", seed, sink, &w.Log)
			}
		}
		if asks.Load() != asked {
			t.Errorf("seed %d: a lookup that no database needs was called", seed)
		}
	}
}

func mentions(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("want %q in: %v", part, got)
		}
	}
}

func TestEventsOutsideTheRangeReachNoStream(t *testing.T) {
	w := sim.New(1)
	for i := range 20_000 {
		for _, source := range []string{"events", "others"} {
			w.Partition(source, 0).Add(fmt.Sprintf(`{"k":"%d","t":%[1]d,"n":1}`, i))
		}
	}
	j := connect(w)
	j.Options.From, j.Options.To = second(14_940), second(15_000)
	run, err := j.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	w.Whole = true
	if err := w.Pass(t.Context(), run, time.Second); err != nil {
		t.Fatal(err)
	}
	for _, s := range run.Status().Steps {
		if s.Rows > 300 { // an event is in a few overlapping windows
			t.Errorf("%s has made %d rows for a range of 60 events", s.Name, s.Rows)
		}
	}
	mentions(t, &w.Log, "sink=cascade first_window=1970-01-01T04:09:00Z/1970-01-01T04:09:25Z last_window=1970-01-01T04:09:30Z/1970-01-01T04:09:55Z",
		"stream=uniques why=\"stream unique depends on earlier history", "no whole window of days")
}

func TestInputThatDoesNotCoverTheRangeChangesNothing(t *testing.T) {
	w := sim.New(1)
	fill(w, "ab", 0, 1)
	batch(t, w)
	before := string(w.Lines("odd"))
	fill(w, "cd", 0, 1)
	mentions(t, backfill(t, w, 100, 410), "watermark ends at 1970-01-01T00:06:35Z", "--complete")
	w.Inputs["events"][1].Skipped = 1 << 40
	w.Inputs["events"][1].Records[0].Value = []byte(`{"k":"c","t":150,"n":1}`)
	mentions(t, backfill(t, w, 100, 200), "source events", "may be gone")
	if diff := cmp.Diff(before, string(w.Lines("odd"))); diff != "" {
		t.Errorf("a refused backfill wrote:\n%s", diff)
	}
	w.Inputs["events"][1].Skipped = 0
	if err := backfill(t, w, 100, 410, "events", "others"); err != nil {
		t.Error(err)
	}
}

func TestWindowsAreHeldUntilNoRestartCanWriteThemAgain(t *testing.T) {
	s := sim.NewScript(t, NewBackfillJob())
	closed := func(want map[string]int64) {
		t.Helper()
		for _, sink := range slices.Sorted(maps.Keys(want)) {
			if got := s.Published[sink]; got != eventtime.FromInt(want[sink], time.Second) {
				t.Errorf("%s is closed up to %s, want second %d", sink, got, want[sink])
			}
		}
	}
	s.Restart(2)
	s.Send(0, "a@1:1 a@105:1")
	s.Wait(time.Second)
	s.Wait(time.Second)
	closed(map[string]int64{"odd": 100, "best": 40, "checked": 100})
	mentions(t, backfill(t, s.World, 0, 60), "still holds", "sink best", "only up to 1970-01-01T00:00:40Z")

	s.Down = true
	s.Send(0, "a@205:1")
	s.Wait(time.Second)
	s.Wait(time.Second)
	closed(map[string]int64{"odd": 100, "best": 40})
	s.Restart(3)
	if got := s.Published["odd"]; got > eventtime.FromInt(100, time.Second) {
		t.Errorf("with rows to write again, odd is closed up to %s", got)
	}
	s.Down = false
	s.Wait(time.Second)
	s.Wait(time.Second)
	closed(map[string]int64{"odd": 200, "best": 140})
}

func TestBadFlagsAreExplained(t *testing.T) {
	const from, to = "--from=2025-03-01T00:00:00Z ", "--to=2025-03-01T00:00:05Z "
	for line, want := range map[string]string{
		from:                                     "both --from and --to",
		to:                                       "both --from and --to",
		"--from=2025-03-01T00:00:00 " + to:       "a zone",
		"--from=2025-03-01T08:00:05+08:00 " + to: "is not before",
		from + "--to=9999-01-01T00:00:00Z":       "give a year",
		from + to + "--state=x":                  "keeps no state",
		from + to + "--complete=event":           "events",
		from + to + "--out=topic=-":              "not a database",
		"--no-live-job":                          "add --from and --to",
		from + to:                                "nothing to backfill:\n  sink odd: no whole window of odd",
	} {
		var stderr strings.Builder
		if status := connect(sim.New(1)).Command(t.Context(), strings.Fields("run "+line), io.Discard, &stderr); status == 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, and no %q in:\n%.500s", line, status, want, &stderr)
		}
	}
}
