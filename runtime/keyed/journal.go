package keyed

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Journal stores records that never change and are needed until some watermark. Each is written once,
// and they are deleted a pane of time at once, so a restore may bring back some that are no longer needed.
//
// An entry's key is the end of its pane, the checkpoint, and the key group.
type Journal struct {
	panes map[eventtime.Time]*[state.Groups]binwire.Coder // by their end; nil if nothing has been added since the last Save
}

// widestPaneBits is about ten hours. A watermark that is still far behind would otherwise make panes that last for decades.
const widestPaneBits = 45

// Add returns where to write a record that is needed until the watermark, which is now at w, reaches until.
func (j *Journal) Add(group int, until, w eventtime.Time) *binwire.Coder {
	// A pane is about a quarter as long as its records have left, so there are few of them.
	width := eventtime.Time(1) << min(max(bits.Len64(uint64(until.Since(w)))-3, 0), widestPaneBits)
	end := until | (width - 1)
	pane := j.panes[end]
	if pane == nil {
		pane = new([state.Groups]binwire.Coder)
		j.set(end, pane)
	}
	return &pane[group]
}

func (j *Journal) set(end eventtime.Time, pane *[state.Groups]binwire.Coder) {
	if j.panes == nil {
		j.panes = map[eventtime.Time]*[state.Groups]binwire.Coder{}
	}
	j.panes[end] = pane
}

// Unsaved returns the memory that the records added since the last Save take, together with their copy in the checkpoint.
func (j *Journal) Unsaved() (bytes int) {
	for _, pane := range j.panes {
		for group := 0; pane != nil && group < state.Groups; group++ {
			bytes += cap(pane[group].Bytes) + len(pane[group].Bytes)
		}
	}
	return bytes
}

// Save stores what has been added, and deletes what the watermark has passed.
func (j *Journal) Save(s *engine.Saver, kind Kind, w eventtime.Time) {
	for _, end := range slices.Sorted(maps.Keys(j.panes)) {
		prefix := func() {
			s.Key.Int(int64(kind))
			s.Key.Int(int64(end))
		}
		pane := j.panes[end]
		if j.panes[end] = nil; end <= w {
			prefix()
			s.DeletePrefix()
			delete(j.panes, end)
			continue
		}
		for group := 0; pane != nil && group < state.Groups; group++ {
			if records := pane[group].Bytes; len(records) > 0 {
				prefix()
				s.Key.Uint(s.Checkpoint)
				s.Key.Int(int64(group))
				s.Put(group, func(c *binwire.Coder) { c.Bytes = append(c.Bytes, records...) })
			}
		}
	}
}

// Load notes a stored entry, whose kind has been read. Its value is the records.
func (j *Journal) Load(key keywire.Reader) {
	end := eventtime.Time(key.Int())
	j.set(end, j.panes[end]) // to which a spill may have added already
}
