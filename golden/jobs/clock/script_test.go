package clock

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/job"
)

// A script is a live job in a simulated world.
type script struct {
	*testing.T
	*sim.World
	job *job.Job
	run *engine.Run
}

func start(t *testing.T, partitions int, set ...string) *script {
	s := &script{T: t, World: sim.New(1)}
	s.Partition("events", partitions-1)
	s.Partition("arrivals", 0)
	s.job = s.Connect(NewClockJob())
	s.job.Options.Set = set
	s.restart(8)
	return s
}

func (s *script) restart(parallelism int) {
	s.Helper()
	var err error
	s.job.Options.Parallelism = parallelism
	if s.run, err = s.job.Open(s.Context()); err != nil {
		s.Fatal(err)
	}
}

// send takes events such as 70:2, the value 2 at second 70.
func (s *script) send(partition int, events string) {
	p := s.Partition("events", partition)
	longer := sim.Partition{Records: p.Records} // so that a job on goroutines wakes only once they are all there
	for event := range strings.FieldsSeq(events) {
		at, n, _ := strings.Cut(event, ":")
		longer.Add(fmt.Sprintf(`{"t":%s,"n":%s}`, at, n))
	}
	p.Records = longer.Records
	p.Wake()
}

func (s *script) pass(d time.Duration) {
	s.Helper()
	if err := s.Pass(s.Context(), s.run, d); err != nil {
		s.Fatal(err)
	}
}

// want takes rows such as 60=2, a window's start or an event's time with its value.
func (s *script) want(sink, want string) {
	s.Helper()
	var rows []Sum
	for line := range strings.Lines(string(s.Lines(sink))) {
		var row struct{ Start, T, N int64 }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			s.Fatal(err)
		}
		rows = append(rows, Sum{row.Start + row.T, row.N})
	}
	slices.SortFunc(rows, func(a, b Sum) int { return int(a.Start - b.Start) })
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprintf("%d=%d", row.Start, row.N))
	}
	if strings.Join(got, " ") != want {
		s.Errorf("%s has %q, want %q", sink, got, want)
	}
}

func (s *script) wantLog(text string) {
	s.Helper()
	if !strings.Contains(s.Log.String(), text) {
		s.Errorf("the log lacks %q:\n%s", text, &s.Log)
	}
}
