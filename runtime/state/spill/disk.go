// Package spill holds the state that does not fit in memory, in Pebble.
//
// It is scratch space: checkpoints have all state, hot or cold, so nothing here is synced or outlives a run.
package spill

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

// A Disk is what the shelves of a run share. It creates nothing until one is written to.
type Disk struct {
	// Dir makes an empty folder, which Close removes.
	Dir   func() (string, error)
	Cache int // bytes
	Log   *slog.Logger

	opening sync.Once
	closing sync.Mutex
	opened  atomic.Bool
	dir     string
	files   fuse.FS
	db      *pebble.DB
	shelves atomic.Uint64
}

// A Failure is what a Shelf panics with when the disk fails, since operators have no error returns.
type Failure struct{ error }

func (f Failure) Unwrap() error { return f.error }

// check must follow every read: once the fuse has blown, what was written may be missing.
func (d *Disk) check(err error) {
	if d.files.Blow(err); d.files.Blown() != nil {
		panic(Failure{fmt.Errorf("the state has outgrown state.memory, and cannot be kept in %s: %w\n"+
			"Make room on that disk or mend it, or raise state.memory, and start the job again", d.dir, d.files.Blown())})
	}
}

// InUse reports whether anything has been written.
func (d *Disk) InUse() bool { return d.opened.Load() }

// Size returns the bytes that the files take. Any goroutine may ask, also after Close.
func (d *Disk) Size() int64 {
	d.closing.Lock()
	defer d.closing.Unlock()
	if !d.InUse() {
		return 0
	}
	return int64(d.db.Metrics().DiskSpaceUsage())
}

func (d *Disk) open() *pebble.DB {
	d.opening.Do(func() {
		var err error
		if d.dir, err = d.Dir(); err == nil {
			d.Log.Info("the state has outgrown state.memory, so what is cold moves to disk", "folder", d.dir)
			d.files.FS = scratch{vfs.Default}
			d.db, err = pebble.Open(d.dir, d.options())
		}
		d.files.Blow(err)
		d.opened.Store(err == nil)
	})
	d.check(nil)
	return d.db
}

func (d *Disk) options() *pebble.Options {
	byPlace := *pebble.DefaultComparer
	byPlace.Name, byPlace.Split = "streamgen.spill", func(key []byte) int { return min(len(key), prefixBytes) }
	o := d.files.Options(d.Log)
	o.Comparer, o.DisableWAL, o.MemTableSize = &byPlace, true, uint64(min(d.Cache/2, 64<<20))
	o.CacheSize = int64(d.Cache) + 2*int64(o.MemTableSize) // Pebble takes its memtables out of it
	// A lookup asks the filter of each layer, which costs less than merging them sooner would.
	o.L0CompactionThreshold, o.L0StopWritesThreshold = 16, 48
	o.Levels[0] = pebble.LevelOptions{
		BlockSize: 2 << 10, IndexBlockSize: 64 << 10, FilterPolicy: bloom.FilterPolicy(10),
		Compression: func() *sstable.CompressionProfile { return sstable.NoCompression },
	}
	o.Experimental.ReadSamplingMultiplier = -1
	o.Experimental.EnableColumnarBlocks = func() bool { return false } // which are slow to open
	o.Experimental.TombstoneDenseCompactionThreshold = -1
	o.Local.ReadaheadConfig = objstorageprovider.NewReadaheadConfig() // for compactions only: sorted lookups would pass for a scan
	o.Local.ReadaheadConfig.Set(objstorageprovider.FadviseSequential, objstorageprovider.NoReadahead)
	o.EnsureDefaults()
	return o
}

// Close gives up all that the shelves hold.
func (d *Disk) Close() (err error) {
	d.closing.Lock()
	opened := d.opened.Swap(false)
	d.closing.Unlock()
	if opened {
		err = d.db.Close()
	}
	if d.dir != "" {
		err = errors.Join(err, os.RemoveAll(d.dir))
	}
	return err
}
