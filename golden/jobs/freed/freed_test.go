package freed

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

const start = 1_700_000_000

func add(w *sim.World, source string, key, n, second int) {
	w.Partition(source, 0).Add(fmt.Sprintf(`{"k":"a rather long key, number %d","n":%d,"t":%d}`, key, n, start+second))
}

func stored(w *sim.World) (bytes int) {
	for key, value := range w.Store.Entries {
		bytes += len(key) + len(value)
	}
	return bytes
}

func heap() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func newScript(t *testing.T) *sim.Script {
	s := sim.NewScript(t, NewFreedJob())
	s.Whole = true
	return s
}

// passTo moves the watermark with an event that no process takes.
func passTo(s *sim.Script, second int) {
	add(s.World, "events", -1, 0, second)
	add(s.World, "others", -2, 0, second)
	s.Wait(time.Second)
}

func TestTheWatermarkFreesTheCheckpoint(t *testing.T) {
	for name, c := range map[string]struct {
		sources  []string
		restarts bool
		after    int
	}{
		"live":      {[]string{"events", "others"}, false, 300},
		"restarted": {[]string{"events", "others"}, true, 300},
		// With one side unread there is no watermark yet, by which to tell how long the events will be held.
		"one-sided": {[]string{"events"}, false, 24 * 3600},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t)
			s.Restart(3)
			for i := range 3000 {
				for _, source := range c.sources {
					add(s.World, source, i, 1+i%2, i/100)
				}
				if i%1000 == 999 {
					s.Wait(time.Second)
				}
			}
			full := stored(s.World)
			if c.restarts {
				s.Restart(2)
			}
			passTo(s, c.after)
			if left := stored(s.World); full < 300_000 || left > 4000 {
				t.Errorf("the checkpoint went from %d bytes to %d", full, left)
			}
		})
	}
}

func TestTheWatermarkFreesMemory(t *testing.T) {
	const events = 150_000
	s := newScript(t)
	for i := range events {
		add(s.World, "events", i, 1+i%2, i/10_000)
		add(s.World, "others", i+events/2, 1+i%2, i/10_000)
	}
	before := heap()
	s.Restart(1)
	s.Wait(time.Second)
	full := heap() - before - stored(s.World)
	passTo(s, 300)
	passTo(s, 301)
	s.Store.Entries, s.Output = nil, nil
	// What is left is each step's spare parcels, and the blocks that its last rows point into.
	if left := heap() - before; left > full/5 {
		t.Errorf("the heap went from %d MiB to %d", full>>20, left>>20)
	}
	runtime.KeepAlive(s)
}

func TestCheckpointsHoldOnlyWhatIsNew(t *testing.T) {
	s := newScript(t)
	for i := range 5000 {
		add(s.World, "events", i, 1, i/1000)
		add(s.World, "others", i, 1, i/1000)
	}
	for _, parallelism := range []int{2, 3} {
		s.Restart(parallelism)
		passTo(s, 5+2*parallelism)
		passTo(s, 6+2*parallelism)
		if all := stored(s.World); all < 1<<20 || s.Store.Written > 5000 {
			t.Errorf("two events made a checkpoint of %d bytes, of a state of %d", s.Store.Written, all)
		}
	}
}

func TestWarmJoinsAllocateNothingPerEvent(t *testing.T) {
	const events = 150_000
	w := sim.New(1)
	w.Whole = true
	for i := range events {
		add(w, "events", i, 0, i/100)
		add(w, "others", i+i%2*events, 0, i/100)
	}
	j := w.Connect(NewFreedJob())
	j.Options.Parallelism, j.Options.Bounded = 2, true
	var warm, done runtime.MemStats
	err := w.Run(t.Context(), j, func() {
		if read := w.Partition("events", 0).Read; warm.Mallocs == 0 && read >= events/2 {
			runtime.ReadMemStats(&warm)
		} else if done.Mallocs == 0 && read == events {
			runtime.ReadMemStats(&done)
		}
	})
	if n := done.Mallocs - warm.Mallocs; err != nil || n > events/100 {
		t.Errorf("%d allocations for %d events, error %v", n, events, err)
	}
}

func TestAPanicNamesItsRecord(t *testing.T) {
	for source, sink := range map[string]string{"events": "timed", "others": "arrived"} {
		t.Run(sink, func(t *testing.T) {
			s := newScript(t)
			p := s.Partition(source, 1)
			s.Partition(source, 0).Add(`{"t":1000}`)
			s.Partition(source, 0).Add(`{"t":1001}`)
			p.Add(`{"k":"a","n":2,"t":1}`)
			s.Restart(2)
			s.Wait(time.Second)

			// In time order the bad event first waits in a checkpoint.
			p.Add(`{"k":"a","n":-50,"t":2}`)
			err := s.Pass(t.Context(), s.Live, time.Second)
			p.Add(`{"k":"a","n":4,"t":3}`)
			p.Add(`{"t":100}`)
			checkpoint := s.Store.Number
			if err == nil {
				err = s.Pass(t.Context(), s.Live, time.Second)
			}
			for _, want := range []string{source + " partition 1 offset 1", "stream " + sink, "a negative number", "--skip " + source + ":1:1"} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Fatalf("the error lacks %q: %v", want, err)
				}
			}
			if s.Store.Number != checkpoint {
				t.Error("a checkpoint was taken after the panic")
			}

			s.Job.Options.Skip = []string{source + ":1:1"}
			s.Restart(3)
			s.Wait(time.Second)
			if diff := cmp.Diff([]Total{{"a", 6}}, sim.Rows[Total](s, sink)); diff != "" {
				t.Errorf("after --skip (-want +got):\n%s", diff)
			}
		})
	}
}
