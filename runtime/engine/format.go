package engine

import (
	"slices"

	"github.com/streamgen/streamgen/runtime/connector"
)

// SourceFormat returns a source's format, as this run has opened it.
func (w *Worker) SourceFormat(name string) connector.Format {
	return w.run.sources[slices.IndexFunc(w.run.sources, func(s *source) bool { return s.Name == name })].Format
}

// SinkFormat returns a sink's format, as this run has opened it.
func (w *Worker) SinkFormat(name string) connector.Format { return w.run.sinkOrAside(name).Format }
