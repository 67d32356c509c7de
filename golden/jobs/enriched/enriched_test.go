package enriched

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/streamtest"
)

func at(second int64) time.Time { return time.Unix(second, 0) }

func TestTableChangesAndLookupsAreAwaited(t *testing.T) {
	j := NewEnrichedJob()
	run := streamtest.Start(t, j)
	orders, countries := streamtest.In(run, j.Sources.Orders), streamtest.In(run, j.Sources.Countries)
	countries.Send(Country{"fr", "France"}, Country{"xx", ""})
	orders.SendAt(Order{"1", "fr"}, at(1))
	orders.SendAt(Order{"2", "xx"}, at(2))
	run.Restart()
	orders.SendAt(Order{"3", "fr"}, at(3))
	countries.Delete(Country{Code: "fr"})
	orders.SendAt(Order{"4", "fr"}, at(4))
	streamtest.Out(run, j.Sinks.Labels).Want(Label{"1", "FRANCE"}, Label{"3", "FRANCE"})
	if diff := cmp.Diff([]Label{{ID: "2"}}, streamtest.Failed[Label](run, "loud")); diff != "" {
		t.Error(diff)
	}
}

func TestLateEventsOfAJoinKeepTheirTypes(t *testing.T) {
	j := NewEnrichedJob()
	run := streamtest.Start(t, j)
	orders, payments := streamtest.In(run, j.Sources.Orders), streamtest.In(run, j.Sources.Payments)
	orders.Watermark(at(100))
	payments.Watermark(at(100))
	orders.SendAt(Order{ID: "1"}, at(1))
	payments.SendAt(Payment{"1"}, at(2))
	run.Finish()
	streamtest.Out(run, j.Sinks.Late).Want(Order{ID: "1"}, Payment{"1"})
}

// cancelled runs a job that has accepted 5,000 orders and is asked to stop.
func cancelled(ctx context.Context) (labels int, err error) {
	j := NewEnrichedJob()
	j.Options.Log = slog.New(slog.DiscardHandler)
	j.Sinks.Labels.OnRow(func(Label, time.Time) error { labels++; return nil })
	j.Sinks.Late.OnRow(func(any, time.Time) error { return nil })
	ctx, cancel := context.WithCancel(ctx)
	err = j.Sources.Countries.Send(ctx, Country{"fr", "France"})
	for i := range int64(5000) {
		err = errors.Join(err, j.Sources.Orders.SendAt(ctx, Order{"1", "fr"}, at(i)))
	}
	cancel()
	err = errors.Join(err, j.Run(ctx))
	return labels, err
}

func TestCancelWithNoStateWaitsForLookups(t *testing.T) {
	if labels, err := cancelled(t.Context()); err != nil || labels != 5000 {
		t.Errorf("%d labels of 5000, and %v", labels, err)
	}
}

func TestCancelWithNoStateFailsIfLookupsTakeTooLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		labels, err := cancelled(context.WithValue(t.Context(), pauseKey{}, 300*time.Millisecond))
		if err == nil || !strings.Contains(err.Error(), "with no state those are lost") {
			t.Errorf("%d labels of 5000, and %v", labels, err)
		}
		time.Sleep(time.Second) // for the calls, which ignore their context
	})
}
