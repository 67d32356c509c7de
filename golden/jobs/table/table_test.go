package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

type script struct{ *sim.Script }

func newScript(t *testing.T, set ...string) script {
	return script{sim.NewScript(t, NewTableJob(), set...)}
}

func rate(code string, n int) string { return fmt.Sprintf(`{"code":%q,"rate":%d}`, code, n) }

func (s script) write(partition int, recordKey, value string) {
	p := s.Partition("rates", partition)
	p.Add(value)
	p.Records[len(p.Records)-1].Key = []byte(recordKey)
}

// amounts returns the events' worth in the order of their times.
func (s script) amounts() (amounts []int64) {
	rows := sim.Rows[Amount](s.Script, "converted")
	slices.SortFunc(rows, func(a, b Amount) int { return int(a.T - b.T) })
	for _, row := range rows {
		amounts = append(amounts, row.N)
	}
	return amounts
}

func (s script) expect(want ...int64) {
	s.Helper()
	s.Wait(time.Second)
	if diff := cmp.Diff(want, s.amounts()); diff != "" {
		s.Fatalf("amounts (-want +got):\n%s", diff)
	}
}

func TestEventsWaitForTheWholeTable(t *testing.T) {
	for parallelism := 1; parallelism <= 3; parallelism++ {
		s := newScript(t)
		slow := s.Partition("rates", 1)
		slow.Unreachable = true
		for n := range 2000 {
			s.write(0, "a", rate("a", n+1))
		}
		s.write(1, "b", rate("b", 3))
		s.Send(0, "a@1:1 b@2:1")
		s.Restart(parallelism)
		s.Wait(3 * time.Minute) // longer than idle_timeout
		s.expect()
		if sources := s.Live.Status().Sources; !slices.ContainsFunc(sources, func(s status.Source) bool { return s.Loading && s.Table }) {
			t.Errorf("no table is loading: %+v", sources)
		}
		slow.Unreachable = false
		slow.Wake()
		s.expect(2000, 3)

		// After a restart the stored rows may be stale.
		slow.Unreachable = true
		s.write(1, "b", rate("b", 4))
		s.Send(0, "a@3:1 b@4:1")
		s.Restart(4 - parallelism)
		s.expect(2000, 3)
		slow.Unreachable = false
		slow.Wake()
		s.expect(2000, 3, 2000, 4)

		// Once it is loaded, an outage of the table stops nothing.
		slow.Unreachable = true
		slow.Wake()
		s.Send(0, "b@5:2")
		s.expect(2000, 3, 2000, 4, 8)
	}
}

func TestUpdatesAndTombstones(t *testing.T) {
	for n, form := range []string{"%s", `{"id":"%s"}`, "\x00\x00\x00\x07\xff%s", strings.Repeat("long", 99) + "%s"} {
		for _, restarts := range []bool{false, true} {
			s := newScript(t, "state.memory="+[]string{"1GiB", "1B"}[n%2])
			s.Restart(2)
			var want []int64
			for i, step := range []struct {
				writer, value string
				a, b          int64
			}{
				{"x", "", 0, 0},
				{"x", rate("a", 2), 2, 0},
				{"x", rate("a", 3), 3, 0},
				{"x", rate("b", 4), 0, 4}, // the row moves to another key
				{"y", rate("b", 5), 0, 5},
				{"x", "", 0, 5}, // another record has written that row since
				{"x", rate("a", 6), 6, 5},
				{"y", "", 6, 0},
				{"x", `{"code":`, 6, 0},
				{"x", "", 0, 0},
			} {
				s.write(0, fmt.Sprintf(form, step.writer), step.value)
				if s.Wait(time.Second); restarts {
					s.Restart(1 + i%3)
				}
				s.Send(0, fmt.Sprintf("a@%d:1 b@%d:1", 2*i, 2*i+1))
				want = append(want, step.a, step.b)
				s.expect(want...)
			}
			for key := range s.Store.Entries {
				if strings.Contains(key, "converted") {
					t.Errorf("the table is empty, but the checkpoint has %q", key)
				}
			}
		}
	}
}

func TestQuietEventsArePreviewedWhileTheTableChanges(t *testing.T) {
	s := newScript(t)
	s.Partition("events", 1) // which never gets any
	s.write(0, "a", rate("a", 2))
	s.Send(0, "a@1:5")
	s.Restart(2)
	s.expect(10)
	for n := range 70 {
		s.write(0, "b", rate("b", n))
		s.Wait(time.Second)
	}
	if diff := cmp.Diff([]Amount{{60, 10}}, sim.Rows[Amount](s.Script, "minutes")); diff != "" {
		t.Errorf("previews (-want +got):\n%s", diff)
	}
}

// Reading one more field of the table changes the join's layout, so this is what a user meets most.
func TestAJoinThatStartsAfreshReadsItsTableAgain(t *testing.T) {
	s := newScript(t)
	s.write(0, "a", rate("a", 2))
	s.Send(0, "a@1:1")
	s.Restart(2)
	s.expect(2)
	s.Job.Graph.Steps[0].Layout, s.Job.Options.Reset = "changed", []string{"converted"}
	s.Restart(2)
	s.Send(0, "a@2:2")
	s.expect(2, 4)

	s.Partition("rates", 0).Records[0].Value = []byte(rate("a", 9)) // so that it shows if it is read a third time
	s.Restart(1)
	s.Send(0, "a@3:3")
	s.expect(2, 4, 6)
}

func TestATableCannotStartInTheMiddle(t *testing.T) {
	for _, start := range []string{"latest", "2024-01-01T00:00:00Z"} {
		s := newScript(t, "sources.rates.kafka.start="+start)
		if _, err := s.Job.Open(t.Context()); err == nil || !strings.Contains(err.Error(), "remove kafka.start") {
			t.Errorf("start %s: got the error %v", start, err)
		}
	}
}
