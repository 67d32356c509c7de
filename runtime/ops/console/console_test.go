package console

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

var start = time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)

func report() status.Report {
	return status.Report{
		Job: "j", Phase: status.Running, Started: start, At: start.Add(2 * time.Second), Summary: "It waits.",
		Sources: []status.Source{{
			Node: status.Node{Name: "in", Kind: "file", Rows: 5000, Rate: 2500, Load: 0.5, Pressure: status.OK}, Invalid: 1,
			Partitions: []status.Partition{{Name: "a\n\x1b[2J", State: status.Reading, Offset: 5001, Lag: -1, Watermark: start, Done: 1, Size: 4}},
		}},
		Sinks:    []status.Sink{{Node: status.Node{Name: "out", Kind: "file", Rows: 7, Pressure: status.OK}, Samples: []status.Sample{{Text: "private"}}}},
		Findings: []status.Finding{{Level: status.Note, Code: "code", Text: "Text.", Advice: "Advice."}},
	}
}

func TestDescribe(t *testing.T) {
	want := `j: running, up 2s
It waits.

note (code): Text.
  Advice.

NAME  KIND  ROWS   A SECOND  BUSY  BACKPRESSURE  NOTES
in    file  5,000  2,500     50%   OK            1 invalid
out   file  7      0         0%    OK            not written to yet

PARTITION  STATE    OFFSET  LAG  WATERMARK
a  [2J     reading  5,001   -    2026-01-01T10:00:00Z
`
	if diff := cmp.Diff(want, Describe(report())); diff != "" {
		t.Error(diff)
	}
}

func TestTheBarStaysBelowTheLog(t *testing.T) {
	var screen strings.Builder
	p := Progress{Terminal: &screen}
	p.Show(report())
	_, _ = p.Write([]byte("a line\n"))
	p.Finish(report())
	const bar = wrapOff + "████░░░░░░░░░░░░  25%  5,000 events, 2,500/s, 6s left" + wrapOn
	want := bar + clearLine + "a line\n" + bar + clearLine + "j: read 5,000 events in 2s (2,500/s), wrote 7 rows; 0 late, 1 invalid\n"
	if diff := cmp.Diff(want, screen.String()); diff != "" {
		t.Error(diff)
	}
}

func TestASpoolWaitsForNoReaderAndCountsWhatItDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lines = 5000
		line, dropped := strings.Repeat("x", 1023)+"\n", 0
		in, out := io.Pipe()
		s := NewSpool(out, func(n int) { dropped += n })
		for range lines {
			_, _ = io.WriteString(s, line)
		}
		s.Flush(time.Minute) // it gives up
		go func() { s.Flush(time.Minute); _ = out.Close() }()
		got, _ := io.ReadAll(in)
		if string(got) != strings.Repeat(line, lines-dropped) || len(got) < spoolBytes || len(got) > 2*spoolBytes {
			t.Errorf("%d bytes are written, and %d lines dropped", len(got), dropped)
		}
	})
}

func TestJSONSpellsTimesAndDurations(t *testing.T) {
	var line strings.Builder
	r := slog.NewRecord(start, slog.LevelInfo, "m", 0)
	r.Add("after", time.Minute, "watermark", eventtime.FromTime(start), "n", 3, "cause", io.EOF)
	if err := JSONHandler(&line).Handle(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	want := `{"time":"2026-01-01T10:00:00Z","level":"INFO","msg":"m","after":"1m0s","watermark":"2026-01-01T10:00:00Z","n":3,"cause":"EOF"}` + "\n"
	if diff := cmp.Diff(want, line.String()); diff != "" {
		t.Error(diff)
	}
}

func TestLimit(t *testing.T) {
	var lines strings.Builder
	log := Limit(slog.New(slog.NewTextHandler(&lines, nil))).With("job", "j").Handler()
	say := func(at time.Time, sink string) {
		r := slog.NewRecord(at, slog.LevelWarn, "down", 0)
		if r.Add("sink", sink); log.Handle(t.Context(), r) != nil {
			t.Fatal("cannot log")
		}
	}
	for range 100 {
		say(start, "a")
	}
	say(start, "b")
	say(start.Add(time.Minute), "a")
	if got := lines.String(); strings.Count(got, "sink=a") != 11 || strings.Count(got, "sink=b") != 1 || !strings.HasSuffix(got, "sink=a dropped=90\n") {
		t.Error(got)
	}
}

func TestDescribeCluster(t *testing.T) {
	text := Describe(status.Report{
		Cluster: &status.Cluster{ID: "c1", Instance: "a", Instances: 2, Shards: 4, Owned: []status.Shard{
			{Number: 1, Epoch: 7, Phase: status.Running, Checkpoint: 9, FirstGroup: 32, LastGroup: 63, Partitions: []string{"t/1", "t/5"}},
		}},
		Sources: []status.Source{{Node: status.Node{Name: "orders"}, Elsewhere: &status.Elsewhere{Shard: 3, Watermark: time.Unix(60, 0)}}},
	})
	for _, want := range []string{"instance a, one of 2 in cluster c1, owns 1 of 4 shards", "1 running 7 9 32-63 t/1, t/5", "orders in shard 3 elsewhere - - 1970-01-01T00:01:00Z"} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
