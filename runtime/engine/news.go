package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// news is how far a shard has got. It comes after the parcels that it vouches for.
type news struct {
	Steps   map[storedName]stepNews
	Sources map[storedName]sourceNews
	Closed  map[string]eventtime.Time `json:",omitempty"`
	// See greeting.
	Greeting uint64   `json:",omitempty"`
	Answers  []uint64 `json:",omitempty"`
}

type stepNews struct {
	Layout   string
	Mark     Progress
	Withheld eventtime.Time
}

// sourceNews sums up some partitions of a source.
type sourceNews struct {
	Active     eventtime.Time // the lowest watermark of those that are neither idle nor finished
	Highest    eventtime.Time
	Incomplete eventtime.Time
	Idle       bool // all are
	HasValid   bool
	heardAt    time.Time
}

// unheard stands for a shard until it has written.
var unheard = sourceNews{Active: eventtime.Min, Highest: eventtime.Min, Incomplete: eventtime.Min, HasValid: true}

func (n sourceNews) with(o sourceNews) sourceNews {
	return sourceNews{
		Active: min(n.Active, o.Active), Highest: max(n.Highest, o.Highest), Incomplete: max(n.Incomplete, o.Incomplete),
		Idle: n.Idle && o.Idle, HasValid: n.HasValid || o.HasValid,
	}
}

// nothing is the news of no partitions.
var nothing = sourceNews{Active: eventtime.Max, Highest: eventtime.Min, Incomplete: eventtime.Min, Idle: true}

// own sums up the partitions that this run reads.
func (s *source) own() sourceNews {
	n := nothing
	n.Incomplete, n.HasValid = eventtime.Time(s.incomplete.Load()), s.quality.Valid > 0
	for _, p := range s.partitions {
		idle := p.idle && !p.hasRead // a shard's last checkpoint follows no tick
		if n.Highest, n.Idle = max(n.Highest, p.w), n.Idle && idle; !idle && p.status != connector.Finished {
			n.Active = min(n.Active, p.w)
		}
	}
	return n
}

// all sums up the partitions of every shard. What it knows of the others is a little old, and so errs on the side of waiting.
func (s *source) all() sourceNews { return s.own().with(s.elsewhere) }

func (s *source) setPeers(peers []sourceNews) {
	s.peers, s.elsewhere = peers, nothing
	for _, n := range peers {
		s.elsewhere = s.elsewhere.with(n)
	}
}

// meetPeers starts from what the checkpoint knows of the other shards.
func (r *Run) meetPeers(m *manifest) {
	for _, s := range r.sources {
		peers := m.Sources[s.Name].Peers
		if peers == nil {
			peers = slices.Repeat([]sourceNews{unheard}, r.Shard.Count)
			peers[r.Shard.Number] = nothing
		}
		s.setPeers(peers)
		s.recent = slices.Repeat([]eventtime.Time{eventtime.Min}, leadCheckpoints)
	}
	for _, l := range r.links {
		copy(l.marks, m.Steps[l.Name].Marks)
	}
}

// leadCheckpoints is how many of its checkpoints a shard may read ahead of the slowest, once much state waits for that.
const leadCheckpoints = 4

func (r *Run) news() news {
	n := news{Steps: map[storedName]stepNews{}, Sources: map[storedName]sourceNews{}, Closed: r.mail.closed}
	g := &r.mail.greeting
	g.answered = slices.Clone(r.answers())
	n.Greeting, n.Answers = g.own, g.answered
	for _, l := range r.links {
		n.Steps[r.storedStep(l.Name)] = stepNews{l.Layout, l.marks[r.Shard.Number], l.withheld}
	}
	for _, s := range r.sources {
		own := s.own()
		n.Sources[r.lineage.Sources[s.Name].Stored], s.told, s.recent = own, own, append(s.recent[1:], own.Active)
	}
	return n
}

// hasNews reports whether what the other shards know of this one's sources is out of date.
func (r *Run) hasNews() bool {
	return r.mail != nil && (slices.ContainsFunc(r.sources, func(s *source) bool { return s.own() != s.told }) ||
		!slices.Equal(r.answers(), r.mail.greeting.answered))
}

func (r *Run) hear(shard int, n *news) {
	for _, s := range r.sources {
		if heard, ok := n.Sources[r.lineage.Sources[s.Name].Stored]; ok {
			s.woke = s.woke || s.allIdle && !heard.Idle
			heard.heardAt = r.Clock.Now()
			s.peers[shard] = heard
			s.setPeers(s.peers)
			s.miss(heard.Incomplete)
		}
	}
	for step, heard := range n.Steps {
		if l := r.addressee(step, heard.Layout); l != nil {
			l.marks[shard], l.withheld = heard.Mark, max(l.withheld, heard.Withheld)
		}
	}
	r.mail.Closed[shard] = n.Closed
	r.hearGreeting(shard, n)
}

// isAheadOfShards reports whether another shard is still behind where the lane was some checkpoints ago.
// The slowest shard never is, so they cannot all wait.
func (l *lane) isAheadOfShards() bool {
	slowest, formerly := eventtime.Max, eventtime.Max
	for _, f := range l.feeds {
		if s := f.source; s.peers != nil && !s.Table {
			slowest, formerly = min(slowest, s.elsewhere.Active), min(formerly, s.recent[0])
		}
	}
	return slowest < min(formerly, eventtime.Time(l.lowest.Load()))
}

// closedByAll turns how far this shard has closed each sink's windows into how far all have.
func (r *Run) closedByAll(own map[string]eventtime.Time) map[string]eventtime.Time {
	m := r.mail
	m.closed = own
	all := maps.Clone(own)
	for sink := range all {
		for shard, closed := range m.Closed {
			if t, ok := closed[sink]; shard != r.Shard.Number && ok {
				all[sink] = min(all[sink], t)
			} else if shard != r.Shard.Number {
				all[sink] = eventtime.Min
			}
		}
	}
	return all
}

// slowestPeer returns the shard that holds the source's watermark below that of this one's partitions, if one does.
func (s *source) slowestPeer() *status.Elsewhere {
	if s.peers == nil || s.Table || s.elsewhere.Active >= s.own().Active {
		return nil
	}
	slowest := slices.MinFunc(s.peers, func(a, b sourceNews) int { return cmp.Compare(a.Active, b.Active) })
	return &status.Elsewhere{Shard: slices.Index(s.peers, slowest), Watermark: timeOf(slowest.Active), Heard: slowest.heardAt}
}

// highest returns the highest watermark of any partition. Workers may ask once all input has ended.
func (s *source) highest() eventtime.Time {
	highest := s.elsewhere.Highest
	for _, p := range s.partitions {
		highest = max(highest, p.w)
	}
	return highest
}
