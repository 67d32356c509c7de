package disk

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"

	"github.com/cockroachdb/pebble/v2"
)

func pebbleOptions(files *fuse, o Options) *pebble.Options {
	options := &pebble.Options{
		FS:                 files,
		ReadOnly:           o.ReadOnly,
		Logger:             logger{cmp.Or(o.Log, slog.New(slog.DiscardHandler))},
		FormatMajorVersion: pebble.FormatValueSeparation, // named, so that upgrading Pebble does not change the format
		CacheSize:          1 << 20,
		MemTableSize:       2 << 20,
		// Pebble never trims its manifest below this size, and reads it all on opening.
		MaxManifestFileSize: 256 << 10,
		// A commit must not wait for a compaction, which may be failing.
		L0StopWritesThreshold: math.MaxInt32,
		EventListener: &pebble.EventListener{
			BackgroundError: files.blow,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { files.blow(info.Details) },
		},
	}
	options.Levels[0].BlockSize = 32 << 10 // state is scanned, not looked up
	options.Experimental.DisableIngestAsFlushable = func() bool { return true }
	options.EnsureDefaults()
	return options
}

type logger struct{ log *slog.Logger }

func (logger) Infof(string, ...any) {}

// Errorf logs quietly, because what matters also comes back from Open or Commit.
func (l logger) Errorf(format string, args ...any) {
	l.log.Debug("state store", "detail", fmt.Sprintf(format, args...))
}

// Fatalf must not return. Behind a fuse, Pebble calls it only for a broken invariant of its own.
func (logger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
