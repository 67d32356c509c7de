package window

import (
	"math"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// A cut is how far a key group had got when a checkpoint stopped the firing: through the windows before
// some end, and in that one up to a place. Without it, a checkpoint would have to hold all rows of a window.
type cut struct {
	end   eventtime.Time
	place uint64
}

// cutAt is the cut of a group that has fired the windows up to w, and begun no other.
func cutAt(w eventtime.Time) cut {
	if w == eventtime.Max {
		return cut{w, math.MaxUint64}
	}
	return cut{w + 1, 0}
}

func (c cut) before(o cut) bool { return c.end < o.end || c.end == o.end && c.place < o.place }

func (c *cut) code(coder *binwire.Coder) {
	binwire.Int(coder, &c.end)
	binwire.Int(coder, &c.place)
}

// cuts are those of the groups that the last checkpoint has further on than the step as a whole.
type cuts struct {
	stored *[state.Groups]*cut // nil if there are none
	begun  eventtime.Time      // no later window had any rows when this run began
}

func (c *cuts) hasFired(end eventtime.Time, key state.Key) bool {
	return c.stored != nil && c.stored[key.Group()] != nil && cut{end, spill.Place(key)}.before(*c.stored[key.Group()])
}

func (c *cuts) set(group int, to cut) {
	if c.stored == nil {
		c.stored = new([state.Groups]*cut)
	}
	c.stored[group] = &to
}

func (c *cuts) load(group int, coder *binwire.Coder) {
	var loaded cut
	if loaded.code(coder); loaded.place == 0 {
		c.begun = max(c.begun, loaded.end-1)
	} else {
		c.begun = max(c.begun, loaded.end)
	}
	c.set(group, loaded)
}

// saveCuts stores the cuts of this worker's groups, given how far all workers have got.
func (o *owner[A]) saveCuts(s *engine.Saver, done eventtime.Time) {
	own, old := cutAt(o.port.Done()), o.cuts.stored
	if o.firing.table != nil {
		own = cut{o.firing.End, o.firing.until}
	}
	if old == nil && !cutAt(done).before(own) {
		return
	}
	o.cuts.stored = nil
	for group := range state.Groups {
		if o.port.Owner(group) != o.port.Index() {
			continue
		}
		furthest := own
		if old != nil && old[group] != nil && own.before(*old[group]) {
			furthest = *old[group]
		}
		s.Key.Int(cutByGroup)
		if s.Key.Int(int64(group)); cutAt(done).before(furthest) {
			s.Put(group, furthest.code)
			o.cuts.set(group, furthest)
		} else {
			s.Delete()
		}
	}
}
