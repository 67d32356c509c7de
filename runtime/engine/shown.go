package engine

import (
	"github.com/streamgen/streamgen/runtime/connector"
	"slices"
)

// Shown is what sinks hold because of one part of an operator's state: for each row, the sink and what deletes the row there.
// Several can be joined with +.
type Shown string

func (s Shown) rows() connector.Rows {
	return connector.Rows{bytesOf(string(s))}
}

// Show starts noting the rows that reach sinks. With preview they reach databases only.
func (p *Port) Show(preview bool) {
	w := p.worker
	w.showing, w.Preview, w.shown = true, preview, w.shown[:0]
}

// Replace ends Show: the rows since then take the place of the old ones, and those that were not made again are deleted.
// So a row stops existing in the same way whether it fails a filter, leaves a ranking or changes its key.
func (p *Port) Replace(old Shown) Shown {
	w := p.worker
	w.showing, w.Preview = false, false
	if string(old) == string(w.shown) {
		return old
	}
	now := Shown(w.Keep(Text(w.shown)))
	if old == "" {
		return now
	}
	clear(w.remade)
	for row := range now.rows().All() {
		w.remade[[2]string{Text(row.Key), Text(row.Value)}] = true
	}
	for row := range old.rows().All() {
		if w.remade[[2]string{Text(row.Key), Text(row.Value)}] {
			continue
		}
		for _, o := range w.outlets {
			// A sink that now reads another stream may hold that one's row under the same key.
			if string(o.sink.tag) == string(row.Key) && slices.Contains(o.sink.Inputs, p.link.Name) {
				o.remove(row.Value)
			}
		}
	}
	return now
}
