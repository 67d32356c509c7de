package engine

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// formatVersion covers the manifest, the keys below, and what operators and codecs store.
// Version 2 only adds to version 1, which it reads as it is.
const formatVersion = 2

// The keys of a checkpoint. Names cannot hold a slash.
const manifestKey = "manifest"

func statePrefix(step string) string { return "state/" + step + "/" }
func rowsPrefix(sink string) string  { return "rows/" + sink + "/" }

// rowsKey is followed by the number of a chunk.
func rowsKey(sink string, checkpoint uint64) []byte {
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
}

type savedSource struct {
	Partitions map[string]savedPartition
	Latest     eventtime.Time // no event read so far is later
	Incomplete eventtime.Time
	Tally      tally
}

type savedPartition struct {
	connector.Position
	W, Gap   eventtime.Time
	Finished bool
}

type savedStep struct {
	Layout         string
	Done, Withheld eventtime.Time
}

type savedSink struct {
	Form   string // of its stored rows
	Resume []byte
}

// form tells apart the ways in which a sink's rows can be encoded.
func (s *sink) form() string {
	if s.writer == nil {
		return "lines"
	}
	table, _ := json.Marshal(s.Table) // plain data cannot fail
	return fmt.Sprintf("%t %08x", s.traits.Database, crc32.ChecksumIEEE(table))
}

func (r *Run) manifest() *manifest {
	m := &manifest{
		Version: formatVersion, Job: r.graph.Name, Batch: r.Batch, Ended: r.Finished(),
		Sources: map[string]savedSource{}, Steps: map[string]savedStep{}, Sinks: map[string]savedSink{},
	}
	for _, s := range r.sources {
		saved := savedSource{Partitions: map[string]savedPartition{}, Latest: s.latest, Incomplete: eventtime.Time(s.incomplete.Load()), Tally: s.quality.tally}
		for _, p := range s.partitions {
			saved.Partitions[p.Name] = savedPartition{p.reader.Position(), p.w, p.gap, p.sealed || p.status == connector.Finished}
			saved.Latest = max(saved.Latest, p.latest, p.w.Add(s.bound()))
		}
		m.Sources[s.Name] = saved
	}
	for _, p := range r.workers[0].ports {
		m.Steps[p.link.Name] = savedStep{p.link.Layout, r.doneBy(p.link), p.link.withheld}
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
