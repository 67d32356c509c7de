package monitor

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// instance owns shards that have each run since the second given, at 100 events a second and half busy.
func instance(second int, since ...int) status.Report {
	var shards []status.Report
	for _, began := range since {
		r := healthy(second - began)
		r.Workers = []status.Worker{{Busy: status.Seconds(second-began) / 2}}
		shards = append(shards, r)
	}
	r := status.Merge(shards)
	r.Phase, r.Started, r.At = status.Running, start, at(second)
	r.Cluster = &status.Cluster{Instances: 2, Shards: 4, Owned: make([]status.Shard, len(since))}
	return r
}

func TestShardsComeAndGo(t *testing.T) {
	m := New("j", start, defaults(t, nil), quiet())
	defer m.Close()
	var rows int64
	second := 0
	for _, since := range [][]int{{0}, {0, 10, 10}, {10}, {}, {40, 40}} {
		for range 10 {
			second++
			m.Observe(instance(second, since...))
			for _, s := range m.Report().Sources {
				if s.Rows < rows || s.Rate < 0 || s.Rate > 300 {
					t.Fatalf("second %d: %d rows after %d, at %v a second", second, s.Rows, rows, s.Rate)
				}
				rows = s.Rows
			}
		}
		r := m.Report()
		if p := r.History[len(r.History)-1]; len(since) > 0 && (p.Events != 100*float64(len(since)) || p.Load != 0.5) {
			t.Errorf("with %d shards: %+v", len(since), p)
		}
		if standby := "This instance owns none of the 4 shards, and stands by to take over."; (len(since) == 0) != (r.Summary == standby) {
			t.Errorf("with %d shards: %s", len(since), r.Summary)
		}
	}
	if want := int64(1000 + 3000 + 900 + 2000); rows != want { // less the second in which two left
		t.Errorf("got %d rows, want %d", rows, want)
	}
}

func TestWaitingForAnotherShard(t *testing.T) {
	const window = "The window of stats that ends at 10:01:00 UTC waits for "
	for want, elsewhere := range map[string]status.Elsewhere{
		"shard 3, on another instance, whose watermark of orders is at 10:00:20 UTC.":                                 {Shard: 3, Watermark: at(20), Heard: at(99)},
		"shard 3, on another instance, whose watermark of orders is at 10:00:20 UTC; it was last heard from 30s ago.": {Shard: 3, Watermark: at(20), Heard: at(70)},
		"shard 3, on another instance, which has no watermark of orders yet; it has not been heard from.":             {Shard: 3},
	} {
		m, r := New("j", start, defaults(t, nil), quiet()), instance(100, 0)
		r.Sources[0].Elsewhere = &elsewhere
		m.Observe(r)
		m.Close()
		if diff := cmp.Diff(window+want, m.Report().Summary); diff != "" {
			t.Error(diff)
		}
	}
}
