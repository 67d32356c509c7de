package mysql_test

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
	"github.com/streamgen/streamgen/runtime/connector/mysql"
)

func TestRefusedTableIsMendedByItsStatement(t *testing.T) {
	money := keyed(text, column{Type: connector.Decimal, Scale: 2})
	float := keyed(text, column{Type: connector.Float})
	const k = "k VARBINARY(9) PRIMARY KEY"
	for name, test := range map[string]struct {
		table      connector.Table
		definition string
		cause      string
	}{
		"no index":         {sums, "(k VARBINARY(9), v INT, KEY (k))", "no unique index is on exactly the key (k)"},
		"wider index":      {sums, "(k VARBINARY(9), v INT, UNIQUE (k, v))", "no unique index"},
		"other index":      {sums, "(" + k + ", v INT, UNIQUE other (v))", "index other would merge"},
		"other primary":    {sums, "(k VARBINARY(9) UNIQUE, v INT PRIMARY KEY)", "index PRIMARY would merge"},
		"constant index":   {sums, "(" + k + ", v INT, c INT DEFAULT 1 UNIQUE)", "index c would merge"},
		"prefix":           {sums, "(k VARBINARY(9), v INT, UNIQUE short (k(1)))", "index short would merge"},
		"long key":         {sums, "(k BLOB, v INT, UNIQUE (k(1)))", "too long for a unique index"},
		"case":             {sums, "(k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, v INT)", "collation utf8mb4_general_ci"},
		"trailing space":   {sums, "(k VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY, v INT)", "collation utf8mb4_bin"},
		"enum":             {sums, "(k ENUM('a') PRIMARY KEY, v INT)", "column k is enum"},
		"engine":           {sums, "(" + k + ", v INT) ENGINE=MyISAM", "MyISAM has no transactions"},
		"missing columns":  {sums, "(x INT)", "column k is missing; column v is missing"},
		"generated":        {sums, "(" + k + ", v INT AS (1))", "column v is generated"},
		"required":         {sums, "(" + k + ", v INT, note TEXT NOT NULL)", "column note is NOT NULL with no default"},
		"required primary": {sums, "(id INT PRIMARY KEY, k VARBINARY(9) UNIQUE, v INT)", "column id is NOT NULL with no default"},
		"int in double":    {sums, "(" + k + ", v DOUBLE)", "column v is double"},
		"scale":            {money, "(" + k + ", v DECIMAL(9,1))", "column v is decimal(9,1)"},
		"decimal in int":   {money, "(" + k + ", v BIGINT)", "column v is bigint"},
		"float":            {float, "(" + k + ", v FLOAT)", "column v is float"},
		"rounding double":  {float, "(" + k + ", v DOUBLE(9,2))", "column v is double(9,2)"},
		"float in decimal": {float, "(" + k + ", v DECIMAL(9,2))", "column v is decimal(9,2)"},
		"nil not indexed":  {nilSums, "(k VARBINARY(9) UNIQUE, v INT)", "covers nil"},
		"nil not allowed":  {nilSums, "(k VARBINARY(9) NOT NULL UNIQUE, v INT)", "column k is NOT NULL"},
		"nil in primary":   {nilSums, "(" + k + ", v INT)", "column k is NOT NULL"},
		"nil as empty":     {nilSums, "(k VARBINARY(9), v INT, e VARBINARY(9) AS (IFNULL(k, '')) STORED, UNIQUE (e))", "index e would merge"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, test.table, "CREATE TABLE t "+test.definition)
			sinktest.Mended(t, f.Sink, test.cause, func(statement string) { f.Exec(statement) })
		})
	}
}

func TestHarmlessExtrasAreAccepted(t *testing.T) {
	f := setUp(t, sums, `CREATE TABLE t (id BIGINT AUTO_INCREMENT PRIMARY KEY, V DECIMAL(30,4), K VARBINARY(9) UNIQUE, note VARCHAR(9) UNIQUE,
		tag CHAR(36) DEFAULT (UUID()) UNIQUE, seen TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, UNIQUE (v, k))`).open()
	f.Write(f.Row("a", 1), f.Row("b", 1))
	f.Write(f.Row("a", 2))
	f.expect("SELECT id, k, v FROM t ORDER BY id", "1|a|2.0000", "2|b|1.0000")
}

func TestUsedUpAutoIncrementMergesNothing(t *testing.T) {
	f := setUp(t, sums, "CREATE TABLE t (id TINYINT AUTO_INCREMENT PRIMARY KEY, k VARBINARY(9) UNIQUE, v INT) AUTO_INCREMENT=127").open()
	f.Write(f.Row("a", 1))
	mentions(t, f.TryWrite(f.Row("b", 2)), "AUTO_INCREMENT")
	f.expect("SELECT k, v FROM t", "a|1")
}

func TestViewIsRefused(t *testing.T) {
	mentions(t, setUp(t, sums, "CREATE VIEW t AS SELECT 'a' k, 1 v").TryOpen(), "is a view")
}

func TestDryRunFindsFaults(t *testing.T) {
	f := setUp(t, nilSums)
	f.Env.DryRun = true
	f.Settings.MySQL.Table = f.Name + "_missing.t"
	mentions(t, f.TryOpen(), "Unknown database")
	f.Settings.MySQL.Table = "t"
	f.Exec("CREATE TABLE t (k TEXT, v INT)")
	mentions(t, f.TryOpen(), "ALTER TABLE")
}

// change edits the sink's DSN.
func (f *fixture) change(edit func(*driver.Config)) {
	cfg, err := driver.ParseDSN(string(f.Settings.MySQL.DSN))
	if err != nil {
		f.t.Fatal(err)
	}
	edit(cfg)
	f.Settings.MySQL.DSN = config.Secret(cfg.FormatDSN())
}

func TestLoginAndRights(t *testing.T) {
	f := setUp(t, sums)
	f.Env.DryRun = true
	f.Exec("CREATE USER " + f.Name + " IDENTIFIED BY 'right-s3cret'")
	t.Cleanup(func() { f.Exec("DROP USER " + f.Name) })
	f.Exec("GRANT SELECT, INSERT, UPDATE ON " + f.Name + ".* TO " + f.Name)
	refused := func(parts ...string) {
		t.Helper()
		err := f.TryOpen()
		if mentions(t, err, parts...); strings.Contains(err.Error()+f.Log.String(), "s3cret") {
			t.Errorf("the password shows: %v\n%s", err, &f.Log)
		}
	}
	f.change(func(c *driver.Config) { c.User, c.Passwd = f.Name, "wrong-s3cret" })
	refused("Access denied", "check the dsn")
	f.change(func(c *driver.Config) { c.Passwd = "right-s3cret" })
	refused("CREATE command denied", "CREATE TABLE")
	f.Exec("CREATE TABLE t (k VARBINARY(9) PRIMARY KEY, v INT)")
	refused("DELETE command denied")
	f.change(func(c *driver.Config) { c.DBName += "_missing" })
	refused(f.Name + "_missing")
}

func TestBadDSNHidesItsPassword(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { silent.Close() })
	for dsn, want := range map[string]string{
		"u:s3cret@tcp(ADDR)/db":              "no answer within",
		"u:s3cret@tcp(ADDR)/":                "no database is named",
		"u:s3cret@tcp(ADDR)":                 "not valid",
		"u:s3cret/x@tcp(ADDR)":               "not valid",
		"u:x@s3cret(ADDR)/db":                "not valid",
		"u:x@tcp(ADDR)/s3cret@tcp(ADDR)":     "not valid",
		"mysql://u:s3cret@ADDR/db":           "not valid",
		"u@tcp(ADDR)/db?password=s3cret":     "not valid",
		"u:s3cret@tcp(ADDR)/db?strict=true":  "not valid",
		"u:s3cret@tcp(ADDR)/db?tls=s3cret":   "not valid",
		"u:s3cret@tcp(ADDR)/db?timeout=soon": "not valid",
	} {
		var log sinktest.Log
		dsn = strings.ReplaceAll(dsn, "ADDR", silent.Addr().String())
		env := connector.SinkEnv{Env: connector.Env{Log: slog.New(slog.NewTextHandler(&log, nil))}, Table: sums}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(100*time.Millisecond, cancel) // the silent server would be given seconds
		_, err := mysql.OpenSink(ctx, &config.Sink{MySQL: &config.Database{DSN: config.Secret(dsn), Table: "t"}}, env)
		if mentions(t, err, want); strings.Contains(err.Error()+log.String(), "s3cret") {
			t.Errorf("%s: the password shows: %v", dsn, err)
		}
	}
}

func TestRightsOfAShard(t *testing.T) {
	f := setUp(t, sums).open()
	f.Exec("CREATE USER " + f.Name + " IDENTIFIED BY 'right'")
	t.Cleanup(func() { f.Exec("DROP USER " + f.Name) })
	f.Exec("GRANT SELECT, INSERT, UPDATE, DELETE ON " + f.Name + ".t TO " + f.Name)
	privileged := f.Holder("c", 0, 1)
	f.Settings.MySQL = new(*f.Settings.MySQL)
	f.change(func(c *driver.Config) { c.User, c.Passwd = f.Name, "right" })
	holder := f.Holder("c", 0, 2)
	holder.Env.DryRun = true
	mentions(t, holder.TryOpen(), "a cluster needs", "CREATE TABLE", "streamgen_epochs_v1")
	privileged.Open()
	f.Exec("GRANT SELECT, INSERT ON " + f.Name + ".streamgen_epochs_v1 TO " + f.Name)
	mentions(t, holder.TryOpen(), "a cluster needs", "denied")
	f.Exec("GRANT UPDATE ON " + f.Name + ".streamgen_epochs_v1 TO " + f.Name)
	holder.Env.DryRun = false
	holder.Open().Write(f.Row("a", 1))
	f.expect("SELECT epoch FROM streamgen_epochs_v1", "2")
}
