package sim

import (
	"context"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// store is a table as the writer of a backfill sees it.
type store struct{ table }

func (s store) Apply(_ context.Context, rows []connector.Row) error {
	for _, row := range rows {
		s.apply(row)
	}
	return nil
}

func (s store) List(_ context.Context, _ database.Between, yield func([]*string)) error {
	columns := rowwire.KeyColumns(s.schemas[s.name])
	for _, row := range s.Tables[s.name] {
		cells := make([]*string, len(columns))
		for i := range columns {
			var v rowwire.Value
			if v, row.Key = rowwire.Next(row.Key, &columns[i]); !v.Null {
				cells[i] = new(string(rowwire.AppendPlain(nil, v, &columns[i])))
			}
		}
		yield(cells)
	}
	return nil
}

func (source) Commit(uint64, map[string]connector.Position) {}

func (s source) Publish(closed map[string]eventtime.Time) { s.Published = closed }

func (s source) Closed(_ context.Context, sink string) (eventtime.Time, bool, error) {
	closed, live := s.Published[sink]
	return closed, live, nil
}
