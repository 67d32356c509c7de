package sim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/job"
)

// A Script is a live job that a test takes through a world step by step.
type Script struct {
	*testing.T
	*World
	Job  *job.Job
	Live *engine.Run
}

// NewScript connects a job to a new world, in which each source has one partition. Restart starts it.
func NewScript(t *testing.T, j job.Generated, set ...string) *Script {
	s := &Script{T: t, World: New(1)}
	s.Job = s.Connect(j)
	s.Job.Options.Set = set
	for _, source := range s.Job.Graph.Sources {
		s.Partition(source.Name, 0)
	}
	t.Cleanup(s.dropScratch)
	return s
}

func (s *Script) dropScratch() {
	if s.Live != nil {
		if err := s.Live.Memory.Disk.Close(); err != nil {
			s.Error(err)
		}
	}
}

// Restart abandons the run, if there is one, and opens another from the last checkpoint.
func (s *Script) Restart(parallelism int) {
	s.Helper()
	var err error
	s.dropScratch()
	s.Job.Options.Parallelism = parallelism
	if s.Live, err = s.Job.Open(s.Context()); err != nil {
		s.Fatal(err)
	}
}

// Send adds to a partition of the source named events. 70:2 is the value 2 at second 70, and a@70:2 also has the key a.
func (s *Script) Send(partition int, events string) {
	p := s.Partition("events", partition)
	longer := Partition{Records: p.Records} // so that a job on goroutines wakes only once they are all there
	for event := range strings.FieldsSeq(events) {
		key := ""
		if k, rest, ok := strings.Cut(event, "@"); ok {
			key, event = fmt.Sprintf(`,"k":%q`, k), rest
		}
		at, n, _ := strings.Cut(event, ":")
		longer.Add(fmt.Sprintf(`{"t":%s,"n":%s%s}`, at, n, key))
	}
	p.Records = longer.Records
	p.Wake()
}

// Wait is World.Pass for the live run.
func (s *Script) Wait(d time.Duration) {
	s.Helper()
	if err := s.Pass(s.Context(), s.Live, d); err != nil {
		s.Fatal(err)
	}
}

// Rows decodes what a sink holds.
func Rows[T any](s *Script, sink string) (rows []T) {
	s.Helper()
	for line := range bytes.Lines(s.Lines(sink)) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			s.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}
