package clickhouse

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

// A table is what the server says about one that exists.
type table struct {
	Engine     string // ReplacingMergeTree
	EngineFull string // with its arguments and clauses
	SortingKey string

	columns          []*column
	version, deleted string // the engine's columns, if it has both
	replicated       bool
}

type column struct {
	Name, Type   string
	DefaultKind  string
	Sorts, Parts int // 1 if the sorting key, or the partition key, uses it

	base     string // Decimal, out of LowCardinality(Nullable(Decimal(9, 2)))
	numbers  [2]int // the base's arguments, or zeros
	nullable bool
}

// identifier matches a name as the server prints it.
const identifier = "(\\w+|`(?:[^`\\\\]|\\\\.)*`)"

var (
	replacing = regexp.MustCompile(`^(Replicated|Shared)?ReplacingMergeTree\((?:'(?:[^'\\]|\\.)*', )*` + identifier + ", " + identifier + `\)`)
	typeParts = regexp.MustCompile(`^(?:LowCardinality\()?(Nullable\()?(\w+)(?:\((\d+)(?:, (\d+))?)?`)
	token     = regexp.MustCompile(identifier + `|'(?:[^'\\]|\\.)*'|\S`)
	unescaper = strings.NewReplacer(`\\`, `\`, "\\`", "`", `\n`, "\n", `\t`, "\t")
)

// inspect returns nil if there is no such table.
func inspect(ctx context.Context, c *client, t target) (*table, error) {
	where := " WHERE database = " + literal(t.Schema) + " AND table = " + literal(t.Name)
	tables, err := selectAll[*table](ctx, c, "SELECT engine AS Engine, engine_full AS EngineFull, sorting_key AS SortingKey FROM system.tables"+where)
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	found := tables[0]
	if m := replacing.FindStringSubmatch(found.EngineFull); m != nil {
		found.replicated, found.version, found.deleted = m[1] != "", unquote(m[2]), unquote(m[3])
	}
	found.columns, err = selectAll[*column](ctx, c, `SELECT name AS Name, type AS Type, default_kind AS DefaultKind,
		is_in_sorting_key AS Sorts, is_in_partition_key AS Parts FROM system.columns`+where+" ORDER BY position")
	for _, c := range found.columns {
		if m := typeParts.FindStringSubmatch(c.Type); m != nil {
			c.nullable, c.base = m[1] != "", m[2]
			c.numbers[0], _ = strconv.Atoi(m[3])
			c.numbers[1], _ = strconv.Atoi(m[4])
		}
	}
	return found, err
}

func unquote(name string) string {
	if name[0] != '`' {
		return name
	}
	return unescaper.Replace(name[1 : len(name)-1])
}

func (t *table) column(name string) *column {
	for _, c := range t.columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// sortedBy returns the columns that the sorting key holds whole, and not only inside an expression.
func (t *table) sortedBy() (names []string) {
	var part []string
	depth := 0
	for _, token := range append(token.FindAllString(t.SortingKey, -1), ",") {
		switch {
		case token == "," && depth == 0:
			for len(part) > 2 && part[0] == "(" && part[len(part)-1] == ")" { // some versions print them as they were written
				part = part[1 : len(part)-1]
			}
			if len(part) == 1 || len(part) == 2 && part[1] == "DESC" {
				names = append(names, unquote(part[0]))
			}
			part = nil
			continue
		case token == "(" || token == "[":
			depth++
		case token == ")" || token == "]":
			depth--
		}
		part = append(part, token)
	}
	return names
}
