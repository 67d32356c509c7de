package mysql_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/mysql"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

type column = connector.Column

// keyed is a table of two columns, k and v, whose key is k.
func keyed(k, v column) connector.Table {
	k.Name, v.Name = "k", "v"
	return connector.Table{Columns: []column{k, v}, Key: []int{0}}
}

var (
	text, integer = column{Type: connector.Text}, column{Type: connector.Int}
	sums          = keyed(text, integer)
	nilSums       = keyed(column{Type: connector.Text, Nullable: true}, integer)
)

// A fixture is a sink on the table t of its own database.
type fixture struct {
	*mysqltest.Database
	t        testing.TB
	settings config.Sink
	env      connector.SinkEnv
	writer   connector.Writer
	log      logBuffer
}

type logBuffer struct {
	mu    sync.Mutex
	bytes bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bytes.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bytes.String()
}

func setUp(t testing.TB, table connector.Table, statements ...string) *fixture {
	t.Helper()
	f := &fixture{Database: mysqltest.New(t), t: t}
	f.settings = config.Sink{MySQL: &config.Database{DSN: config.Secret(f.DSN), Table: "t"}, Batch: config.Batch{Size: 1000}}
	f.env = connector.SinkEnv{Env: connector.Env{Name: "db", Log: slog.New(slog.NewTextHandler(&f.log, nil))}, Table: table}
	for _, statement := range statements {
		f.Exec(statement)
	}
	return f
}

func (f *fixture) tryOpen() error {
	sink, err := mysql.OpenSink(f.t.Context(), &f.settings, f.env)
	if err == nil {
		f.writer = sink.(connector.Writer)
		f.t.Cleanup(func() { sink.Close() })
	}
	return err
}

func (f *fixture) open() *fixture {
	f.t.Helper()
	if err := f.tryOpen(); err != nil {
		f.t.Fatal(err)
	}
	return f
}

func (f *fixture) tryWrite(rows ...connector.Row) error {
	var chunk []byte
	for _, row := range rows {
		chunk = connector.AppendRow(chunk, row)
	}
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	defer cancel()
	return f.writer.Write(ctx, 1, connector.Rows{chunk})
}

func (f *fixture) write(rows ...connector.Row) {
	f.t.Helper()
	if err := f.tryWrite(rows...); err != nil {
		f.t.Fatal(err)
	}
}

// row encodes a value for each column.
func (f *fixture) row(values ...any) (row connector.Row) {
	for i, v := range values {
		row.Value = appendValue(row.Value, f.env.Table.Columns[i], v)
	}
	for _, i := range f.env.Table.Key {
		row.Key = appendValue(row.Key, f.env.Table.Columns[i], values[i])
	}
	return row
}

func (f *fixture) deletion(values ...any) connector.Row {
	return connector.Row{Key: f.row(values...).Key}
}

func appendValue(b []byte, c column, v any) []byte {
	if c.Nullable {
		b = rowwire.AppendBool(b, v != nil)
	}
	switch v := v.(type) {
	case string:
		return rowwire.AppendText(b, v)
	case bool:
		return rowwire.AppendBool(b, v)
	case int:
		return rowwire.AppendInt(b, int64(v))
	case uint64:
		return rowwire.AppendUint(b, v)
	case float64:
		return rowwire.AppendFloat(b, v)
	case time.Time:
		return rowwire.AppendTime(b, v)
	}
	return b
}

func (f *fixture) expect(query string, want ...string) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.Rows(query)); diff != "" {
		f.t.Errorf("%s (-want +got):\n%s", query, diff)
	}
}

func mentions(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("want an error with %q, got %v", part, err)
		}
	}
}
