package join

import (
	"bytes"
	"sync"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
)

// Table pairs each left event with the current row of its key. It is an AsOf that goes by the reading order,
// in which a table's records come before all events.
//
// A tombstone has only the key of its record, in whatever form the producer chose. So each row is stored
// after the record key that wrote it, and a directory leads from that to the row.
type Table[L, R any] struct {
	*AsOf[L, R]
	worker    *engine.Worker
	directory *directory
	code      binwire.Func[R]
}

// A directory is shared by the workers, since a restart may give a partition to any of them.
type directory struct {
	sync.Mutex
	keys keyed.Store[string]
}

// NewTable attaches a Table to a step's port.
func NewTable[L, R any](w *engine.Worker, step, source string, kind Kind, funcs Funcs[L, R]) *Table[L, R] {
	port := w.Port(step)
	j := &Table[L, R]{AsOf: newLatest(port, kind, funcs, keyed.AnswersForever), worker: w}
	if first, ok := port.First().(*Table[L, R]); ok {
		j.directory = first.directory
	} else {
		j.directory = &directory{keys: keyed.NewStore(port, keyed.Own, keyed.Unalarmed(binwire.String[string]), false)}
	}
	j.code = func(c *binwire.Coder, row *R) {
		recordKey := engine.Text(w.RecordKey())
		binwire.String(c, &recordKey)
		funcs.Right(c, row)
	}
	j.unwrap = func(row []byte) []byte {
		c := binwire.Borrow(row)
		binwire.String(&c, new(string))
		return c.Bytes
	}
	w.OnTombstone(source, func(recordKey []byte) { j.redirect(recordKey, nil) })
	port.Attach(j)
	return j
}

// Right takes a record of the table.
func (j *Table[L, R]) Right(key string, row *R) {
	if j.worker.Deleting {
		// A record key is the surer guide: a change feed may fill all but the primary key with defaults.
		if !j.redirect(j.worker.RecordKey(), nil) {
			keyed.Put(j.Line, key, deleteTag, func(*binwire.Coder, *R) {}, row)
		}
		return
	}
	j.redirect(j.worker.RecordKey(), &key)
	keyed.Put(j.Line, key, rightTag, j.code, row)
}

// redirect notes the key of the row that a record key now stands for, if any, and deletes the one that it stood for.
// It reports whether there was one to delete.
func (j *Table[L, R]) redirect(recordKey []byte, key *string) (deleted bool) {
	if len(recordKey) == 0 {
		return false
	}
	j.directory.Lock()
	defer j.directory.Unlock()
	text, keys := engine.Text(recordKey), &j.directory.keys
	keys.Warm([]state.Key{state.KeyOf(text)})
	if old := keys.Find(state.KeyOf(text)); old != nil && key != nil && *old == *key {
		return false
	} else if deleted = old != nil; deleted {
		keyed.Put(j.Line, *old, deleteTag, binwire.String, &text)
	}
	if index, entry := keys.At(state.KeyOf(text)); key == nil {
		keys.Delete(index)
	} else {
		*entry = j.worker.Keep(*key)
	}
	return deleted
}

// deletes reports whether a delete applies to a stored row: it is empty, or names the record key that wrote the row.
func deletes(body, row []byte) bool { return bytes.HasPrefix(row, body) }

// Weigh implements engine.Spiller. The directory is the first worker's to weigh, spill and save.
func (j *Table[L, R]) Weigh() engine.Weight {
	if !j.port.IsFirst() {
		return j.AsOf.Weigh()
	}
	j.directory.Lock()
	defer j.directory.Unlock()
	return engine.WeighAll(j.AsOf, &j.directory.keys)
}

// Spill implements engine.Spiller.
func (j *Table[L, R]) Spill(excess int) bool {
	if !j.port.IsFirst() {
		return j.AsOf.Spill(excess)
	}
	j.directory.Lock()
	defer j.directory.Unlock()
	return engine.SpillHeaviest(excess, j.AsOf, &j.directory.keys)
}

// Save implements engine.Operator.
func (j *Table[L, R]) Save(s *engine.Saver) {
	if j.AsOf.Save(s); j.port.IsFirst() {
		j.directory.keys.Save(s)
	}
}

// Load implements engine.Operator.
func (j *Table[L, R]) Load(key keywire.Reader, c *binwire.Coder) {
	if rest := key; keyed.Kind(rest.Int()) == keyed.Own {
		j.directory.keys.Load(rest, c)
	} else {
		j.AsOf.Load(key, c)
	}
}

// IsDirectory reports whether the key of an entry that a Table has stored is one of its directory's.
func IsDirectory(key []byte) bool { return keyed.Kind(new(keywire.Reader(key)).Int()) == keyed.Own }
