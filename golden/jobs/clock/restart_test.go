package clock

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func (s *script) wantRefusal(text string) {
	s.Helper()
	if _, err := s.Job.Open(s.Context()); err == nil || !strings.Contains(err.Error(), text) {
		s.Errorf("got %v, want %q", err, text)
	}
}

func TestARaisedBoundReopensNothing(t *testing.T) {
	s := start(t, 1)
	s.Send(0, "10:1 70:2")
	s.Wait(time.Second)
	s.Job.Options.Set = []string{"watermark.bound=1h"}
	s.Restart(2)
	s.Send(0, "20:4")
	s.Wait(time.Second)
	s.want("file", "0=1")
	s.want("late", "20=4")
}

func TestAChangedStreamIsRefusedUntilReset(t *testing.T) {
	s := start(t, 1, "watermark.idle_timeout=off")
	s.Send(0, "10:1")
	s.Wait(time.Second)
	s.Job.Graph.Steps[0].Layout = "changed"
	s.wantRefusal("--reset minutes")

	s.Job.Options.Reset = []string{"minutes"}
	s.Restart(2)
	s.Send(0, "20:2 70:4")
	s.Wait(time.Second)
	s.wantLog("first_window_start=1970-01-01T00:01:00Z")
	s.Restart(1) // the flag is harmless if it stays
	s.Send(0, "80:8 610:16 1300:0")
	s.Wait(time.Second)
	s.want("file", "60=12 600=16")
	s.want("tens", "600=16") // its first window lacks a minute
}

func TestAStartInMidTopicWritesNoPartialWindow(t *testing.T) {
	s := start(t, 1)
	s.Partition("events", 0).Skipped = s.Clock.Time.UnixMilli()
	s.Send(0, "10:1")
	s.Wait(3 * time.Second)
	s.want("table", "")
	s.Restart(2)
	s.Send(0, "70:2 130:0")
	s.Wait(time.Second)
	s.want("file", "60=2")
}

func TestRowsWaitInTheCheckpointWhileASinkIsDown(t *testing.T) {
	s := start(t, 1)
	s.Down = true
	s.Send(0, "10:1 70:2 130:0")
	s.Wait(time.Second)
	s.Job.Graph.Sinks[0].Table.Columns[1].Name = "renamed"
	s.wantRefusal("--reset table")
	s.Job.Graph.Sinks[0].Table.Columns[1].Name = "n"

	s.Down = false
	s.Restart(3)
	s.Wait(0)
	s.want("table", "0=1 60=2")
}

func TestADownSinkHoldsTheReadersBack(t *testing.T) {
	s := start(t, 1, "watermark.idle_timeout=off")
	s.Down, s.Whole = true, true
	const events = 600_000 // each makes two rows
	p := s.Partition("events", 0)
	for i := range events {
		p.Add(`{"n":1,"t":` + strconv.Itoa(60*i) + "}")
	}
	s.Wait(0)
	if p.Read > events/2 {
		t.Errorf("read %d records while the sink was down", p.Read)
	}
	for s.Down = false; p.Read < events; {
		s.Wait(0)
	}
	if s.Wait(time.Second); len(s.Tables["table"]) != events-1 {
		t.Errorf("the table has %d rows, want %d", len(s.Tables["table"]), events-1)
	}
}

func TestEndedStateTakesNoMoreInput(t *testing.T) {
	s := start(t, 1)
	s.Send(0, "10:1")
	s.Job.Options.Bounded = true
	for range 2 {
		if err := s.World.Run(t.Context(), s.Job, nil); err != nil {
			t.Fatal(err)
		}
		s.want("file", "0=1")
	}
	s.Send(0, "20:2")
	if err := s.World.Run(t.Context(), s.Job, nil); err == nil || !strings.Contains(err.Error(), "takes no more") {
		t.Errorf("got %v", err)
	}
	s.Send(1, "30:4")
	s.wantRefusal("events1 is new")
}

func TestSkipMakesOneRecordInvalid(t *testing.T) {
	s := start(t, 2)
	s.Job.Options.Skip = []string{"events:1:1"}
	s.Restart(1)
	s.Send(0, "10:1 20:2 70:0")
	s.Send(1, "10:4 20:8 70:0")
	s.Wait(time.Second)
	s.want("file", "0=7")
	if got := string(s.Output["invalid"]); !strings.Contains(got, `--skip`) || !strings.Contains(got, `\"n\":8`) {
		t.Errorf("invalid records: %s", got)
	}
}

func TestARestartDoesNotForgetInvalidRecords(t *testing.T) {
	s := start(t, 1)
	for range 100 {
		s.Partition("events", 0).Add("{")
	}
	s.Wait(0)
	s.Partition("events", 0).Add("{")
	for range 2 {
		s.Restart(1)
		if err := s.Pass(t.Context(), s.Live, 0); err == nil || !strings.Contains(err.Error(), "max_invalid") {
			t.Errorf("got %v", err)
		}
	}
}

func TestForeignAndNewerStateIsRefused(t *testing.T) {
	s := start(t, 1)
	s.Job.Graph.Name = "other"
	s.wantRefusal(`that of the job "clock"`)
	s.Store.Entries["manifest"] = []byte(`{"Version":99,"Sources":7}`)
	s.wantRefusal("format 99")
}
