package fuse

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Options returns those that put a database behind the fuse. log may be nil.
func (f *FS) Options(log *slog.Logger) *pebble.Options {
	return &pebble.Options{
		FS:                 f,
		Logger:             logger{cmp.Or(log, slog.New(slog.DiscardHandler))},
		FormatMajorVersion: pebble.FormatValueSeparation, // named, so that upgrading Pebble does not change the format
		// A write must not wait for a compaction, which may be failing.
		L0StopWritesThreshold: math.MaxInt32,
		EventListener: &pebble.EventListener{
			BackgroundError: f.Blow,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { f.Blow(info.Details) },
		},
	}
}

type logger struct{ log *slog.Logger }

func (logger) Infof(string, ...any) {}

// Errorf logs quietly, because what matters also blows the fuse or comes back from a call.
func (l logger) Errorf(format string, args ...any) {
	l.log.Debug("state store", "detail", fmt.Sprintf(format, args...))
}

// Fatalf must not return. Behind a fuse, Pebble calls it only for a broken invariant of its own.
func (logger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// After returns the first key past those with a prefix, which must not be all 0xff.
func After(prefix []byte) []byte {
	for prefix[len(prefix)-1] == 0xff {
		prefix = prefix[:len(prefix)-1]
	}
	end := slices.Clone(prefix)
	end[len(end)-1]++
	return end
}
