package postgres

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// maxName is where the server cuts a name.
const maxName = 63

// A target is the table that the job needs.
type target struct{ database.Target }

func newTarget(name string, table connector.Table) (target, error) {
	t, err := database.NewTarget(name, table)
	for _, name := range append(t.Names(database.Bare), t.Schema, t.Name) {
		if len(name) > maxName {
			return target{}, fmt.Errorf("PostgreSQL would cut the name %s to %d bytes: choose a shorter one", quote(name), maxName)
		}
	}
	return target{t}, err
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

func (t target) quoted() string {
	if t.Schema == "" {
		return quote(t.Name)
	}
	return quote(t.Schema) + "." + quote(t.Name)
}

func (t target) createStatement() string {
	var lines []string
	for _, c := range t.Columns {
		lines = append(lines, definition(c))
	}
	return "CREATE TABLE IF NOT EXISTS " + t.quoted() + " (" + strings.Join(append(lines, t.constraint("PRIMARY KEY")), ", ") + ")"
}

// constraint identifies a row. It is of that kind, unless the key can be nil.
func (t target) constraint(kind string) string {
	if t.keyCanBeNil() {
		kind = "UNIQUE NULLS NOT DISTINCT"
	}
	return kind + " (" + strings.Join(t.KeyNames(quote), ", ") + ")"
}

func (t target) keyCanBeNil() bool {
	for _, i := range t.Key {
		if t.Columns[i].Nullable {
			return true
		}
	}
	return false
}

func definition(c connector.Column) string {
	if c.Nullable {
		return quote(c.Name) + " " + sqlType(c)
	}
	return quote(c.Name) + " " + sqlType(c) + " NOT NULL"
}

func sqlType(c connector.Column) string {
	if c.Type == connector.Decimal {
		return fmt.Sprintf("numeric(19,%d)", c.Scale)
	}
	return plainTypes[c.Type]
}

var plainTypes = map[connector.ColumnType]string{
	connector.Text: "text", connector.Bytes: "bytea", connector.Bool: "boolean", connector.Int: "bigint",
	connector.Uint: "numeric(20,0)", connector.Float: "double precision", connector.Time: "timestamptz", connector.JSON: "json",
}
