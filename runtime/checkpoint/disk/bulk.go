package disk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

const (
	// bulkBytes is the size from which a commit is written as a table. That saves writing it twice,
	// holding a copy in memory, and replaying it after a crash.
	bulkBytes = 512 << 10
	bulkName  = "incoming"
	// maxBacklog is how many overlapping tables may wait for a compaction.
	maxBacklog = 64
)

// writeTable commits by handing Pebble a finished table, and returns the new checkpoint's checksum.
func (s *Store) writeTable(deltas []*checkpoint.Delta, label string) (sum uint64, err error) {
	return s.ingest(deltas, func(table *sstable.Writer, sum uint64) error {
		return errors.Join(table.Delete(sealKey(s.head.number)), table.Set(sealKey(s.head.number+1), sealValue(s.head.sum, sum, label)))
	})
}

// ingest applies the deltas as one table, to which finish may add keys beyond the data.
func (s *Store) ingest(deltas []*checkpoint.Delta, finish func(table *sstable.Writer, sum uint64) error) (sum uint64, err error) {
	s.awaitCompactions()
	path := s.fs.PathJoin(s.dir, databaseName, bulkName)
	file, err := s.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return 0, err
	}
	table := sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.options.MakeWriterOptions(0, s.db.TableFormat()))
	key, sum := []byte(dataSpace), s.head.sum
	for change := range net(deltas) {
		key = append(key[:len(dataSpace)], change.Key...)
		sum = xxh3.HashSeed(change.Value, xxh3.HashSeed(key, sum+uint64(change.Op)))
		switch change.Op {
		case checkpoint.Put:
			err = table.Set(key, change.Value)
		case checkpoint.Delete:
			err = table.Delete(key)
		case checkpoint.DeletePrefix: // which spares the keys of its own table
			err = table.DeleteRange(slices.Clone(key), fuse.After(key))
		}
		if err != nil {
			break
		}
	}
	err = errors.Join(err, finish(table, sum), table.Close())
	if err = cmp.Or(s.fs.Blown(), err); err != nil {
		return 0, err
	}
	return sum, s.db.Ingest(context.Background(), []string{path})
}

// awaitCompactions keeps tables from coming faster than they are merged, which would fill the disk.
func (s *Store) awaitCompactions() {
	for s.fs.Blown() == nil {
		if m := s.db.Metrics(); m.Levels[0].Sublevels < maxBacklog || m.Compact.NumInProgress == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// net yields, in key order, the changes that no later one undoes. Its prefixes do not overlap.
func net(deltas []*checkpoint.Delta) iter.Seq[checkpoint.Change] {
	return func(yield func(checkpoint.Change) bool) {
		type cut struct {
			prefix []byte
			place  place // of the last change to delete this prefix or a shorter one
		}
		var cuts []cut // that cover the current key, shortest first
		order := sorted(deltas)
		for i, at := range order {
			change := at.place.in(deltas)
			for len(cuts) > 0 && !bytes.HasPrefix(change.Key, cuts[len(cuts)-1].prefix) {
				cuts = cuts[:len(cuts)-1]
			}
			covered := len(cuts) > 0
			if covered && cuts[len(cuts)-1].place > at.place {
				continue
			}
			if change.Op == checkpoint.DeletePrefix {
				if cuts = append(cuts, cut{change.Key, at.place}); covered {
					continue
				}
			} else if i+1 < len(order) && bytes.Equal(change.Key, order[i+1].place.in(deltas).Key) {
				continue
			}
			if !yield(change) {
				return
			}
		}
	}
}

// A place is where a change is: the index of its delta, then its offset there.
type place int64

const offsetBits = 40

func (p place) in(deltas []*checkpoint.Delta) checkpoint.Change {
	change, _ := deltas[p>>offsetBits].At(int(p & (1<<offsetBits - 1)))
	return change
}

// A ranked change is sorted by a few bytes of its key at a time, so that comparing stays in the CPU's cache.
type ranked struct {
	digit uint64 // seven bytes, then how many of them there are
	place place
}

// sorted returns the order of the changes, by key and then by place.
func sorted(deltas []*checkpoint.Delta) []ranked {
	count := 0
	for _, delta := range deltas {
		for range delta.All() {
			count++
		}
	}
	order := make([]ranked, 0, count)
	for i, delta := range deltas {
		for offset := 0; offset < delta.Size(); _, offset = delta.At(offset) {
			order = append(order, ranked{place: place(i)<<offsetBits | place(offset)})
		}
	}
	sortFrom(0, deltas, order)
	return order
}

// sortFrom sorts changes whose keys agree in their first depth bytes.
func sortFrom(depth int, deltas []*checkpoint.Delta, order []ranked) {
	const width = 7
	for i := range order {
		var digit [width + 1]byte
		digit[width] = byte(copy(digit[:width], order[i].place.in(deltas).Key[depth:]))
		order[i].digit = binary.BigEndian.Uint64(digit[:])
	}
	slices.SortFunc(order, func(a, b ranked) int {
		if a.digit != b.digit {
			return cmp.Compare(a.digit, b.digit)
		}
		return cmp.Compare(a.place, b.place)
	})
	for len(order) > 0 {
		n := 1
		for n < len(order) && order[n].digit == order[0].digit {
			n++
		}
		if n > 1 && byte(order[0].digit) == width {
			sortFrom(depth+width, deltas, order[:n])
		}
		order = order[n:]
	}
}
