// Package postgrestest gives a test a schema of its own, on the server that STREAMGEN_TEST_POSTGRES names.
package postgrestest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// A Schema is empty at first, and is dropped when its test ends.
type Schema struct {
	Name string
	URL  url.URL // a DSN whose search path is the schema
	Conn *pgx.Conn
	t    testing.TB
}

// New skips the test if no server is named.
func New(t testing.TB) *Schema {
	t.Helper()
	dsn := os.Getenv("STREAMGEN_TEST_POSTGRES")
	if dsn == "" {
		t.Skip(`needs PostgreSQL: scripts/servers start postgres && eval "$(scripts/servers env)"`)
	}
	server, err := url.Parse(dsn)
	if err != nil {
		t.Fatal(err)
	}
	s := &Schema{Name: "test_" + strings.ToLower(rand.Text()[:12]), URL: *server, t: t}
	options := server.Query()
	options.Set("search_path", s.Name)
	s.URL.RawQuery = options.Encode()
	if s.Conn, err = pgx.Connect(t.Context(), s.URL.String()+"&timezone=UTC&synchronous_commit=off"); err != nil {
		t.Fatal(err)
	}
	s.Exec("CREATE SCHEMA " + s.Name)
	t.Cleanup(func() {
		s.Exec("DROP SCHEMA " + s.Name + " CASCADE")
		s.Conn.Close(context.WithoutCancel(t.Context()))
	})
	return s
}

// Exec runs statements that must succeed, and returns the last one's rows, whose cells are nil or text.
func (s *Schema) Exec(statements string) (rows [][]any) {
	s.t.Helper()
	results, err := s.Conn.PgConn().Exec(context.WithoutCancel(s.t.Context()), statements).ReadAll()
	if err != nil {
		s.t.Fatalf("%s: %v", statements, err)
	}
	for _, cells := range results[len(results)-1].Rows {
		row := make([]any, len(cells))
		for i, cell := range cells {
			if cell != nil {
				row[i] = string(cell)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
