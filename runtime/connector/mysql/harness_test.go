package mysql_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

type column = connector.Column

var (
	keyed, mentions = sinktest.Keyed, sinktest.Mentions
	text, integer   = column{Type: connector.Text}, column{Type: connector.Int}
	sums            = keyed(text, integer)
	nilSums         = keyed(column{Type: connector.Text, Nullable: true}, integer)
)

// A fixture is a sink on the table t of its own database.
type fixture struct {
	*mysqltest.Database
	*sinktest.Sink
	t testing.TB
}

func setUp(t testing.TB, table connector.Table, statements ...string) *fixture {
	t.Helper()
	f, own := &fixture{Database: mysqltest.New(t), t: t}, store
	own.Fresh = func(t testing.TB, name string) sinktest.Place { return place(t, f.Database, name) }
	f.Sink = own.New(t, table)
	for _, statement := range statements {
		f.Exec(statement)
	}
	return f
}

func (f *fixture) open() *fixture {
	f.t.Helper()
	f.Open()
	return f
}

func (f *fixture) expect(query string, want ...string) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.Rows(query)); diff != "" {
		f.t.Errorf("%s (-want +got):\n%s", query, diff)
	}
}
