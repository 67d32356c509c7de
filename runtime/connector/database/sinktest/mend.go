package sinktest

import (
	"strings"
	"testing"

	"github.com/streamgen/streamgen/runtime/connector"
)

// Mended requires that the sink refuses its table for that cause, and that after exec has run the statements in the
// error, keys stay apart and rows replace themselves. The table is Keyed by a Text, and holds a number.
func Mended(t *testing.T, s *Sink, cause string, exec func(statement string)) {
	t.Helper()
	err := s.TryOpen()
	Mentions(t, err, cause, "Mend it with:\n")
	for _, statement := range strings.Split(err.Error(), "\n")[1:] {
		exec(statement)
	}
	keys := []any{"", "a", "A", "a ", "á"}
	if s.Env.Table.Columns[0].Nullable {
		keys = append(keys, nil)
	}
	s.Open()
	var want [][]any
	for round := range 2 {
		var v any = round + 1
		if s.Env.Table.Columns[1].Type == connector.Float {
			v = float64(round) + 0.123456789012
		}
		var rows []connector.Row
		want = nil
		for _, key := range keys {
			rows, want = append(rows, s.Row(key, v)), append(want, []any{key, v})
		}
		s.Write(rows...)
	}
	s.Expect(want...)
}
