package databases

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/connector/clickhouse/clickhousetest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
	"github.com/streamgen/streamgen/runtime/connector/postgres/postgrestest"
)

func TestTotalsSurviveARestart(t *testing.T) {
	my, pg, ch := mysqltest.New(t), postgrestest.New(t), clickhousetest.New(t)
	t.Setenv("STATE_DIR", t.TempDir())
	t.Setenv("MYSQL_DSN", my.DSN)
	t.Setenv("POSTGRES_DSN", pg.URL.String())
	t.Setenv("CLICKHOUSE_DSN", ch.URL.String())
	lines := func(rows [][]any) (lines []string) {
		for _, row := range rows {
			lines = append(lines, fmt.Sprintf("%s|%s|%s", row...))
		}
		return lines
	}
	tables := map[string]func() []string{
		"MySQL": func() []string { return my.Rows("SELECT IFNULL(shop, 'nil'), amount, SECOND(last) FROM totals") },
		"PostgreSQL": func() []string {
			return lines(pg.Exec("SELECT coalesce(shop, 'nil'), amount, extract(second FROM last)::int FROM totals"))
		},
		"ClickHouse": func() []string {
			return lines(ch.Exec("SELECT ifNull(shop, 'nil'), amount, toSecond(last) FROM totals FINAL"))
		},
	}
	second := int64(0)
	run := func(sales []Sale, want ...string) {
		t.Helper()
		job, ended := NewDatabasesJob(), make(chan error, 1)
		ctx, stop := context.WithCancel(t.Context())
		go func() { ended <- job.Run(ctx) }()
		defer func() {
			stop()
			if err := <-ended; err != nil {
				t.Fatal(err)
			}
		}()
		for _, sale := range sales {
			second++
			sale.Time = time.Unix(second, 0)
			if err := job.Sources.Sales.Send(ctx, sale); err != nil {
				t.Fatal(err)
			}
		}
		deadline := time.Now().Add(20 * time.Second)
		for time.Now().Before(deadline) && len(ch.Exec("SHOW TABLES"))+len(my.Rows("SHOW TABLES"))+len(pg.Exec("SELECT 1 WHERE to_regclass('totals') IS NOT NULL")) < len(tables) {
			time.Sleep(20 * time.Millisecond)
		}
		for name, read := range tables {
			for {
				diff := cmp.Diff(want, slices.Sorted(slices.Values(read())))
				if diff == "" {
					break
				}
				if time.Now().After(deadline) {
					t.Fatalf("%s (-want +got):\n%s", name, diff)
				}
				time.Sleep(20 * time.Millisecond)
			}
		}
	}
	a, upper := new("a"), new("A")
	run([]Sale{{Shop: a, Cents: 12995}, {Shop: upper, Cents: 7}, {Cents: 1}}, "A|0.07|2", "a|129.95|1", "nil|0.01|3")
	run([]Sale{{Shop: a, Cents: 1 << 53}, {Shop: upper, Cents: -7}, {Cents: 2}}, "a|90071992547539.87|4", "nil|0.03|6")
}
