package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// List reads text and bytes in the binary format, where both are just themselves.
func (s *store) List(ctx context.Context, within database.Between, yield func([]*string)) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	var names []string
	for _, f := range s.key {
		switch name := quote(f.Name); f.Type {
		case connector.Bytes:
			names = append(names, name)
		case connector.Time:
			names = append(names, "to_char("+name+"::timestamptz, 'YYYY-MM-DD HH24:MI:SS.US')")
		default:
			names = append(names, name+"::text")
		}
	}
	window := s.upsert.fields[within.Column]
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s BETWEEN $1::%[4]s AND $2::%[4]s", strings.Join(names, ", "), s.target.quoted(), quote(window.Name), window.sent.name)
	batch := new(pgconn.Batch) // one transaction
	batch.ExecParams(settings+", set_config('extra_float_digits', '3', true)", nil, nil, nil, nil)
	batch.ExecParams(query, [][]byte{rowwire.AppendPlain(nil, within.First, &window.Column), rowwire.AppendPlain(nil, within.Last, &window.Column)}, nil, nil, binaryFormat)
	results := s.conn.PgConn().ExecBatch(ctx, batch)
	for listing := false; results.NextResult(); listing = true {
		rows := results.ResultReader()
		for listing && rows.NextRow() {
			cells := make([]*string, len(s.key))
			for i, value := range rows.Values() {
				if value != nil {
					cells[i] = new(string(value))
				}
			}
			yield(cells)
		}
		_, _ = rows.Close() // results keeps the error
	}
	err := results.Close()
	if err != nil {
		s.Close()
	}
	return classify(err)
}
