package status

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func at(second int64) time.Time { return time.Unix(second, 0) }

func shard(n int64) Report {
	node := Node{Name: "n", Rows: n, Busy: Seconds(n), Blocked: Seconds(n)}
	return Report{
		Job: "j", At: at(100 + n), Observed: at(90 + n), MemoryBytes: n, SpilledBytes: n, Workers: []Worker{{Busy: Seconds(n)}},
		Sources: []Source{{
			Node: node, Watermark: at(n), Bytes: n, Topics: []Topic{{Name: "t"}}, Elsewhere: &Elsewhere{Shard: 7, Watermark: at(1)},
			Partitions: []Partition{{Number: int(n), Watermark: at(n)}},
		}},
		Steps:       []Step{{Node: node, Watermark: at(n), Next: at(60 * n), Late: n, LateSamples: []Sample{{At: at(n)}}}},
		Sinks:       []Sink{{Node: node, Written: n, LastWrite: at(n), Latency: Seconds(n)}},
		Checkpoints: Checkpoints{Enabled: true, Completed: n, Failing: int(n), Recent: []Checkpoint{{Finished: at(n)}}},
	}
}

func TestMerge(t *testing.T) {
	shards, node := []Report{shard(4), shard(2)}, Node{Name: "n", Rows: 6, Busy: 6, Blocked: 3}
	want := Report{
		Job: "j", At: at(104), Observed: at(92), MemoryBytes: 6, SpilledBytes: 6, Workers: []Worker{{Busy: 4}, {Busy: 2}},
		Sources: []Source{{
			Node: node, Watermark: at(2), Bytes: 6, Topics: []Topic{{Name: "t"}}, Elsewhere: &Elsewhere{Shard: 7, Watermark: at(1)},
			Partitions: []Partition{{Number: 2, Watermark: at(2)}, {Number: 4, Watermark: at(4)}},
		}},
		Steps:       []Step{{Node: node, Watermark: at(2), Next: at(120), Late: 6, LateSamples: []Sample{{At: at(4)}, {At: at(2)}}}},
		Sinks:       []Sink{{Node: Node{Name: "n", Rows: 6, Busy: 3, Blocked: 3}, Written: 6, LastWrite: at(4), Latency: 4}},
		Checkpoints: Checkpoints{Enabled: true, Completed: 6, Failing: 4, Recent: []Checkpoint{{Finished: at(4)}, {Finished: at(2)}}},
	}
	if diff := cmp.Diff(want, Merge(shards), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Report{shard(4), shard(2)}, shards); diff != "" {
		t.Error("the shards' own reports have changed:", diff)
	}
}

func TestOwnShardIsNotElsewhere(t *testing.T) {
	low, high := shard(2), shard(4)
	low.Sources[0].Elsewhere, high.Sources[0].Elsewhere = nil, &Elsewhere{Shard: 2, Watermark: at(2)}
	if got := Merge([]Report{low, high}).Sources[0].Elsewhere; got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestMergeOfNoneHasEmptyLists(t *testing.T) {
	if r := Merge(nil); r.Sources == nil || r.Steps == nil || r.Sinks == nil || r.Workers == nil || r.Checkpoints.Recent == nil {
		t.Errorf("a list would be null in JSON: %#v", r)
	}
}
