package clickhouse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// The columns that a created table has beside the job's.
const (
	versionColumn = "_version"
	deletedColumn = "_deleted"
)

// A target is the table that the job needs.
type target struct{ database.Target }

func newTarget(name string, table connector.Table) (target, error) {
	t, err := database.NewTarget(name, table)
	for _, own := range []string{versionColumn, deletedColumn} {
		if slices.Contains(t.Names(database.Bare), own) {
			return target{}, fmt.Errorf("the sink needs the column %s for itself: give that field another db tag", own)
		}
	}
	return target{t}, err
}

var escaper = strings.NewReplacer(`\`, `\\`, "`", "\\`", "'", `\'`, "\n", `\n`)

func quote(name string) string { return "`" + escaper.Replace(name) + "`" }

func literal(text string) string { return "'" + escaper.Replace(text) + "'" }

func (t target) quoted() string { return quote(t.Schema) + "." + quote(t.Name) }

// createStatement has inserts synced, since rows that the server has confirmed leave the checkpoint.
func (t target) createStatement() string {
	var lines []string
	for _, c := range t.Columns {
		lines = append(lines, definition(c))
	}
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s, %[3]s UInt64, %[4]s UInt8) ENGINE = ReplacingMergeTree(%[3]s, %[4]s) ORDER BY (%[5]s) "+
		"SETTINGS allow_nullable_key = 1, fsync_after_insert = 1, fsync_part_directory = 1",
		t.quoted(), strings.Join(lines, ", "), versionColumn, deletedColumn, strings.Join(t.KeyNames(quote), ", "))
}

func definition(c connector.Column) string { return quote(c.Name) + " " + sqlType(c, microseconds) }

const microseconds = 6

// sqlType gives a time that many digits after the point.
func sqlType(c connector.Column, timeDigits int) string {
	name := plainTypes[c.Type]
	switch c.Type {
	case connector.Decimal:
		name = fmt.Sprintf("Decimal(19, %d)", c.Scale)
	case connector.Time:
		name = fmt.Sprintf("DateTime64(%d, 'UTC')", timeDigits)
	}
	if c.Nullable {
		return "Nullable(" + name + ")"
	}
	return name
}

var plainTypes = map[connector.ColumnType]string{
	connector.Text: "String", connector.Bytes: "String", connector.JSON: "String", connector.Bool: "Bool",
	connector.Int: "Int64", connector.Uint: "UInt64", connector.Float: "Float64",
}
