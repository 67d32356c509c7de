package postgres_test

import (
	"crypto/rand"
	"math"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
	"github.com/streamgen/streamgen/runtime/connector/postgres"
	"github.com/streamgen/streamgen/runtime/connector/postgres/postgrestest"
)

type column = connector.Column

var (
	text, integer = column{Type: connector.Text}, column{Type: connector.Int}
	money, moment = column{Type: connector.Decimal, Scale: 2}, column{Type: connector.Time}
	sums, nilSums = sinktest.Keyed(text, integer), sinktest.Keyed(column{Type: connector.Text, Nullable: true}, integer)
	noon          = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
)

// setUp returns a sink on the table t of its own schema.
func setUp(t *testing.T, table connector.Table, statements ...string) (*sinktest.Sink, *postgrestest.Schema) {
	t.Helper()
	t.Parallel()
	db, own := postgrestest.New(t), store
	own.Fresh = func(_ testing.TB, name string) sinktest.Place { return place(db, name) }
	for _, statement := range statements {
		db.Exec(statement)
	}
	return own.New(t, table), db
}

func TestRefusedTableIsMendedByItsStatement(t *testing.T) {
	const k = "k text PRIMARY KEY"
	for name, test := range map[string]struct {
		table             connector.Table
		definition, cause string
	}{
		"no index":         {sums, "(k text, v int)", "no unique index is on exactly the key (k)"},
		"wider index":      {sums, "(k text, v int, UNIQUE (k, v))", "no unique index"},
		"partial index":    {sums, "(k text, v int); CREATE UNIQUE INDEX ON t (k) WHERE v > 5", "no unique index"},
		"other index":      {sums, "(" + k + ", v int UNIQUE)", "t_v_key would refuse"},
		"lower case":       {sums, "(" + k + ", v int); CREATE UNIQUE INDEX low ON t (lower(k))", "low would refuse"},
		"deferrable":       {sums, "(" + k + " DEFERRABLE, v int)", "deferrable"},
		"padded":           {sums, "(k char(9) PRIMARY KEY, v int)", "column k is character(9)"},
		"unlogged":         {sums, "(" + k + ", v int); ALTER TABLE t SET UNLOGGED", "UNLOGGED"},
		"missing columns":  {sums, "(x int)", "column k is missing; column v is missing"},
		"generated":        {sums, "(" + k + ", v int GENERATED ALWAYS AS (1) STORED)", "column v is generated"},
		"identity":         {sums, "(" + k + ", v int GENERATED ALWAYS AS IDENTITY)", "column v is generated"},
		"required primary": {sums, "(id int PRIMARY KEY, k text UNIQUE, v int)", "column id is NOT NULL with no default"},
		"int in double":    {sums, "(" + k + ", v float8)", "column v is double precision"},
		"hundreds":         {sums, "(" + k + ", v numeric(9,-2))", "column v is numeric(9,-2)"},
		"scale":            {sinktest.Keyed(text, money), "(" + k + ", v numeric(9,1))", "column v is numeric(9,1)"},
		"real":             {sinktest.Keyed(text, column{Type: connector.Float}), "(" + k + ", v real)", "column v is real"},
		"nil not indexed":  {nilSums, "(k text UNIQUE, v int)", "covers nil"},
		"nil in primary":   {nilSums, "(" + k + ", v int)", "column k is NOT NULL"},
		"case": {sums, "(v int); CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level1', deterministic = false);" +
			"ALTER TABLE t ADD k text COLLATE ci PRIMARY KEY", "collation ci"},
	} {
		t.Run(name, func(t *testing.T) {
			s, db := setUp(t, test.table, "CREATE TABLE t "+test.definition)
			sinktest.Mended(t, s, test.cause, func(statement string) { db.Exec(statement) })
		})
	}
}

func TestHarmlessExtrasAreAccepted(t *testing.T) {
	s, _ := setUp(t, sums, `CREATE TABLE t (id bigserial PRIMARY KEY, v numeric, k varchar(9), note text UNIQUE,
		tag uuid DEFAULT gen_random_uuid() UNIQUE, seen timestamptz NOT NULL DEFAULT now(), UNIQUE (k) INCLUDE (v), UNIQUE (v, k))`)
	s.Open().Write(s.Row("a", 1), s.Row("b", 1))
	s.Write(s.Row("a", 2))
	s.Expect([]any{"a", 2}, []any{"b", 1})
}

func TestRowsNeverAccepted(t *testing.T) {
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	for name, test := range map[string]struct {
		column    column
		sqlType   string
		good, bad any
		cause     string
	}{
		"spaces cut":   {text, "varchar(2)", "éé", "ab ", "column v: a length of 3"},
		"uuid":         {text, "uuid", id, strings.ToUpper(id), "column v: uuid keeps"},
		"out of range": {integer, "smallint", -32768, 32768, "column v: smallint cannot hold 32768"},
		"unsigned":     {column{Type: connector.Uint}, "bigint", uint64(math.MaxInt64), uint64(1 << 63), "column v: bigint cannot hold"},
		"wide decimal": {money, "numeric(5,3)", -9999, 10000, "column v: numeric(5,3) cannot hold 100"},
		"fraction":     {moment, "timestamp(0)", noon, noon.Add(time.Millisecond), "column v: timestamp(0)"},
		"time of day":  {moment, "date", noon.Add(12 * time.Hour), noon, "column v: date cannot hold"},
		"nil":          {column{Type: connector.Int, Nullable: true}, "int NOT NULL", 1, nil, "column v: the value is nil"},
		"constraint":   {integer, "int CONSTRAINT positive CHECK (v > 0)", 1, 0, "positive"},
		"NUL in jsonb": {column{Type: connector.JSON}, "jsonb", "[92233720368547758.07]", `"\u0000"`, "Unicode escape"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := setUp(t, sinktest.Keyed(integer, test.column), "CREATE TABLE t (k int PRIMARY KEY, v "+test.sqlType+")")
			s.Settings.Postgres.DSN += "&timezone=Asia/Shanghai&client_encoding=GBK"
			sinktest.NeverAccepted(t, s, test.good, test.bad, test.cause)
		})
	}
}

func TestKeyThatDoesNotFitTouchesNoOther(t *testing.T) {
	s, _ := setUp(t, sinktest.Keyed(moment, integer))
	s.Open().Write(s.Row(noon, 1))
	sinktest.Mentions(t, s.TryWrite(s.Row(noon.Add(1), 2)), "column k", "12:00:00.000000001Z")
	s.Write(s.Deletion(noon.Add(1)))
	s.Expect([]any{noon, 1})
}

func TestKeyTooLargeToIndex(t *testing.T) {
	s, _ := setUp(t, sums)
	var key strings.Builder
	for key.Len() < 10_000 {
		key.WriteString(rand.Text()) // it must not compress
	}
	sinktest.Mentions(t, s.Open().TryWrite(s.Row(key.String(), 1)), "never accept", "index row")
}

func TestDroppedTableStopsAndSkipsNothing(t *testing.T) {
	s, db := setUp(t, sums)
	s.Env.Skip = func(line []byte) error { t.Errorf("skipped %s", line); return nil }
	s.Open()
	db.Exec("DROP TABLE t")
	sinktest.Mentions(t, s.TryWrite(s.Row("a", 1)), "does not exist", "next start")
}

func TestWhatCannotBeOpened(t *testing.T) {
	s, db := setUp(t, sums, "CREATE VIEW v AS SELECT 'a' k, 1 v")
	s.Env.DryRun = true
	for table, cause := range map[string]string{"v": "is a view", "missing.t": `schema "missing"`, strings.Repeat("t", 64): "would cut"} {
		s.Settings.Postgres.Table = table
		sinktest.Mentions(t, s.TryOpen(), cause)
	}
	db.Exec("CREATE USER " + db.Name + " PASSWORD 'right'; GRANT USAGE ON SCHEMA " + db.Name + " TO " + db.Name)
	t.Cleanup(func() { db.Exec("DROP OWNED BY " + db.Name + "; DROP USER " + db.Name) })
	dsn := db.URL
	dsn.User = url.UserPassword(db.Name, "right")
	s.Settings.Postgres = &config.Database{DSN: config.Secret(dsn.String()), Table: db.Name + ".t"}
	sinktest.Mentions(t, s.TryOpen(), "lacks CREATE", "CREATE TABLE")
	db.Exec("CREATE TABLE t (k text PRIMARY KEY, v int); GRANT SELECT, INSERT, UPDATE ON t TO " + db.Name)
	sinktest.Mentions(t, s.TryOpen(), "permission denied", "DELETE")

	db.Exec("GRANT DELETE ON t TO " + db.Name)
	s.Env.Shard = &connector.Shard{Cluster: "c", Epoch: 1}
	sinktest.Mentions(t, s.TryOpen(), "a cluster needs", "CREATE TABLE", "streamgen_epochs_v1")
	db.Exec("CREATE TABLE streamgen_epochs_v1 (cluster_id text, sink text, shard bigint, epoch numeric(20), PRIMARY KEY (cluster_id, sink, shard))")
	sinktest.Mentions(t, s.TryOpen(), "a cluster needs", "permission denied")
	db.Exec("GRANT SELECT, INSERT, UPDATE ON streamgen_epochs_v1 TO " + db.Name)
	s.Env.DryRun = false
	s.Open().Write(s.Row("a", 1))
}

func TestBadDSNHidesItsPassword(t *testing.T) {
	for _, dsn := range []string{
		"postgres://u:s3cret@127.0.0.1:port/db", "postgres://127.0.0.1:1/s3cret@127.0.0.1:1/db", "postgres://127.0.0.1:1?s3cret@127.0.0.1:1/db",
		"postgres://u:s3cret@127.0.0.1:1/db?sslmode=s3cret", "host=127.0.0.1 port=1 password='s3cret", "host=127.0.0.1 port=1 u:s3cret@tcp(h)/db?tls=true",
	} {
		settings := config.Sink{Postgres: &config.Database{DSN: config.Secret(dsn), Table: "t"}}
		_, err := postgres.OpenSink(t.Context(), &settings, connector.SinkEnv{Table: sums})
		if sinktest.Mentions(t, err, "not valid"); strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: the password shows: %v", dsn, err)
		}
	}
}
