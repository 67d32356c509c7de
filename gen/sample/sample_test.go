package sample

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/gen"
	"github.com/streamgen/streamgen/spec"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestClockPassesWindowsThenGoesLive(t *testing.T) {
	for _, size := range []time.Duration{time.Millisecond, time.Minute, 24 * time.Hour} {
		clock := NewClock(&spec.Job{Streams: []*spec.Stream{{}, {Window: &spec.Window{Size: size}}}}, time.Second)
		history := clock.History(now)
		if first, last := history[0], history[len(history)-1]; now.Sub(first) < 3*size+time.Second || !last.Equal(now) {
			t.Errorf("%v: the history runs from %v to %v", size, first, last)
		}
		if !slices.IsSortedFunc(history, time.Time.Compare) {
			t.Errorf("%v: time goes back", size)
		}
		for range catchUpTicks {
			clock.Next(now)
		}
		if live := clock.Next(now); len(live) != 1 || !live[0].Equal(now) {
			t.Errorf("%v: after catching up, got %v", size, live)
		}
	}
}

func TestClockFallsSilentSoThatSessionsEnd(t *testing.T) {
	const gap = 15 * time.Minute
	history := NewClock(&spec.Job{Streams: []*spec.Stream{{Window: &spec.Window{Kind: spec.Session, Size: gap}}}}, time.Second).History(now)
	silences := 0
	for i := range len(history) - 1 {
		if history[i+1].Sub(history[i]) > gap+maxDisorder {
			silences++
		}
	}
	if last := history[len(history)-1]; silences != pastWindows || !last.Equal(now) {
		t.Errorf("%d silences, up to %v", silences, last)
	}
}

func TestRecordsFitTheirType(t *testing.T) {
	job, err := gen.Generate("testdata/job")
	if err != nil {
		t.Fatal(err)
	}
	const bound, count = time.Second, 500
	records := New(job, "orders", bound)
	seen := map[string]int{}
	for range count {
		record := records.At(now)
		var o struct {
			OrderID, Side, Link, Channel, Local string
			Amount                              json.Number
			Small                               int8
			Quoted                              int `json:",string"`
			IsTest                              bool
			Meta                                struct{ Micros int64 }
			Items                               []struct{ Price float64 }
		}
		if err := json.Unmarshal(record.Value, &o); err != nil {
			t.Fatalf("%s: %v", record.Value, err)
		}
		_, cents, _ := strings.Cut(o.Amount.String(), ".")
		link, _ := url.Parse(o.Link)
		early := now.Sub(time.UnixMicro(o.Meta.Micros))
		if early < 0 || early >= bound || len(cents) != 2 || link.Host == "" || o.Items[0].Price <= 0 || len(record.Key) == 0 ||
			!strings.HasPrefix(o.Local, "01/03/2026 ") || o.Local[11:] != "20:00" && o.Local[11:] != "19:59" {
			t.Fatalf("implausible: %s", record.Value)
		}
		if seen[o.OrderID]++; seen[o.OrderID] > 1 {
			t.Fatalf("%s came twice", o.OrderID)
		}
		seen[o.Side]++
		seen[o.Channel]++
		if o.IsTest {
			seen["test"]++
		}
	}
	if seen["bid"]+seen["ask"] != count || seen["kiosk"] == 0 || seen["kiosk"] == count || seen["test"] == 0 || seen["test"] > count/4 {
		t.Errorf("bid %d, ask %d, kiosk %d, test %d, of %d", seen["bid"], seen["ask"], seen["kiosk"], seen["test"], count)
	}
}

func TestUnitsWithoutTags(t *testing.T) {
	job, err := gen.Generate("testdata/job")
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"Milli":0,"Sec":1772366400,"SentAt":1772366400000}`
	if got := string(New(job, "ticks", 0).At(now).Value); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
