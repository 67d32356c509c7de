package large

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/golden/internal/rows"
	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/checkpoint"
)

const (
	start = 1_700_006_400 // a midnight
	day   = 24 * 3600
)

func add(w *sim.World, source string, key, n, second int) {
	w.Partition(source, 0).Add(fmt.Sprintf(`{"k":"customer number %d","n":%d,"t":%d}`, key, n, start+second))
}

// held returns the memory and the number of entries of all steps.
func held(s *sim.Script) (bytes, entries int64) {
	for _, step := range s.Live.Status().Steps {
		bytes, entries = bytes+step.StateBytes, entries+step.Entries
	}
	return bytes, entries
}

func TestSpilledStateGivesTheSameRows(t *testing.T) {
	run := func(memory string, crashes int) *sim.World {
		w := sim.New(1)
		for i := range 12_000 {
			add(w, "visits", w.Rand.IntN(4000), i, i*10)
			add(w, "sales", w.Rand.IntN(1+i%2*4000), i%3000, i*10) // one key has a large set
		}
		j := w.Connect(NewLargeJob())
		j.Options.Parallelism, j.Options.Bounded, j.Options.Set, w.Whole = 2, true, []string{"state.memory=" + memory}, crashes == 0
		if err := w.Crash(t.Context(), j, crashes, nil); err != nil {
			t.Fatal(err)
		}
		if spilled := strings.Contains(w.Log.String(), "outgrown"); spilled != (memory != "1GiB") {
			t.Errorf("with %s, spilled is %t", memory, spilled)
		}
		return w
	}
	want, got := run("1GiB", 0), run("128KiB", 6)
	for _, sink := range []string{"running", "sessions", "days", "paired"} {
		if diff := rows.Diff(want.Lines(sink), got.Lines(sink)); diff != "" || len(got.Lines(sink)) == 0 {
			t.Errorf("%s (-in memory +spilled):\n%s", sink, diff)
		}
	}
}

func TestStateLevelsOffUnderEverNewKeys(t *testing.T) {
	const budget, daily = 256 << 10, 4800
	s := sim.NewScript(t, NewLargeJob(), fmt.Sprintf("state.memory=%dB", budget))
	s.Whole = true
	s.Restart(2)
	var entries, stored [10]int64
	for d := range 10 {
		for i := d * daily; i < (d+1)*daily; i++ {
			add(s.World, "visits", i, 1, i*day/daily)
			add(s.World, "sales", i, 1, i*day/daily)
		}
		s.Wait(0)
		s.Wait(0)
		var memory int64
		if memory, entries[d] = held(s); memory > 2*budget {
			t.Errorf("on day %d the state takes %d bytes of memory", d, memory)
		}
		for key, value := range s.Store.Entries {
			stored[d] += int64(len(key) + len(value))
		}
	}
	if entries[2] < 2*daily || entries[9] > entries[2]*11/10 || stored[9] > stored[2]*11/10 {
		t.Errorf("the entries went %d, and the checkpoint's bytes %d", entries, stored)
	}
}

func TestACheckpointHoldsOnlyTheKeysThatChanged(t *testing.T) {
	const keys = 20_000
	for _, memory := range []string{"1GiB", "256KiB"} {
		s := sim.NewScript(t, NewLargeJob(), "state.memory="+memory)
		s.Whole = true
		s.Restart(2)
		for i := range keys {
			add(s.World, "visits", i, 1, 0)
		}
		s.Wait(time.Second)
		all := s.Store.Written
		for i := range keys / 100 {
			add(s.World, "visits", i*100, 1, 0)
		}
		if s.Wait(time.Second); s.Store.Written > all/20 {
			t.Errorf("with %s, a hundredth of the keys made a checkpoint of %d bytes, of %d", memory, s.Store.Written, all)
		}
	}
}

// Rows for Kafka wait in memory for their checkpoint, so one must not finish a large firing first.
func TestALargeFiringSpansCheckpoints(t *testing.T) {
	const keys = 30_000
	s := sim.NewScript(t, NewLargeJob(), "state.memory=256KiB")
	s.Whole = true
	s.Restart(2)
	for i := range keys {
		add(s.World, "sales", i, 1, 0)
	}
	s.Wait(0)
	add(s.World, "sales", -1, 1, 2*day)
	most := 0
	for turn := range 30 {
		before := strings.Count(string(s.Lines("days")), "\n")
		step(s)
		if most = max(most, strings.Count(string(s.Lines("days")), "\n")-before); turn%10 == 5 {
			s.Restart(1 + turn%3)
		}
	}
	for range 5 {
		s.Wait(0)
	}
	for _, sink := range []string{"days", "sessions"} {
		seen := map[string]int{}
		for _, row := range sim.Rows[Total](s, sink) {
			seen[row.K]++
		}
		if got := len(sim.Rows[Total](s, sink)); got != keys || len(seen) != keys {
			t.Errorf("%s has %d rows of %d keys, want %d", sink, got, len(seen), keys)
		}
	}
	if most == 0 || most > keys/4 {
		t.Errorf("one checkpoint had %d of the rows", most)
	}
}

func step(s *sim.Script) {
	s.Helper()
	for _, w := range s.Live.Workers() {
		if _, err := w.Step(); err != nil {
			s.Fatal(err)
		}
	}
	if err := errors.Join(s.Live.Checkpoint(s.Context()), s.Live.Deliver(s.Context())); err != nil {
		s.Fatal(err)
	}
}

// A checkpoint holds in memory all that its events change, so one must not take all those that have waited on disk.
func TestALeapOfTheWatermarkSpansCheckpoints(t *testing.T) {
	const keys = 20_000
	s := sim.NewScript(t, NewLargeJob(), "state.memory=256KiB")
	s.Whole = true
	quiet := s.Partition("clicks", 1)
	for i := range keys {
		add(s.World, "clicks", i, 1, i*10)
	}
	s.Restart(2)
	s.Wait(0)
	quiet.Add(fmt.Sprintf(`{"k":"last","n":1,"t":%d}`, start+10*day))
	add(s.World, "clicks", -1, 1, 10*day)
	most, made := 0, 0
	for turn := 0; turn < 500 && made < keys; turn++ {
		before := made
		step(s)
		made = bytes.Count(s.Lines("early"), []byte("\n"))
		if most = max(most, made-before); turn == 8 || turn == 20 {
			s.Restart(1 + turn%3)
		}
	}
	if made != keys || most > keys/5 {
		t.Errorf("got %d rows, %d of them in one checkpoint; want %d, in many", made, most, keys)
	}
}

func TestEarlyRowsComeFromSessionsOnDisk(t *testing.T) {
	run := func(memory string) []byte {
		s := sim.NewScript(t, NewLargeJob(), "state.memory="+memory)
		s.Restart(2)
		for round, events := range []int{2000, 20, 0, 200, 2000, 20} {
			for i := range events {
				add(s.World, "clicks", i*(round+1)%3000, 1, round)
			}
			add(s.World, "clicks", -1, 0, round+1)
			if s.Wait(time.Second); round == 3 {
				s.Restart(1)
			}
		}
		return s.Lines("early")
	}
	want := run("1GiB")
	for _, memory := range []string{"1B", "128KiB"} {
		if diff := rows.Diff(want, run(memory)); diff != "" || len(want) == 0 {
			t.Errorf("with %s (-in memory +spilled):\n%s", memory, diff)
		}
	}
}

func TestADiskThatFailsStopsTheJob(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", notAFolder)
	s := sim.NewScript(t, NewLargeJob(), "state.memory=1KiB")
	s.Restart(1)
	for i := range 1000 {
		add(s.World, "visits", i, 1, 0)
	}
	if err := s.Pass(t.Context(), s.Live, 0); err == nil || !strings.Contains(err.Error(), "raise state.memory") {
		t.Errorf("got %v, want an error with the way out", err)
	}
}

// A givenUp store is one whose url was still out of reach when the job's time to stop ran out.
type givenUp struct{ checkpoint.Store }

func (g givenUp) Commit(deltas ...*checkpoint.Delta) error {
	if g.Latest() == 0 { // the job opens with one
		return g.Store.Commit(deltas...)
	}
	return fmt.Errorf("checkpoint.url is out of reach: %w", context.Canceled)
}

func TestStoppingWithoutTheStoreNamesIt(t *testing.T) {
	s := sim.NewScript(t, NewLargeJob(), "checkpoint.min_pause=1h") // so that none comes before the last
	s.Job.Options.Store, s.Job.Options.Bounded = givenUp{&s.Store}, true
	s.Restart(1)
	if err := s.Live.Go(t.Context()); err != nil {
		t.Fatal(err)
	}
	if log := s.Log.String(); !strings.Contains(log, "checkpoint.url is out of reach") || strings.Contains(log, "for the sinks") {
		t.Errorf("the log does not give the cause:\n%s", log)
	}
}
