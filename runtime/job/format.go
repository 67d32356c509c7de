package job

import (
	"fmt"
	"slices"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/runtime/engine"
)

// fileFormat returns the format in which a sink writes a file or standard output, which --out may have given it.
func fileFormat(s engine.Sink, settings *config.Sink) connector.Format {
	if settings.File == nil {
		return s.Format
	}
	_, hasHeader := s.Format.(connector.HeadedFormat)
	switch kind := file.Extension(settings.File.Path); {
	case kind == ".csv" && hasHeader:
		return s.Format
	case kind == ".json" || kind == ".jsonl" || kind == ".ndjson" || s.Open != nil: // the format was for the connector which --out replaces
		return nil
	}
	return s.Format
}

// checkFormats refuses to write a file whose name promises another format than it would hold.
func (j *Job) checkFormats(settings *config.Job) error {
	for _, s := range j.Graph.Sinks {
		sink := settings.Sinks[s.Name]
		if sink.File == nil {
			continue
		}
		switch path, kind := sink.File.Path, file.Extension(sink.File.Path); {
		case kind == ".csv" && fileFormat(s, sink) == nil:
			return fmt.Errorf("sink %s: %s would hold JSON lines; name it .jsonl, or in job.yaml give its stream a sink with format: csv, and run go generate", s.Name, path)
		case slices.Contains([]string{".tsv", ".xls", ".xlsx", ".avro", ".parquet", ".zip", ".bz2", ".xz", ".lz4"}, kind):
			return fmt.Errorf("sink %s: %s files cannot be written; name %s .jsonl or .csv, with .gz or .zst to compress it", s.Name, kind, path)
		}
	}
	return nil
}
