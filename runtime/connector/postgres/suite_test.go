package postgres_test

import (
	"encoding/hex"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
	"github.com/streamgen/streamgen/runtime/connector/postgres"
	"github.com/streamgen/streamgen/runtime/connector/postgres/postgrestest"
)

var store = sinktest.Store{
	Open:        postgres.OpenSink,
	Fresh:       func(t testing.TB, name string) sinktest.Place { return place(postgrestest.New(t), name) },
	HostileName: `Or"der'; -- $1`,
	Precision:   time.Microsecond,
	Refuses: func(c connector.Column, v any) bool {
		return c.Type == connector.Text && (!utf8.ValidString(v.(string)) || strings.Contains(v.(string), "\x00"))
	},
}

func TestSuite(t *testing.T) { sinktest.Run(t, store) }

func place(db *postgrestest.Schema, name string) sinktest.Place {
	return sinktest.Place{
		Address: db.URL.Host,
		Settings: func(address, password string) config.Sink {
			dsn := db.URL
			if dsn.Host = address; password != "" {
				dsn.User = url.UserPassword(dsn.User.Username(), password)
			}
			return config.Sink{Postgres: &config.Database{DSN: config.Secret(dsn.String()), Table: name}}
		},
		Exists: func() bool { return len(db.Exec("SELECT 1 FROM pg_tables WHERE schemaname = current_schema()")) > 0 },
		Read: func(table connector.Table) [][]any {
			var cells []string
			for _, c := range table.Columns {
				cell := pgx.Identifier{c.Name}.Sanitize()
				if c.Type == connector.Time {
					cell += "::timestamp"
				}
				cells = append(cells, cell)
			}
			rows := db.Exec("SELECT " + strings.Join(cells, ", ") + " FROM " + pgx.Identifier{name}.Sanitize())
			for _, row := range rows {
				for i, cell := range row {
					if text, ok := cell.(string); ok && table.Columns[i].Type == connector.Bytes {
						bytes, _ := hex.DecodeString(strings.TrimPrefix(text, `\x`))
						row[i] = string(bytes)
					}
				}
			}
			return rows
		},
	}
}

func BenchmarkWrite(b *testing.B) {
	sinktest.Compare(b, store, func(s *sinktest.Sink) func([]sinktest.Total) error {
		conn, err := pgx.Connect(b.Context(), string(s.Settings.Postgres.DSN))
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { conn.Close(b.Context()) })
		var categories []string
		var ends []int64
		var amounts []float64
		return func(totals []sinktest.Total) error {
			categories, ends, amounts = categories[:0], ends[:0], amounts[:0]
			for _, t := range totals {
				categories, ends, amounts = append(categories, t.Category), append(ends, t.WindowEnd), append(amounts, t.Amount)
			}
			_, err := conn.Exec(b.Context(), `INSERT INTO t SELECT unnest($1::text[]), unnest($2::int8[]), unnest($3::float8[])
				ON CONFLICT (category, window_end) DO UPDATE SET amount = excluded.amount`, categories, ends, amounts)
			return err
		}
	})
}
