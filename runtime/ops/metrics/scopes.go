package metrics

import (
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

var job = scope[*status.Report]{nil, func(r *status.Report, visit func(*status.Report, ...string)) { visit(r) }}

var build = scope[int]{[]string{"version"}, func(_ *status.Report, visit func(int, ...string)) { visit(1, version()) }}

// version is that of streamgen's module in this binary.
var version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/streamgen/streamgen" && module.Replace == nil && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})

var phases = scope[bool]{[]string{"phase"}, func(r *status.Report, visit func(bool, ...string)) {
	for _, phase := range []status.Phase{status.Starting, status.Running, status.Stopping} {
		visit(r.Phase == phase, string(phase))
	}
}}

var nodes = scope[status.Node]{[]string{"role", "name"}, func(r *status.Report, visit func(status.Node, ...string)) {
	for _, s := range r.Sources {
		visit(s.Node, "source", s.Name)
	}
	for _, s := range r.Steps {
		visit(s.Node, "step", s.Name)
	}
	for _, s := range r.Sinks {
		visit(s.Node, "sink", s.Name)
	}
}}

var sources = scope[status.Source]{[]string{"source"}, func(r *status.Report, visit func(status.Source, ...string)) {
	for _, s := range r.Sources {
		visit(s, s.Name)
	}
}}

var partitionStates = scope[int]{[]string{"source", "state"}, func(r *status.Report, visit func(int, ...string)) {
	for _, s := range r.Sources {
		// Every state has a series, so that a query sees it go back to 0.
		counts := map[status.PartitionState]int{
			status.Reading: 0, status.CaughtUp: 0, status.Idle: 0, status.Paused: 0,
			status.Unreachable: 0, status.Uncommitted: 0, status.Finished: 0,
		}
		for _, p := range s.Partitions {
			if p.State != "" {
				counts[p.State]++
			}
		}
		for state, count := range counts {
			visit(count, s.Name, string(state))
		}
	}
}}

// Only a topic's partitions have series of their own: there is no limit to the files of an archive.
var partitions = scope[status.Partition]{[]string{"source", "topic", "partition"}, func(r *status.Report, visit func(status.Partition, ...string)) {
	for _, s := range r.Sources {
		for _, p := range s.Partitions {
			if p.Topic != "" {
				visit(p, s.Name, p.Topic, strconv.Itoa(p.Number))
			}
		}
	}
}}

var topics = scope[status.Topic]{[]string{"source", "topic"}, func(r *status.Report, visit func(status.Topic, ...string)) {
	for _, s := range r.Sources {
		for _, t := range s.Topics {
			visit(t, s.Name, t.Name)
		}
	}
}}

var steps = scope[status.Step]{[]string{"step"}, func(r *status.Report, visit func(status.Step, ...string)) {
	for _, s := range r.Steps {
		visit(s, s.Name)
	}
}}

type sink struct {
	status.Sink
	now time.Time
}

var sinks = scope[sink]{[]string{"sink"}, func(r *status.Report, visit func(sink, ...string)) {
	for _, s := range r.Sinks {
		visit(sink{s, r.At}, s.Name)
	}
}}

type worker struct {
	status.Worker
	now time.Time
}

var workers = scope[worker]{[]string{"worker"}, func(r *status.Report, visit func(worker, ...string)) {
	for i, w := range r.Workers {
		visit(worker{w, r.At}, strconv.Itoa(i))
	}
}}

var checkpoints = scope[*status.Report]{nil, func(r *status.Report, visit func(*status.Report, ...string)) {
	if r.Checkpoints.Enabled {
		visit(r)
	}
}}

var lastCheckpoint = scope[status.Checkpoint]{nil, func(r *status.Report, visit func(status.Checkpoint, ...string)) {
	if len(r.Checkpoints.Recent) > 0 {
		visit(r.Checkpoints.Recent[0])
	}
}}

var alerts = scope[bool]{[]string{"alert"}, func(r *status.Report, visit func(bool, ...string)) {
	for _, a := range r.Alerts {
		visit(a.Firing, a.Name)
	}
}}

var findings = scope[int]{[]string{"code", "level"}, func(r *status.Report, visit func(int, ...string)) {
	counts := map[[2]string]int{}
	for _, f := range r.Findings {
		counts[[2]string{f.Code, string(f.Level)}]++
	}
	for labels, count := range counts {
		visit(count, labels[:]...)
	}
}}

var cluster = scope[*status.Cluster]{nil, func(r *status.Report, visit func(*status.Cluster, ...string)) {
	if r.Cluster != nil {
		visit(r.Cluster)
	}
}}

var shards = scope[status.Shard]{[]string{"shard"}, func(r *status.Report, visit func(status.Shard, ...string)) {
	if r.Cluster != nil {
		for _, s := range r.Cluster.Owned {
			visit(s, strconv.Itoa(s.Number))
		}
	}
}}

var elsewhere = scope[*status.Elsewhere]{[]string{"source", "shard"}, func(r *status.Report, visit func(*status.Elsewhere, ...string)) {
	for _, s := range r.Sources {
		if s.Elsewhere != nil {
			visit(s.Elsewhere, s.Name, strconv.Itoa(s.Elsewhere.Shard))
		}
	}
}}
