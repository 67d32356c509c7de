package sinktest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// Totals is the table that Compare writes to.
var Totals = connector.Table{Key: []int{0, 1}, Columns: []column{
	{Name: "category", Type: connector.Text}, {Name: "window_end", Type: connector.Int}, {Name: "amount", Type: connector.Float},
}}

// A Total is one of its rows.
type Total struct {
	Category  string
	WindowEnd int64
	Amount    float64
}

// Compare measures a sink against a tight loop, which writes batches of 1,000 new rows to a table that another sink made.
// They take turns, so that a busy machine slows both alike.
func Compare(b *testing.B, store Store, newLoop func(*Sink) func([]Total) error) {
	const batch, batches = 1000, 10
	sink, loop := store.New(b, Totals).Open(), newLoop(store.New(b, Totals).Open())
	totals, rows := make([]Total, batch*batches), make([]connector.Row, batch*batches)
	var inSink, inLoop time.Duration
	for written := 0; b.Loop(); written += len(totals) {
		for i := range totals {
			t := Total{fmt.Sprint("category-", i*7919%batch), int64(1700000000000 + (written+i)/batch*60000), float64(i) * 1.07}
			totals[i], rows[i] = t, sink.Row(t.Category, int(t.WindowEnd), t.Amount)
		}
		checkpoint, start := Rows(rows...), time.Now()
		if err := sink.Writer.Write(b.Context(), uint64(written+1), checkpoint); err != nil {
			b.Fatal(err)
		}
		inSink, start = inSink+time.Since(start), time.Now()
		for some := range slices.Chunk(totals, batch) {
			if err := loop(some); err != nil {
				b.Fatal(err)
			}
		}
		inLoop += time.Since(start)
	}
	b.ReportMetric(float64(b.N*len(totals))/inSink.Seconds(), "rows/s")
	b.ReportMetric(float64(b.N*len(totals))/inLoop.Seconds(), "loop-rows/s")
	b.ReportMetric(100*inLoop.Seconds()/inSink.Seconds(), "%-of-loop")
}
