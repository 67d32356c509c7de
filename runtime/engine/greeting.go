package engine

import (
	"slices"

	"github.com/streamgen/streamgen/runtime/connector"
)

// After a restart, the stored rows of a table may be stale, and other shards read most of it. So a shard that has opened
// greets the others, and reads no events for that table until each has answered, which it does once it has read its part.
// An answer leaves with those rows, so they reach their owners first.
type greeting struct {
	own      uint64   // this run's first checkpoint, or 0 if the job has no table
	heard    []uint64 // the same of each shard
	answered []uint64 // those, as of the last news
	awaited  []bool   // by shard
}

// greet leaves out a bounded run, since a shard that has ended cannot answer.
func (r *Run) greet() {
	if r.Bounded || !slices.ContainsFunc(r.sources, func(s *source) bool { return s.Table }) {
		return
	}
	n := r.Shard.Count
	r.mail.greeting = greeting{own: r.checkpoints + 1, heard: make([]uint64, n), awaited: slices.Repeat([]bool{true}, n)}
	r.mail.greeting.awaited[r.Shard.Number] = false
}

// answers returns the greetings that have been heard, or nil while a table is loading.
func (r *Run) answers() []uint64 {
	loading := func(p *partition) bool { return !p.loaded && p.status != connector.Finished }
	if slices.ContainsFunc(r.sources, func(s *source) bool { return s.Table && slices.ContainsFunc(s.partitions, loading) }) {
		return nil
	}
	return r.mail.greeting.heard
}

func (r *Run) hearGreeting(shard int, n *news) {
	if g := &r.mail.greeting; g.own != 0 {
		g.heard[shard] = n.Greeting
		g.awaited[shard] = g.awaited[shard] && (n.Answers == nil || n.Answers[r.Shard.Number] != g.own)
	}
}

// awaitsTable reports whether another shard may still be reading a table that the lane's events meet.
func (l *lane) awaitsTable() bool {
	m := l.worker.run.mail
	return m != nil && slices.Contains(m.greeting.awaited, true) && slices.ContainsFunc(l.feeds, func(f *feed) bool { return f.source.Table })
}
