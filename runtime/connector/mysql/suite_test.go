package mysql_test

import (
	"cmp"
	"database/sql"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	driver "github.com/go-sql-driver/mysql"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
	"github.com/streamgen/streamgen/runtime/connector/mysql"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

var store = sinktest.Store{
	Open:        mysql.OpenSink,
	Fresh:       func(t testing.TB, name string) sinktest.Place { return place(t, mysqltest.New(t), name) },
	HostileName: "or`der'; --",
	Precision:   time.Microsecond,
	Refuses: func(c connector.Column, v any) bool {
		if f, ok := v.(float64); ok {
			return math.IsNaN(f) || math.IsInf(f, 0)
		}
		return c.Type == connector.Text && !utf8.ValidString(v.(string))
	},
}

func TestSuite(t *testing.T) { sinktest.Run(t, store) }

func BenchmarkWrite(b *testing.B) {
	sinktest.Compare(b, store, func(s *sinktest.Sink) func([]sinktest.Total) error {
		db, err := sql.Open("mysql", string(s.Settings.MySQL.DSN)+"?interpolateParams=true")
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { db.Close() })
		var args []any
		return func(totals []sinktest.Total) error {
			args = args[:0]
			for _, t := range totals {
				args = append(args, t.Category, t.WindowEnd, t.Amount)
			}
			_, err := db.Exec("INSERT INTO t VALUES (?,?,?)"+strings.Repeat(",(?,?,?)", len(totals)-1)+" ON DUPLICATE KEY UPDATE amount = VALUES(amount)", args...)
			return err
		}
	})
}

func place(t testing.TB, db *mysqltest.Database, name string) sinktest.Place {
	server, err := driver.ParseDSN(db.DSN)
	if err != nil {
		t.Fatal(err)
	}
	quote := func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
	return sinktest.Place{
		Address: server.Addr,
		Settings: func(address, password string) config.Sink {
			cfg := server.Clone()
			cfg.Addr, cfg.Passwd = address, cmp.Or(password, cfg.Passwd)
			return config.Sink{MySQL: &config.Database{DSN: config.Secret(cfg.FormatDSN()), Table: name}}
		},
		Exists: func() bool { return len(db.Rows("SHOW TABLES")) > 0 },
		Read: func(table connector.Table) (all [][]any) {
			var names []string
			cells := make([]any, len(table.Columns))
			for i, c := range table.Columns {
				names, cells[i] = append(names, quote(c.Name)), new(sql.NullString)
			}
			rows, err := db.DB.Query("SELECT " + strings.Join(names, ", ") + " FROM " + quote(name))
			if err != nil {
				t.Fatal(err)
			}
			defer rows.Close()
			for rows.Next() && err == nil {
				err = rows.Scan(cells...)
				row := make([]any, len(cells))
				for i, cell := range cells {
					row[i], _ = cell.(*sql.NullString).Value()
				}
				all = append(all, row)
			}
			if err := cmp.Or(err, rows.Err()); err != nil {
				t.Fatal(err)
			}
			return all
		},
	}
}
