package streamtest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/jobs/swapped"
	"github.com/streamgen/streamgen/runtime/streamtest"
)

func at(second int) time.Time { return time.Date(2026, 1, 1, 0, 0, second, 0, time.UTC) }

func sale(amount, second int) swapped.Sale {
	return swapped.Sale{Shop: "a", Amount: amount, Time: at(second)}
}

func firstMinute(amount float64) swapped.Total {
	return swapped.Total{Shop: "a", End: at(60), Amount: amount}
}

func TestOnlyDatabasesSeePreviews(t *testing.T) {
	j := swapped.NewSwappedJob()
	run := streamtest.Start(t, j, streamtest.Clock(at(0)))
	sales, db, topic := streamtest.In(run, j.Sources.Sales), streamtest.Out(run, j.Sinks.Db), streamtest.Out(run, j.Sinks.Topic)
	sales.Send(sale(1, 0))
	run.Advance(59 * time.Second)
	db.Want()
	run.Advance(2 * time.Second)
	db.Want(firstMinute(0.1))
	topic.Want()
	run.Restart()
	sales.Send(sale(2, 59))
	run.Finish()
	run.Restart()
	db.Want(firstMinute(0.3))
	topic.Want(firstMinute(0.3))
	if got := len(db.Changes()); got != 2 || !run.Now().Equal(at(61)) {
		t.Errorf("%d writes by %s, want 2 by %s", got, run.Now(), at(61))
	}
}

func TestLateAndInvalidRecordsShowAndLeaveNoFiles(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("TMPDIR", dir)
	j := swapped.NewSwappedJob()
	run := streamtest.Start(t, j, streamtest.Clock(at(100)))
	sales := streamtest.In(run, j.Sources.Sales)
	sales.SendRecord(streamtest.Record{Key: "k", Value: `{"shop":"a","amount":1,"time":"2026-01-01T00:01:10Z"}`})
	sales.SendJSON(`{"shop":`)
	sales.Send(sale(2, 59), sale(3, 7200))
	keyed := sale(1, 70)
	keyed.Key = "k"
	streamtest.Out(run, j.Sinks.All).Want(keyed, sale(2, 59))
	if diff := cmp.Diff([]swapped.Sale{sale(2, 59)}, streamtest.Late[swapped.Sale](run, "totals")); diff != "" {
		t.Error(diff)
	}
	if got := sales.Invalid(); len(got) != 2 || got[0].Raw != `{"shop":` || got[0].Offset != 1 || !strings.Contains(got[1].Reason, "max_future") {
		t.Errorf("invalid records: %+v", got)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the run has left %v", left)
	}
}

func TestAFailureLeavesTheLastCheckpoint(t *testing.T) {
	j := swapped.NewSwappedJob()
	run := streamtest.Start(t, j)
	sales := streamtest.In(run, j.Sources.Sales)
	sales.Send(sale(10, 0))
	run.Restart()
	if err := run.Try(func() { sales.Send(sale(20, 1), sale(0, 2)) }); err == nil || !strings.Contains(err.Error(), "offset 2: panic") {
		t.Fatalf("got %v, want the panic of offset 2", err)
	}
	run.Restart()
	run.Finish()
	streamtest.Out(run, j.Sinks.Topic).Want(firstMinute(1))
	streamtest.Out(run, j.Sinks.All).Want(sale(10, 0))
}

func TestRowsThatTheRealSinkRefusesFail(t *testing.T) {
	for shop, says := range map[string]string{"shares": "cannot encode a row for shares: field Amount", "ratios": "sink ratios: column amount"} {
		j := swapped.NewSwappedJob()
		run := streamtest.Start(t, j)
		sales := streamtest.In(run, j.Sources.Sales)
		sales.Send(swapped.Sale{Shop: shop, Amount: 2, Time: at(0)})
		if err := run.Try(func() { sales.Send(swapped.Sale{Shop: shop, Amount: 1, Time: at(1)}) }); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestRowsThatTheRealSinkSkipsAreLeftOut(t *testing.T) {
	j := swapped.NewSwappedJob()
	j.Options.Set = []string{"sinks.ratios.on_error=skip"}
	run := streamtest.Start(t, j)
	streamtest.In(run, j.Sources.Sales).Send(swapped.Sale{Shop: "ratios", Amount: 1, Time: at(0)}, swapped.Sale{Shop: "ratios", Amount: 3, Time: at(1)})
	streamtest.Out(run, j.Sinks.Ratios).Want(swapped.Total{Shop: "ratios", End: at(1), Amount: 0.5})
}

// complaints is a test that keeps its errors.
type complaints struct {
	testing.TB
	text string
}

func (c *complaints) Errorf(format string, args ...any) { c.text += fmt.Sprintf(format, args...) }

func TestWantCountsEachRow(t *testing.T) {
	for says, want := range map[string][]swapped.Sale{
		"":                                      {sale(2, 0), sale(1, 0), sale(1, 0)},
		"has 2 of the 2 rows wanted, and 1 oth": {sale(1, 0), sale(2, 0)},
		"has 2 of the 3 rows wanted, and 1 oth": {sale(1, 0), sale(2, 0), sale(2, 0)},
	} {
		c, j := &complaints{TB: t}, swapped.NewSwappedJob()
		run := streamtest.Start(c, j)
		streamtest.In(run, j.Sources.Sales).Send(sale(1, 0), sale(1, 0), sale(2, 0))
		if streamtest.Out(run, j.Sinks.All).Want(want...); !strings.Contains(c.text, says) || says == "" && c.text != "" {
			t.Errorf("Want said %q, want %q", c.text, says)
		}
	}
}

func TestOtherConnectorsAreOutOfReachOutsideATest(t *testing.T) {
	err := swapped.NewSwappedJob().Sources.Sales.Send(t.Context(), sale(1, 0))
	if err == nil || !strings.Contains(err.Error(), "source sales: its connector is not go") {
		t.Errorf("got %v", err)
	}
}
