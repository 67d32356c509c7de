package spec

import (
	"regexp"
	"slices"

	"github.com/streamgen/streamgen/runtime/config"
)

// csvPath also matches a compressed file, and the default of a reference: ${OUT:-out.csv}.
var csvPath = regexp.MustCompile(`(?i)\.csv(\.gz|\.zst)?\}?$`)

// inferCSV gives a sink that names no format the one that its file's name promises.
func (p *parser) inferCSV(j *Job, s *Sink, e entry) {
	if !s.Format.IsSet() && csvPath.MatchString(j.Values()[config.Join(e.path, "file.path")]) {
		s.Format = s.Connector
		s.Format.Value = "csv"
	}
}

func (p *parser) checkChangeFeed(s *Source, g group) {
	if s.Format.Value == "debezium" && !slices.Contains(g.given, "table") {
		p.mistakes.Add(s.Format.Mistake("change events update and delete rows, which only a table can follow", "remove time, and add table: the fields of the primary key, as in table: [ID]"))
	}
}
