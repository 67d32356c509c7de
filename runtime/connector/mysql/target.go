package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// A target is the table that the job needs.
type target struct {
	database.Target
	mariaDB bool
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (t target) quoted() string { return quote(t.Schema) + "." + quote(t.Name) }

func (t target) writes(c *column) bool {
	return slices.ContainsFunc(t.Columns, func(w connector.Column) bool { return strings.EqualFold(w.Name, c.name) })
}

func (t target) createStatement() string {
	var lines []string
	for i := range t.Columns {
		lines = append(lines, t.definition(i))
	}
	index := "PRIMARY KEY "
	for _, i := range t.Key {
		if c := t.Columns[i]; c.Nullable {
			lines = append(lines, t.standIns(c, t.sqlType(i))...)
			if t.mariaDB { // it has no primary keys on generated columns
				index = "UNIQUE KEY "
			}
		}
	}
	lines = append(lines, index+t.indexParts(standInNames))
	return "CREATE TABLE IF NOT EXISTS " + t.quoted() + " (" + strings.Join(lines, ", ") + ") ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4"
}

func (t target) definition(column int) string {
	c := t.Columns[column]
	if c.Nullable {
		return quote(c.Name) + " " + t.sqlType(column) + " NULL"
	}
	return quote(c.Name) + " " + t.sqlType(column) + " NOT NULL"
}

func (t target) sqlType(column int) string {
	switch c := t.Columns[column]; {
	case c.Type == connector.Decimal:
		return fmt.Sprintf("DECIMAL(19,%d)", c.Scale)
	case c.Type == connector.Text && t.IsKey(column):
		return fmt.Sprintf("VARCHAR(%d) COLLATE %s", t.keyBytes()/4, t.exactCollation())
	case c.Type == connector.Bytes && t.IsKey(column):
		return fmt.Sprintf("VARBINARY(%d)", t.keyBytes())
	default:
		return plainTypes[c.Type]
	}
}

// JSON is kept as text, since MySQL's own type turns decimals into doubles.
var plainTypes = map[connector.ColumnType]string{
	connector.Text: "LONGTEXT", connector.Bytes: "LONGBLOB", connector.Bool: "BOOLEAN", connector.Int: "BIGINT",
	connector.Uint: "BIGINT UNSIGNED", connector.Float: "DOUBLE", connector.Time: "DATETIME(6)", connector.JSON: "LONGTEXT",
}

// exactCollation tells apart all strings that differ. utf8mb4_bin ignores trailing spaces.
func (t target) exactCollation() string {
	if t.mariaDB {
		return "utf8mb4_nopad_bin"
	}
	return "utf8mb4_0900_bin"
}

// keyBytes is each string's share of the largest key that InnoDB indexes.
func (t target) keyBytes() int {
	const indexBytes, otherBytes = 3072, 12 // no number or time needs more, with its null flag
	shares := 0
	for _, c := range rowwire.KeyColumns(t.Table) {
		if c.Type == connector.Text || c.Type == connector.Bytes {
			shares++
		}
	}
	return (indexBytes - otherBytes*len(t.Key)) / shares
}

// A standIn is the two generated columns that take a nullable key column's place in the unique index,
// where NULL never equals NULL: whether it is null, and its value or else a constant.
type standIn struct{ flag, value string }

func standInNames(c connector.Column) standIn {
	return standIn{c.Name + "__null", c.Name + "__value"}
}

// standIns returns the definitions of those columns. SELECT * leaves them out where the server can.
func (t target) standIns(c connector.Column, sqlType string) []string {
	constant := "0"
	switch c.Type {
	case connector.Text, connector.Bytes:
		constant = "''"
	case connector.Time:
		constant = "TIMESTAMP'2000-01-01 00:00:00'"
	}
	options := "STORED NOT NULL /*!80023 INVISIBLE */"
	if t.mariaDB {
		options = "STORED INVISIBLE"
	}
	names := standInNames(c)
	return []string{
		fmt.Sprintf("%s BOOLEAN AS (%s IS NULL) %s", quote(names.flag), quote(c.Name), options),
		fmt.Sprintf("%s %s AS (IFNULL(%s, %s)) %s", quote(names.value), sqlType, quote(c.Name), constant, options),
	}
}

// indexColumns lists the columns of the unique index. The values of stand-ins come last, as deleting a nil key leaves them out.
func (t target) indexColumns(standInOf func(connector.Column) standIn) []string {
	var first, last []string
	for _, c := range rowwire.KeyColumns(t.Table) {
		if c.Nullable {
			first, last = append(first, standInOf(c).flag), append(last, standInOf(c).value)
		} else {
			first = append(first, c.Name)
		}
	}
	return append(first, last...)
}

func (t target) indexParts(standInOf func(connector.Column) standIn) string {
	parts := t.indexColumns(standInOf)
	for i, name := range parts {
		parts[i] = quote(name)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
