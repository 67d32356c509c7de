package window

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// The kinds of entry that a Fixed stores, each the first part of a key.
const (
	accumulators = iota // then the pane's last instant, the piece's from, and the key
	shownByKey          // then the window's end, and the key
)

// dropped is the prefix of entries that are no longer needed.
type dropped struct {
	kind int64
	time eventtime.Time
}

// Save implements engine.Operator.
func (o *owner[A]) Save(s *engine.Saver) {
	prefix := func(kind int64, t eventtime.Time) {
		s.Key.Int(kind)
		s.Key.Int(int64(t))
	}
	for _, d := range o.dropped {
		prefix(d.kind, d.time)
		s.DeletePrefix()
	}
	o.dropped = o.dropped[:0]
	for _, p := range o.held {
		for key, acc := range p.table.Changed {
			prefix(accumulators, p.pane.End-1)
			s.Key.Int(int64(p.from))
			s.Key.Rest(key.Text())
			s.Put(o.group(key), func(c *binwire.Coder) { o.Code(acc, c) })
		}
		p.saved = true
	}
	for _, end := range o.shownEnds {
		for key, shown := range o.shown[end].Changed {
			prefix(shownByKey, end)
			s.Key.Rest(key.Text())
			s.Put(o.group(key), func(c *binwire.Coder) { binwire.String(c, shown) })
		}
		o.shown[end].saved = true
	}
}

// Load implements engine.Operator.
func (o *owner[A]) Load(key keywire.Reader, c *binwire.Coder) {
	kind, t := key.Int(), eventtime.Time(key.Int())
	if kind == shownByKey {
		shown := o.shownAt(t)
		shown.saved = true
		binwire.String(c, shown.Load(state.KeyOf(string(key))))
		return
	}
	where := o.shape.place(t)
	p := o.held.at(o.held.search(t), &where, eventtime.Time(key.Int()), o.sparePiece)
	p.saved = true
	o.Code(p.table.Load(state.KeyOf(string(key))), c)
}
