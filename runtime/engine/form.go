package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// linesForm is that of a sink whose rows are never stored.
const linesForm = "lines"

func checksum(plain any) string {
	text, _ := json.Marshal(plain) // plain data cannot fail
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text))
}

// form tells apart the ways in which a sink's rows can be encoded.
func (s *sink) form() string {
	if s.writer == nil {
		return linesForm
	}
	return fmt.Sprintf("%t %s", s.traits.Database, checksum(s.Table))
}

// mayTake reports whether the sink has the given form, as far as that is known before it is open.
func (s Sink) mayTake(form string, settings *config.Sink) bool {
	if settings.File != nil || settings.Stdout != nil {
		return form == linesForm
	}
	return strings.HasSuffix(form, checksum(s.Table))
}

// deleteForm tells apart the ways in which what deletes a row can be encoded.
func (s *sink) deleteForm() string {
	if s.writer != nil {
		var key []connector.Column
		for _, i := range s.Table.Key {
			column := s.Table.Columns[i]
			column.Name = "" // a delete holds only values
			key = append(key, column)
		}
		return checksum([]any{s.traits.Database, key})
	}
	if format, ok := s.Format.(connector.HeadedFormat); ok {
		return checksum(format.Header())
	}
	return linesForm
}

// tagDeletes sees to it that deletes which streams have noted in another form never reach the sink, which would misread them.
func (s *sink) tagDeletes() {
	id, form := s.run.lineage.Sinks[s.Name], s.deleteForm()
	if id.Deletes = cmp.Or(id.Deletes, form); id.Deletes != form {
		s.tag = append(s.tag, "#"+form...)
	}
	s.run.lineage.Sinks[s.Name] = id
}
