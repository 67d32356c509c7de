package window

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
)

// shownRows is what sinks hold of the windows whose rows may be made again, by the window's end and then the key.
// A ranked window has one entry for all its rows.
type shownRows struct {
	keyed.Store[shownRow]
	through eventtime.Time // no later window has any
	key     keywire.Writer
}

type shownRow struct {
	rows   engine.Shown
	closes eventtime.Time
}

func (f *fixed[A]) newShownRows() shownRows {
	s := shownRows{through: eventtime.Min}
	s.Store = keyed.NewStore(f.port, shownByKey, func(row *shownRow, c *binwire.Coder) eventtime.Time {
		binwire.String(c, &row.rows)
		return row.closes
	}, true)
	s.Keyed = func(key state.Key, row *shownRow) int {
		rest := keywire.Reader(key.Text())
		row.closes = eventtime.Time(rest.Int()).Add(f.Lateness)
		return f.group(state.KeyOf(string(rest)))
	}
	return s
}

// replace ends Port.Show for one key of a window.
func (o *owner[A]) replace(end eventtime.Time, key state.Key) {
	s := &o.shown
	s.key.Int(int64(end))
	s.key.Rest(key.Text())
	keys := [1]state.Key{state.KeyOf(s.key.Take())}
	s.Warm(keys[:])
	index, row := s.At(keys[0])
	row.rows, row.closes, s.through = o.port.Replace(row.rows), end.Add(o.Lateness), max(s.through, end)
	s.Update(index, row.closes, row.rows != "")
}

// sweep frees the entries of the windows that are closed at w, and reports whether that was all.
func (s *shownRows) sweep(w eventtime.Time) bool {
	return s.Ring(w, func(state.Key, *shownRow, eventtime.Time) (eventtime.Time, bool) { return eventtime.Max, false })
}

func (s *shownRows) load(key keywire.Reader, c *binwire.Coder) {
	rest := key
	s.through = max(s.through, eventtime.Time(rest.Int()))
	s.Load(key, c)
}
