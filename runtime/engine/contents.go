package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Contents is what a checkpoint holds. Its lists are in the order of their names.
type Contents struct {
	Job        string              `json:"job"`
	Format     int                 `json:"format"`
	Checkpoint uint64              `json:"checkpoint"`
	Batch      bool                `json:"batch"`
	Ended      bool                `json:"ended"`
	Partitions []PartitionContents `json:"partitions"`
	Streams    []StreamContents    `json:"streams"`
	Sinks      []SinkContents      `json:"sinks"`
}

// PartitionContents is how far a partition has been read.
type PartitionContents struct {
	Source    string `json:"source"`
	Name      string `json:"name"`
	Position  int64  `json:"position"`
	Watermark string `json:"watermark,omitempty"` // RFC 3339, if it has one
	Finished  bool   `json:"finished"`
}

// StreamContents is the state of a step.
type StreamContents struct {
	Name        string `json:"name"`
	Kind        string `json:"kind,omitempty"`
	Fingerprint string `json:"fingerprint"`
	Entries     int64  `json:"entries"`
	Bytes       int64  `json:"bytes"`
}

// SinkContents is the rows that wait for a sink.
type SinkContents struct {
	Name  string `json:"name"`
	Rows  int64  `json:"waitingRows"`
	Bytes int64  `json:"bytes"`
}

// Inspect reads through a checkpoint, in little memory. The graph only fills in the kinds that format 1 lacks.
func Inspect(store checkpoint.Store, g Graph) (*Contents, error) {
	m, err := loadManifest(store)
	if err != nil {
		return nil, err
	}
	c := &Contents{m.Job, m.Version, store.Latest(), m.Batch, m.Ended, []PartitionContents{}, []StreamContents{}, []SinkContents{}}
	for _, source := range slices.Sorted(maps.Keys(m.Sources)) {
		for _, name := range slices.Sorted(maps.Keys(m.Sources[source].Partitions)) {
			p := m.Sources[source].Partitions[name]
			c.Partitions = append(c.Partitions, PartitionContents{source, name, p.Offset, finiteText(p.W), p.Finished})
		}
	}
	steps, sinks := identities(m.Steps, m.Lineage.Steps), identities(m.Sinks, m.Lineage.Sinks)
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		size, err := countState(store, steps[name].Stored)
		if err != nil {
			return nil, err
		}
		s := StreamContents{name, steps[name].Kind, m.Steps[name].Layout, size.Entries, size.Bytes}
		if i := slices.IndexFunc(g.Steps, func(def Step) bool { return def.Layout == s.Fingerprint }); i >= 0 && s.Kind == "" {
			s.Kind = g.Steps[i].Kind
		}
		c.Streams = append(c.Streams, s)
	}
	for _, name := range slices.Sorted(maps.Keys(sinks)) {
		size, err := countRows(store, sinks[name].Stored)
		if err != nil {
			return nil, err
		}
		c.Sinks = append(c.Sinks, SinkContents{name, size.Entries, size.Bytes})
	}
	return c, nil
}

func finiteText(t eventtime.Time) string {
	if !t.Finite() {
		return ""
	}
	return t.String()
}

type extent struct{ Entries, Bytes int64 }

func countState(store checkpoint.Store, step storedName) (size extent, err error) {
	err = store.Scan(statePrefix(step), func(key, value []byte) error {
		size.Entries, size.Bytes = size.Entries+1, size.Bytes+int64(len(key)+len(value))
		return nil
	})
	return size, err
}

// countRows finds none if there is no store to look in.
func countRows(store checkpoint.Store, sink storedName) (size extent, err error) {
	if store == nil {
		return size, nil
	}
	err = store.Scan(rowsPrefix(sink), func(_, chunk []byte) error {
		if !connector.IsWhole(chunk) {
			return binwire.ErrCorrupt
		}
		for range (connector.Rows{chunk}).All() {
			size.Entries++
		}
		size.Bytes += int64(len(chunk))
		return nil
	})
	return size, err
}

func loadManifest(store checkpoint.Store) (*manifest, error) {
	var text []byte
	if err := store.Scan(manifestKey, func(_, value []byte) error { text = slices.Clone(value); return nil }); err != nil {
		return nil, fmt.Errorf("reading the checkpoint: %w", err)
	}
	return decodeManifest(text)
}

func decodeManifest(text []byte) (*manifest, error) {
	m := &manifest{}
	switch err := json.Unmarshal(text, m); {
	case m.Version > formatVersion:
		return nil, fmt.Errorf("the state has format %d, and this build reads up to %d; run a job built with a newer streamgen", m.Version, formatVersion)
	case err != nil || m.Version < 1 || m.Job == "":
		return nil, errors.New("the state is damaged: its manifest is missing or cannot be read. " +
			"Restore the whole folder from an up-to-date copy, or start over with an empty state folder and, for Kafka, a new group")
	}
	return m, nil
}

// Outline returns the part of the manifest that does not change while the job runs, for Config.Running.
func (r *Run) Outline() ([]byte, error) {
	m := manifest{
		Version: formatVersion, Job: r.graph.Name, Batch: r.Batch, Lineage: r.lineage,
		Sources: map[string]savedSource{}, Steps: map[string]savedStep{}, Sinks: map[string]savedSink{},
	}
	for _, s := range r.sources {
		m.Sources[s.Name] = savedSource{}
	}
	for _, l := range r.links {
		m.Steps[l.Name] = savedStep{Layout: l.Layout}
	}
	for _, s := range r.sinks[:len(r.graph.Sinks)] {
		m.Sinks[s.Name] = savedSink{Form: s.form()}
	}
	return json.Marshal(m)
}
