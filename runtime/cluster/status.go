package cluster

import (
	"maps"
	"slices"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/ops/status"
	"github.com/streamgen/streamgen/runtime/state"
)

// Status returns the facts about the instance's shards. Any goroutine may ask.
func (in *Instance) Status() status.Report {
	in.mu.Lock()
	cluster, runs := &status.Cluster{Instance: in.Instance.Name, Instances: in.instances, Owned: []status.Shard{}}, map[int]*held{}
	if c := in.charter; c != nil {
		cluster.ID, cluster.Shards = c.ID, c.Shards
	}
	for number, h := range in.holders {
		if !h.lost {
			runs[number] = h.held
		}
	}
	in.mu.Unlock()

	var reports []status.Report
	for _, number := range slices.Sorted(maps.Keys(runs)) {
		shard := status.Shard{Number: number, Phase: status.Starting, FirstGroup: state.Groups, Partitions: []string{}}
		for group := range state.Groups {
			if engine.ShardOf(group, cluster.Shards) == number {
				shard.FirstGroup, shard.LastGroup = min(shard.FirstGroup, group), group
			}
		}
		if run := runs[number]; run != nil {
			report := run.Status()
			describe(&shard, run, report)
			reports = append(reports, report)
		}
		cluster.Owned = append(cluster.Owned, shard)
	}
	report := status.Merge(reports)
	report.Job, report.Cluster = in.Remote.Job, cluster
	return report
}

func describe(shard *status.Shard, run *held, report status.Report) {
	shard.Phase, shard.Epoch = status.Running, run.Shard.Epoch
	if recent := report.Checkpoints.Recent; len(recent) > 0 {
		shard.Checkpoint = recent[0].Number
	}
	for _, source := range report.Sources {
		for _, p := range source.Partitions {
			shard.Partitions = append(shard.Partitions, p.Name)
		}
	}
}
