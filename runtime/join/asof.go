package join

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
)

// AsOf pairs each left event with the newest right one that is not after it.
// Events come in time order, so it holds only one right event for each key.
type AsOf[L, R any] struct {
	sides[L, R]
	kind Kind
	rows keyed.Store[[]byte]
	// unwrap returns the right event in what is stored.
	unwrap func(row []byte) []byte
}

// NewAsOf attaches an AsOf to a port.
func NewAsOf[L, R any](port *engine.Port, kind Kind, funcs Funcs[L, R]) *AsOf[L, R] {
	j := newLatest(port, kind, funcs, keyed.Sorts)
	port.Attach(j)
	return j
}

func newLatest[L, R any](port *engine.Port, kind Kind, funcs Funcs[L, R], timing keyed.Timing) *AsOf[L, R] {
	return &AsOf[L, R]{
		sides: newSides(port, funcs, timing, timing == keyed.Sorts), kind: kind,
		rows: keyed.NewStore(port, keyed.KeyState, keyed.Unalarmed(binwire.Blob[[]byte]), false), unwrap: func(row []byte) []byte { return row },
	}
}

// Advance implements engine.Operator.
func (j *AsOf[L, R]) Advance(frontier engine.Progress) (done engine.Progress, more bool) {
	done, all := j.Release(frontier, j.take)
	return done, !all
}

func (j *AsOf[L, R]) take(keys []state.Key) {
	j.rows.Warm(keys)
	for i, key := range keys {
		body, tag := j.Event(i)
		if tag == rightTag {
			_, row := j.rows.At(key)
			*row = append((*row)[:0], body...)
			continue
		}
		switch row := j.rows.Find(key); {
		case tag == deleteTag:
			if row != nil && deletes(body, *row) {
				index, _ := j.rows.At(key)
				j.rows.Delete(index)
			}
		case row != nil:
			j.funcs.Pair(j.decodeLeft(body), j.decodeRight(j.unwrap(*row)))
		case j.kind == Left:
			j.funcs.Pair(j.decodeLeft(body), nil)
		}
	}
}

// Weigh implements engine.Spiller.
func (j *AsOf[L, R]) Weigh() engine.Weight { return engine.WeighAll(j.Line, &j.rows) }

// Spill implements engine.Spiller.
func (j *AsOf[L, R]) Spill(excess int) bool {
	j.Lengthen()
	return engine.SpillHeaviest(excess, j.Line, &j.rows)
}

// Save implements engine.Operator.
func (j *AsOf[L, R]) Save(s *engine.Saver) {
	j.rows.Save(s)
	j.Line.Save(s)
}

// Load implements engine.Operator.
func (j *AsOf[L, R]) Load(key keywire.Reader, c *binwire.Coder) {
	if kind := keyed.Kind(key.Int()); kind == keyed.KeyState {
		j.rows.Load(key, c)
	} else {
		j.Line.Load(kind, key, c)
	}
}
