// Package mysqltest gives a test a database of its own, on the server that STREAMGEN_TEST_MYSQL names.
package mysqltest

import (
	"crypto/rand"
	"database/sql"
	"os"
	"strings"
	"testing"

	driver "github.com/go-sql-driver/mysql"
)

// A Database is empty at first, and is dropped when its test ends.
type Database struct {
	Name string
	DSN  string
	DB   *sql.DB
	t    testing.TB
}

// New skips the test if no server is named.
func New(t testing.TB) *Database {
	t.Helper()
	dsn := os.Getenv("STREAMGEN_TEST_MYSQL")
	if dsn == "" {
		t.Skip(`needs MySQL: scripts/servers start mysql && eval "$(scripts/servers env)"`)
	}
	return On(t, dsn)
}

// On is New for the server at dsn.
func On(t testing.TB, dsn string) *Database {
	t.Helper()
	cfg, err := driver.ParseDSN(dsn)
	if err != nil {
		t.Fatal(err)
	}
	name := "test_" + strings.ToLower(rand.Text()[:12])
	server := open(t, cfg)
	server.Exec("CREATE DATABASE " + name)
	t.Cleanup(func() { server.Exec("DROP DATABASE " + name) })
	cfg.DBName = name
	return open(t, cfg)
}

func open(t testing.TB, cfg *driver.Config) *Database {
	t.Helper()
	cfg.Logger = &driver.NopLogger{} // tests restart the server
	connector, err := driver.NewConnector(cfg)
	if err != nil {
		t.Fatal(err)
	}
	d := &Database{Name: cfg.DBName, DSN: cfg.FormatDSN(), DB: sql.OpenDB(connector), t: t}
	t.Cleanup(func() { d.DB.Close() })
	return d
}

// Exec runs a statement that must succeed.
func (d *Database) Exec(statement string, args ...any) {
	d.t.Helper()
	if _, err := d.DB.Exec(statement, args...); err != nil {
		d.t.Fatalf("%s: %v", statement, err)
	}
}

// Rows runs a query that must succeed, and returns each row as its values joined by |, with NULL for a null.
func (d *Database) Rows(query string, args ...any) []string {
	d.t.Helper()
	lines, err := d.TryRows(query, args...)
	if err != nil {
		d.t.Fatalf("%s: %v", query, err)
	}
	return lines
}

// TryRows is Rows for a table that may not exist yet, or a server that may be down.
func (d *Database) TryRows(query string, args ...any) (lines []string, err error) {
	rows, err := d.DB.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		texts := make([]string, len(values))
		for i, v := range values {
			if texts[i] = v.String; !v.Valid {
				texts[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	return lines, rows.Err()
}
