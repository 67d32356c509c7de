package engine

import (
	"encoding/binary"
	"slices"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// formatVersion covers the manifest, the keys below, and what operators and codecs store.
// Version 2 only adds to version 1, which it reads as it is.
const formatVersion = 2

// The keys of a checkpoint. Names cannot hold a slash.
const (
	manifestKey = "manifest"
	allState    = "state/"
)

func statePrefix(step storedName) string { return allState + string(step) + "/" }
func rowsPrefix(sink storedName) string  { return "rows/" + string(sink) + "/" }

// rowsKey is followed by the number of a chunk.
func rowsKey(sink storedName, checkpoint uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte(rowsPrefix(sink)), checkpoint)
}

// A manifest is the part of a checkpoint that is written whole each time. Nothing in it names a worker.
type manifest struct {
	Version int
	Job     string
	Batch   bool
	Ended   bool
	Sources map[string]savedSource
	Steps   map[string]savedStep
	Sinks   map[string]savedSink
	Lineage lineage
	// Serial is added to a checkpoint's number in keys, since entries may come from stores that had higher ones.
	Serial uint64     `json:",omitempty"`
	Mail   *savedMail `json:",omitempty"` // of a shard

	surelyFits map[string]bool // the steps whose entries a check need not decode
}

type savedSource struct {
	Partitions map[string]savedPartition
	Latest     eventtime.Time // no event read so far is later
	Incomplete eventtime.Time
	Tally      tally
	Peers      []sourceNews `json:",omitempty"` // of a shard
}

type savedPartition struct {
	connector.Position
	W, Gap   eventtime.Time
	Finished bool
}

type savedStep struct {
	Layout         string
	Done, Withheld eventtime.Time
	// Frontier is how far its input had got, if it had left timers until after the checkpoint.
	Frontier   *eventtime.Time `json:",omitempty"`
	JoinsTable bool            `json:",omitempty"`
	// Of a shard: the marks of all, and the layouts by which letters from before a rename call it.
	Marks    []Progress `json:",omitempty"`
	Formerly []string   `json:",omitempty"`
}

type savedSink struct {
	Form   string // of its stored rows
	Resume []byte
}

func (r *Run) manifest() *manifest {
	m := &manifest{
		Version: formatVersion, Job: r.graph.Name, Batch: r.Batch, Ended: r.ended && r.Halted || r.Finished(), Serial: r.serial, Lineage: r.lineage,
		Sources: map[string]savedSource{}, Steps: map[string]savedStep{}, Sinks: map[string]savedSink{},
	}
	if r.mail != nil {
		r.mail.Position = new(r.mail.box.Position())
		m.Mail = &r.mail.savedMail
	}
	for _, s := range r.sources {
		saved := savedSource{Partitions: map[string]savedPartition{}, Latest: s.latest, Incomplete: eventtime.Time(s.incomplete.Load()), Tally: s.quality.tally, Peers: s.peers}
		for _, p := range s.partitions {
			saved.Partitions[p.Name] = savedPartition{p.reader.Position(), p.w, p.gap, p.sealed || p.status == connector.Finished}
			saved.Latest = max(saved.Latest, p.latest, p.w.Add(s.bound()))
		}
		m.Sources[s.Name] = saved
	}
	for _, p := range r.workers[0].ports {
		saved := savedStep{Layout: p.link.Layout, Done: r.doneBy(p.link), Withheld: p.link.withheld}
		if slices.ContainsFunc(r.workers, func(w *Worker) bool { return w.ports[p.link.index].stopped }) {
			saved.Frontier = new(p.Frontier())
		}
		saved.JoinsTable = slices.ContainsFunc(p.feeds, func(f *feed) bool { return f.source.Table })
		if r.Shard != nil {
			saved.Marks, saved.Formerly = p.link.marks, p.link.formerLayouts
		}
		m.Steps[p.link.Name] = saved
	}
	for _, s := range r.sinks[:len(r.graph.Sinks)] {
		saved := savedSink{Form: s.form()}
		if s.appender != nil {
			saved.Resume = s.appender.Position()
		}
		m.Sinks[s.Name] = saved
	}
	return m
}
