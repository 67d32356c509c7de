package window

import (
	"slices"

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
	laterParts          // as accumulators, with the number of the part before the key
	cutByGroup          // then the key group
)

// dropped is a pane that this worker no longer needs.
type dropped struct {
	last, lastEnd eventtime.Time
	hasParts      bool
}

// Save implements engine.Operator.
func (o *owner[A]) Save(s *engine.Saver) {
	done := o.port.DoneByAll()
	o.dropped = slices.DeleteFunc(o.dropped, func(d dropped) bool {
		if d.lastEnd > done { // a prefix has the entries of all workers
			return false
		}
		s.Key.Int(accumulators)
		s.Key.Int(int64(d.last))
		if s.DeletePrefix(); d.hasParts {
			s.Key.Int(laterParts)
			s.Key.Int(int64(d.last))
			s.DeletePrefix()
		}
		return true
	})
	for _, p := range o.held {
		for key, acc := range p.table.Changed {
			o.store(s, p, key, p.part, o.encode(acc))
		}
		o.reweigh(p, engine.Weight{Held: p.weight.Held})
	}
	o.shown.Save(s)
	o.saveCuts(s, done)
}

// store puts one part of a key in the next checkpoint, if there is one. A nil value deletes it.
func (o *owner[A]) store(s *engine.Saver, p *piece[A], key state.Key, part uint64, value []byte) {
	if s == nil {
		return
	}
	if p.saved = true; part == 0 {
		s.Key.Int(accumulators)
	} else {
		s.Key.Int(laterParts)
	}
	s.Key.Int(int64(p.pane.End - 1))
	if s.Key.Int(int64(p.from)); part != 0 {
		s.Key.Uint(part)
	}
	if s.Key.Rest(key.Text()); value == nil {
		s.Delete()
	} else {
		s.Put(o.group(key), func(c *binwire.Coder) { c.Bytes = append(c.Bytes, value...) })
	}
}

// Load implements engine.Operator.
func (o *owner[A]) Load(key keywire.Reader, c *binwire.Coder) {
	switch kind := key.Int(); kind {
	case shownByKey:
		o.shown.load(key, c)
	case cutByGroup:
		o.cuts.load(int(key.Int()), c)
	default:
		o.loadPart(kind, key, c)
	}
}

func (o *owner[A]) loadPart(kind int64, key keywire.Reader, c *binwire.Coder) {
	t, part := eventtime.Time(key.Int()), uint64(0)
	where := o.shape.place(t)
	p := o.held.at(o.held.search(t), &where, eventtime.Time(key.Int()), o.sparePiece)
	if p.saved = true; kind == laterParts {
		part = key.Uint()
	}
	if part == p.part {
		o.Code(p.table.Load(state.KeyOf(string(key))), c)
		o.grew(p)
		return
	}
	o.put(p, state.KeyOf(string(key)), part, c.Bytes)
	if c.Bytes = nil; o.loading != nil && o.loading != p.cold { // or each piece would keep its last writes in memory
		o.loading.shelf.Flush()
	}
	o.loading = p.cold
}
