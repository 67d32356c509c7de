package job

import (
	"fmt"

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
	case kind == ".json" || kind == ".jsonl" || s.Open != nil: // the format was for the connector which --out replaces
		return nil
	}
	return s.Format
}

// checkFormats refuses to write JSON to a file whose name promises CSV.
func (j *Job) checkFormats(settings *config.Job) error {
	for _, s := range j.Graph.Sinks {
		if f := settings.Sinks[s.Name].File; f != nil && fileFormat(s, settings.Sinks[s.Name]) == nil && file.Extension(f.Path) == ".csv" {
			return fmt.Errorf("sink %s: %s would hold JSON lines; name it .jsonl, or in job.yaml give its stream a sink with format: csv, and run go generate", s.Name, f.Path)
		}
	}
	return nil
}
