package main

import (
	"testing"
	"time"

	"github.com/streamgen/streamgen/examples/internal/exampletest"
	"github.com/streamgen/streamgen/runtime/streamtest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func at(minute int) time.Time { return time.Date(2026, 1, 1, 9, minute, 0, 0, time.UTC) }

func TestSample(t *testing.T) {
	type printed struct {
		ID     string
		Amount float64
		Due    time.Time
	}
	exampletest.Want(t, []printed{{"o2", 250, at(17)}, {"o3", 42.5, at(20)}})
}

func TestAnOrderIsUnpaidOnlyOnceBothSidesArePastItsDeadline(t *testing.T) {
	j := NewUnpaidOrdersJob()
	run := streamtest.Start(t, j)
	orders, payments, unpaid := streamtest.In(run, j.Sources.Orders), streamtest.In(run, j.Sources.Payments), streamtest.Out(run, j.Sinks.Out)

	orders.Send(Order{"o1", 100, at(0)})
	orders.Watermark(at(30))
	payments.Watermark(at(15))
	unpaid.Want()
	payments.Watermark(at(16))
	unpaid.Want(Outcome{ID: "o1", Amount: 100, Due: at(15)})
}
