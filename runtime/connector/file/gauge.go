package file

import (
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/connector"
)

// A gauge counts the bytes of a file.
type gauge struct {
	size, resumedAt int64 // 0 for a pipe
	read            atomic.Int64
}

// Gauge implements connector.Gauged.
func (r *reader) Gauge() connector.Gauge {
	g := connector.Gauge{Bytes: r.gauge.read.Load(), Lag: -1, Size: r.gauge.size}
	g.Done = min(r.gauge.resumedAt+g.Bytes, g.Size)
	return g
}
