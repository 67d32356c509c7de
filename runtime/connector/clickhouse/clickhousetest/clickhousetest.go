// Package clickhousetest gives a test a database of its own, on the server that STREAMGEN_TEST_CLICKHOUSE names.
package clickhousetest

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
)

// A Database is empty at first, and is dropped when its test ends.
type Database struct {
	Name   string
	URL    url.URL // its DSN
	server url.URL
	t      testing.TB
}

// New skips the test if no server is named.
func New(t testing.TB) *Database {
	t.Helper()
	dsn := os.Getenv("STREAMGEN_TEST_CLICKHOUSE")
	if dsn == "" {
		t.Skip(`needs ClickHouse: scripts/servers start clickhouse && eval "$(scripts/servers env)"`)
	}
	server, err := url.Parse(dsn)
	if err != nil {
		t.Fatal(err)
	}
	d := &Database{Name: "test_" + strings.ToLower(rand.Text()[:12]), URL: *server, server: *server, t: t}
	d.URL.Path, d.server.Path = "/"+d.Name, "/"
	first := "database=" + strings.TrimPrefix(server.Path, "/")
	d.server.RawQuery = first
	d.Exec("CREATE DATABASE " + d.Name)
	d.server.RawQuery = "database=" + d.Name
	t.Cleanup(func() {
		d.server.RawQuery = first
		d.Exec("DROP DATABASE " + d.Name)
	})
	return d
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\'`, "'", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\0`, "\x00", `\b`, "\b", `\f`, "\f")

// Exec runs a statement that must succeed, and returns its rows, whose cells are nil or text.
func (d *Database) Exec(statement string) (rows [][]any) {
	d.t.Helper()
	response, err := http.Post(d.server.String(), "text/plain", strings.NewReader(statement))
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		d.t.Fatalf("%s: %s, %v", statement, answer, err)
	}
	for line := range strings.Lines(string(answer)) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		row := make([]any, len(cells))
		for i, cell := range cells {
			if cell != `\N` {
				row[i] = unescaper.Replace(cell)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
