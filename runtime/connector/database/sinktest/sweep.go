package sinktest

import (
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// sweepDeletesOnlyWhatIsGone has a backfill replace the middle two of four windows, beside a live writer.
func sweepDeletesOnlyWhatIsGone(t *testing.T, store Store) {
	at := func(minute int) time.Time { return time.Date(2025, 3, 1, 0, minute, 0, 0, time.UTC) }
	for kind, bound := range map[connector.ColumnType]func(int) any{
		connector.Int:  func(minute int) any { return int(at(minute).UnixMilli()) },
		connector.Time: func(minute int) any { return at(minute) },
	} {
		s := store.New(t, connector.Table{Key: []int{0, 1, 2, 3, 4, 5, 6, 7}, Columns: []connector.Column{
			{Name: "text", Type: connector.Text, Nullable: true}, {Name: "w", Type: kind}, {Name: "data", Type: connector.Bytes}, {Name: "flag", Type: connector.Bool},
			{Name: "price", Type: connector.Decimal, Scale: 2}, {Name: "ratio", Type: connector.Float}, {Name: "big", Type: connector.Uint}, {Name: "at", Type: connector.Time},
			{Name: "v", Type: connector.Int},
		}}).Open()
		row := func(text any, minute, v int) []any {
			return []any{text, bound(minute), "\x00\xff", true, -1250, -1.2345678901234567e-100, uint64(1<<64 - 1), at(0).Add(time.Millisecond), v}
		}
		var want [][]any
		var old, made []connector.Row
		for minute := range 4 {
			for i, text := range []any{nil, "", "é:'\\ ", "gone"} {
				old = append(old, s.Row(row(text, minute, 1)...))
				switch {
				case minute == 0 || minute == 3:
					want = append(want, row(text, minute, 1))
				case minute == 1 && i < 3:
					want, made = append(want, row(text, minute, 2)), append(made, s.Row(row(text, minute, 2)...))
				}
			}
		}
		s.Write(old...)
		live := s.Writer
		s.Env.Replaced = &connector.Replaced{WindowColumn: connector.WindowColumn{Column: 1, Unit: time.Millisecond}, First: at(1), Last: at(2)}
		s.Open().Write(made...)
		if deleted, err := s.Writer.(connector.Sweeper).Sweep(t.Context()); deleted != 5 || err != nil {
			t.Errorf("deleted %d rows, want 5: %v", deleted, err)
		}
		s.Writer = live
		s.Write(s.Row(row("live", 3, 3)...))
		s.Expect(append(want, row("live", 3, 3))...)
	}
}
