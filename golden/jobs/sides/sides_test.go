package sides

import (
	"fmt"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/rows"
	"github.com/streamgen/streamgen/golden/internal/sim"
)

const (
	first   = `{"id":1,"note":"n","code":"a","items":["x"],"tags":{"t":1},"at":"2020-01-01T00:00:10Z"}`
	second  = `{"id":2,"code":"b","at":"2020-01-01T00:00:20Z"}`
	tardy   = `{"id":3,"code":"b","at":"2020-01-01T00:00:15Z"}`
	payment = `{"at":"2020-01-01T00:00:10Z","order":1,"code":"a","cents":1.25}`
	orphan  = `{"at":"2020-01-01T00:00:30Z","order":null,"code":"a","cents":2.5}`
	overdue = `{"at":"2020-01-01T00:00:25Z","order":2,"code":"b","cents":3.75}`
	paid    = `{"id":1,"code":"a","cents":1.25,"double":250,"missing":false}`
	unpaid  = `{"id":2,"code":"b","cents":null,"double":null,"missing":true}`
)

func TestRows(t *testing.T) {
	both := func(order, payment string) string { return fmt.Sprintf(`{"order":%s,"payment":%s}`, order, payment) }
	want := map[string][]string{
		"paid": {paid, unpaid}, "paid-table": {paid, unpaid}, "late": {tardy, overdue}, "late-file": {tardy, overdue},
		"both":   {both(first, payment), both(second, "null"), both("null", orphan)},
		"either": {`{"code":"a","at":10,"same":true}`, `{"code":"b","at":20,"same":false}`, `{"code":"a","at":30,"same":false}`},
		"copies": {`{"order":` + first + `,"cents":125}`, `{"order":` + second + `,"cents":null}`},
		"passed": {first}, "names": {`{"text":"n<x>a00:00:10"}`}, "listed": {paid}, "nothing": {"{}", "{}"},
		"counts": {`{"code":"a","n":1}`, `{"code":"a","n":2}`}, "counts-table": {`{"code":"a","n":2}`},
		"tally": {`{"text":"second"}`}, "trail": {`{"text":"a"}`, `{"text":"ab"}`, `{"text":"abb"}`}, "empty": {"{}", "{}"},
		"codes": {`{"text":"a"}`, `{"text":"b"}`}, "firsts": {first, second},
	}
	for seed := range uint64(10) {
		w := sim.New(seed)
		for source, records := range map[string][]string{"new-orders": {first, second, tardy}, "payments": {payment, orphan, overdue}, "last": {payment, orphan}} {
			for _, record := range records {
				w.Partition(source, 0).Add(record)
			}
		}
		j := w.Connect(NewSidesJob())
		j.Options.Parallelism, j.Options.Bounded = 2, true
		if err := w.Crash(t.Context(), j, int(seed), nil); err != nil {
			t.Fatal(err)
		}
		for _, sink := range j.Graph.Sinks {
			if diff := rows.Diff([]byte(strings.Join(want[sink.Name], "\n")), w.Lines(sink.Name)); diff != "" {
				t.Fatalf("seed %d, %s (-want +got):\n%s", seed, sink.Name, diff)
			}
		}
	}
}
