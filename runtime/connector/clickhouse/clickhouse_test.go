package clickhouse_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/clickhouse"
	"github.com/streamgen/streamgen/runtime/connector/clickhouse/clickhousetest"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
)

type column = connector.Column

var (
	text, integer = column{Type: connector.Text}, column{Type: connector.Int}
	money, moment = column{Type: connector.Decimal, Scale: 2}, column{Type: connector.Time}
	sums          = sinktest.Keyed(text, integer)
	noon          = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
)

// engine ends a list of columns.
const engine = ", ver UInt64, `is gone` UInt8) ENGINE = ReplacingMergeTree(ver, `is gone`) "

// setUp returns a sink on the table t of its own database.
func setUp(t *testing.T, table connector.Table, definition string) (*sinktest.Sink, *clickhousetest.Database) {
	t.Helper()
	t.Parallel()
	db, own := clickhousetest.New(t), store
	own.Fresh = func(_ testing.TB, name string) sinktest.Place { return place(db, name) }
	db.Exec("CREATE TABLE t " + definition)
	return own.New(t, table), db
}

func TestRefusedTableIsMendedByItsStatements(t *testing.T) {
	const kv = "(k String, v Int64"
	for name, test := range map[string]struct {
		table             connector.Table
		definition, cause string
	}{
		"engine":       {sums, kv + ") ENGINE = MergeTree ORDER BY k", "not a ReplacingMergeTree"},
		"no version":   {sums, kv + ") ENGINE = ReplacingMergeTree ORDER BY k", "not a ReplacingMergeTree"},
		"time version": {sums, kv + ", ver DateTime, del UInt8) ENGINE = ReplacingMergeTree(ver, del) ORDER BY k", "ver is not a UInt64"},
		"expression":   {sums, kv + engine + "ORDER BY concat('a,', k, 'b')", "ORDER BY lacks k"},
		"wider order":  {sums, kv + engine + "ORDER BY (k, v)", "uses v"},
		"partition":    {sums, kv + engine + "PARTITION BY v ORDER BY k", "uses v"},
		"padded":       {sums, "(k FixedString(9), v Int64" + engine + "ORDER BY k", "column k is FixedString(9)"},
		"missing":      {sums, "(k String" + engine + "ORDER BY k", "column v is missing"},
		"generated":    {sums, kv + " MATERIALIZED 1" + engine + "ORDER BY k", "column v is generated"},
		"scale":        {sinktest.Keyed(text, money), "(k String, v Decimal(9, 1)" + engine + "ORDER BY k", "column v is Decimal(9, 1)"},
		"float":        {sinktest.Keyed(text, column{Type: connector.Float}), "(k String, v Float32" + engine + "ORDER BY k", "column v is Float32"},
		"nil key":      {sinktest.Keyed(column{Type: connector.Text, Nullable: true}, integer), kv + engine + "ORDER BY k", "column k is NOT NULL"},
	} {
		t.Run(name, func(t *testing.T) {
			s, db := setUp(t, test.table, test.definition)
			sinktest.Mended(t, s, test.cause, func(statement string) { db.Exec(statement) })
		})
	}
}

func TestVersionsStartAboveTheTables(t *testing.T) {
	s, db := setUp(t, sums, "(k LowCardinality(String), v Decimal(30, 4), note String"+engine+"PARTITION BY length(k) ORDER BY (lower(k), k)")
	db.Exec("INSERT INTO t VALUES ('a', 1, '', 9000000000000000000, 1), ('b', 1, '', 1, 0)") // a deletion, from a clock far ahead
	s.Settings.ClickHouse.DSN += "?final=1&dial_timeout=1s"
	s.Open().Write(s.Row("a", 2), s.Deletion("b"))
	s.Expect([]any{"a", 2})
	db.Exec("OPTIMIZE TABLE t FINAL")
	s.Expect([]any{"a", 2})
}

func TestRowsNeverAccepted(t *testing.T) {
	for name, test := range map[string]struct {
		column    column
		sqlType   string
		good, bad any
		cause     string
	}{
		"out of range": {integer, "Int8", -128, 128, "column v: Int8 cannot hold 128"},
		"negative":     {integer, "UInt64", 1, -1, "column v: UInt64 cannot hold -1"},
		"wide decimal": {money, "Decimal(5, 3)", -9999, 10000, "column v: Decimal(5, 3) cannot hold 100"},
		"fraction":     {moment, "DateTime('Asia/Shanghai')", noon, noon.Add(time.Millisecond), "column v: DateTime("},
		"year":         {moment, "DateTime64(9)", noon.Add(1), noon.AddDate(250, 0, 0), "column v: DateTime64(9) cannot hold"},
		"time of day":  {moment, "Date", noon.Add(12 * time.Hour), noon, "column v: Date cannot hold"},
		"nil":          {column{Type: connector.Int, Nullable: true}, "Int64", 1, nil, "column v: the value is nil"},
		"constraint":   {integer, "Int64, CONSTRAINT positive CHECK v > 0", 1, 0, "positive"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := setUp(t, sinktest.Keyed(integer, test.column), "(k Int32, v "+test.sqlType+engine+"ORDER BY k")
			sinktest.NeverAccepted(t, s, test.good, test.bad, test.cause)
		})
	}
}

func TestKeyThatDoesNotFitTouchesNoOther(t *testing.T) {
	s, _ := setUp(t, sinktest.Keyed(integer, integer), "(k UInt8, v Int64"+engine+"ORDER BY k")
	s.Open().Write(s.Row(1, 1))
	s.Write(s.Deletion(257))
	s.Expect([]any{1, 1})
}

func TestDroppedColumnOrTableStopsAndSkipsNothing(t *testing.T) {
	s, db := setUp(t, sums, "(k String, v Int64"+engine+"ORDER BY k")
	s.Env.Skip = func(line []byte) error { t.Errorf("skipped %s", line); return nil }
	s.Open()
	for _, statement := range []string{"ALTER TABLE t DROP COLUMN v", "DROP TABLE t"} {
		db.Exec(statement)
		sinktest.Mentions(t, s.TryWrite(s.Row("a", 1)), "next start")
	}
}

func TestBadDSNHidesItsPassword(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusFound)
		}
		_, _ = io.WriteString(w, "<html>")
	}))
	defer other.Close()
	for dsn, want := range map[string]string{
		"clickhouse://u:s3cret@ADDR/db":           "write http://USER:PASSWORD@127.0.0.1:8123/db",
		"tcp://ADDR/db?secure&password=s3cret":    "write https://USER:PASSWORD@127.0.0.1:8443/db",
		"clickhouse://ADDR/s3cret@ADDR/db":        "not valid",
		"http://u:s3cret@ADDR,ADDR/db":            "one host",
		"http://ADDR/s3cret@ADDR/db":              "not valid",
		"u:s3cret@tcp(ADDR)/db":                   "not valid",
		"http://u:s3cret@ADDR/db?secure=true":     "https://",
		"http://ADDR/db?password=s3cret":          "not ClickHouse's",
		"http://u:s3cret@ADDR/db?http_path=moved": "302 Found",
	} {
		dsn = strings.ReplaceAll(dsn, "ADDR", other.Listener.Addr().String())
		settings := config.Sink{ClickHouse: &config.Database{DSN: config.Secret(dsn), Table: "t"}}
		_, err := clickhouse.OpenSink(t.Context(), &settings, connector.SinkEnv{Table: sums})
		if sinktest.Mentions(t, err, want); strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: the password shows: %v", dsn, err)
		}
	}
}
