package measured

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

func script(t *testing.T, onRow func(Event, time.Time) error) *sim.Script {
	j := NewMeasuredJob()
	j.Sinks.Firsts.OnRow(onRow)
	s := sim.NewScript(t, j)
	s.Job.Graph.Sinks[0].Open = nil // it stays a go sink
	return s
}

func ignore(Event, time.Time) error { return nil }

func steps(s *sim.Script) map[string]status.Step {
	byName := map[string]status.Step{}
	for _, step := range s.Live.Status().Steps {
		byName[step.Name] = step
	}
	return byName
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachStepSaysWhatItHoldsAndWaitsFor(t *testing.T) {
	for _, parallelism := range []int{1, 3} {
		s := script(t, ignore)
		s.Restart(parallelism)
		s.Partition("others", 0).Add(`{"k":"z","t":111}`)
		s.Send(0, "a@100:1 a@105:2 b@110:1")
		s.Wait(time.Second)
		got := map[string]string{}
		for name, step := range steps(s) {
			if got[name] = fmt.Sprintf("%s made %d", step.Kind, step.Rows); !step.Next.IsZero() {
				got[name] += fmt.Sprint(", next at ", step.Next.Unix())
			}
			if name != "found" && (step.Entries < 2 && name != "priced" && name != "reminded" || step.StateBytes == 0) {
				t.Errorf("%s has %d entries in %d bytes", name, step.Entries, step.StateBytes)
			}
		}
		equal(t, map[string]string{
			"slides":   "sliding 1h every 1m30s made 0, next at 180",
			"visits":   "session 30s made 0, next at 135",
			"totals":   "running made 3",
			"firsts":   "dedup made 2",
			"alone":    "left join made 0, next at 160",
			"priced":   "as-of inner join made 0, next at 110",
			"reminded": "process made 0, next at 145",
			"sorted":   "process made 0, next at 110",
			"found":    "lookup made 3",
		}, got)
		sink := s.Live.Status().Sinks[0]
		equal(t, []any{"go", int64(2), int64(2)}, []any{sink.Kind, sink.Rows, sink.Written})
		if len(sink.Samples) == 0 || !strings.HasPrefix(sink.Samples[0].Text, `{"k":`) {
			t.Errorf("the samples are %v", sink.Samples)
		}
	}
}

func TestStateSizeFollowsKeysAndWhatTheyPointTo(t *testing.T) {
	const keys = 20_000
	var wide, deep strings.Builder
	for i := range keys {
		fmt.Fprintf(&wide, "k%d@100:1 ", i)
		fmt.Fprintf(&deep, "a@100:%d ", i)
	}
	for _, events := range []string{wide.String(), deep.String()} {
		s := script(t, ignore)
		s.Whole = true
		s.Restart(2)
		s.Partition("others", 0).Add(`{"k":"z","t":111}`)
		s.Send(0, events+"last@101:1")
		s.Wait(time.Second)
		all := steps(s)
		for _, name := range []string{"slides", "reminded", "alone"} {
			if size := all[name].StateBytes; size < 8*keys || size > 1000*keys {
				t.Errorf("%s takes %d bytes for %.20s...", name, size, events)
			}
		}
		equal(t, []int64{130, 160}, []int64{all["visits"].Next.Unix(), all["alone"].Next.Unix()})
	}
}

func TestALookupThatHangsBlocksItsSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script(t, ignore)
		s.Whole, s.Job.Options.Clock = true, engine.SystemClock{}
		s.Restart(1)
		s.Partition("others", 0).Add(`{"k":"z","t":111}`)
		s.Send(0, strings.Repeat("a@100:-1 ", 50_000))
		for busy := true; busy; {
			var err error
			if busy, err = s.Live.Workers()[0].Step(); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(3 * time.Second)
		r := s.Live.Status()
		equal(t, []status.Seconds{3, 0, 0}, []status.Seconds{r.Sources[0].Blocked, r.Sources[1].Blocked, steps(s)["found"].Blocked})
		if waiting := steps(s)["found"].Backlog; waiting < 30_000 || waiting > 50_000 {
			t.Errorf("%d events wait", waiting)
		}
		equal(t, nil, s.Live.Close())
	})
}

func TestASlowGoSinkIsBusyAndBlocksItsStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script(t, func(Event, time.Time) error { time.Sleep(time.Second); return nil })
		s.Job.Options.Clock = engine.SystemClock{}
		s.Restart(1)
		s.Send(0, "a@100:1 b@100:1 c@100:1")
		s.Wait(0)
		equal(t, []status.Seconds{3, 3, 0}, []status.Seconds{s.Live.Status().Sinks[0].Busy, steps(s)["firsts"].Blocked, steps(s)["firsts"].Busy})
	})
}

func TestCountsMoveWhileAGoSinkHoldsTheWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s *sim.Script
		var counts [][2]int64
		s = script(t, func(Event, time.Time) error {
			time.Sleep(time.Second)
			counts = append(counts, [2]int64{s.Live.Status().Sources[0].Rows, steps(s)["firsts"].Rows})
			return nil
		})
		s.Whole, s.Job.Options.Clock = true, engine.SystemClock{}
		s.Restart(1)
		s.Send(0, "a@100:1 b@100:1 c@100:1")
		s.Wait(0)
		equal(t, [][2]int64{{3, 1}, {3, 2}, {3, 3}}, counts)
	})
}
