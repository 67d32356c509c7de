package disk

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

func pebbleOptions(files *fuse.FS, o Options) *pebble.Options {
	options := files.Options(o.Log)
	options.ReadOnly, options.CacheSize, options.MemTableSize = o.ReadOnly, 1<<20, 2<<20
	options.MaxManifestFileSize = 256 << 10 // Pebble never trims it below this size, and reads it all on opening
	options.Levels[0].BlockSize = 32 << 10  // state is scanned, not looked up
	options.Experimental.DisableIngestAsFlushable = func() bool { return true }
	options.EnsureDefaults()
	return options
}
