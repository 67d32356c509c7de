package embedded

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/streamtest"
)

func TestDeletesSurviveARestart(t *testing.T) {
	j := NewEmbeddedJob()
	run := streamtest.Start(t, j)
	moves, balances := streamtest.In(run, j.Sources.Moves), streamtest.Out(run, j.Sinks.Balances)
	moves.SendAt(Balance{"a", 5}, at(1))
	moves.SendAt(Balance{"b", 1}, at(2))
	j.Options.Parallelism = 4
	run.Restart()
	moves.SendAt(Balance{"b", 2}, at(3))
	moves.SendAt(Balance{"a", -5}, at(4))
	balances.Want(Balance{"b", 3})
	want := []streamtest.Change[Balance]{
		{Row: Balance{"a", 5}, Time: at(1)}, {Row: Balance{"b", 1}, Time: at(2)},
		{Row: Balance{"b", 3}, Time: at(3)}, {Row: Balance{Key: "a"}, Time: at(4), Deleted: true},
	}
	if diff := cmp.Diff(want, balances.Changes()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyWatermarkMovesASourceWithNoBound(t *testing.T) {
	j := NewEmbeddedJob()
	run := streamtest.Start(t, j)
	moves, hourly := streamtest.In(run, j.Sources.Moves), streamtest.Out(run, j.Sinks.Hourly)
	moves.SendAt(Balance{"a", 1}, at(9000))
	run.Advance(time.Hour)
	run.Restart()
	moves.SendAt(Balance{"a", 2}, at(0))
	moves.Watermark(at(3599))
	hourly.Want()
	moves.Watermark(at(3600))
	moves.Watermark(at(0))
	run.Restart()
	moves.SendAt(Balance{"a", 4}, at(1))
	hourly.Want(Total{"a", at(3600), 2})
	if diff := cmp.Diff([]Balance{{"a", 4}}, streamtest.Late[Balance](run, "hourly")); diff != "" || !hourly.Watermark().Equal(at(3600)) {
		t.Error(diff, hourly.Watermark())
	}
}

func TestRowsOfDecodedRecordsAreSafeToKeep(t *testing.T) {
	j := NewEmbeddedJob()
	run := streamtest.Start(t, j)
	streamtest.In(run, j.Sources.Events).SendJSON(
		`{"Key":"\u0061","At":"1999-01-01T00:00:01Z","Tags":["\u0078"]}`,
		`{"Key":"\u0062","At":"1999-01-01T00:00:02Z","Tags":["\u0079"]}`,
	)
	streamtest.Out(run, j.Sinks.Tagged).Want(Event{Key: "a", At: new(at(1)), Tags: []string{"x"}}, Event{Key: "b", At: new(at(2)), Tags: []string{"y"}})
}
