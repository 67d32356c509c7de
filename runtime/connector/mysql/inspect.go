package mysql

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
)

// A table is what the server says about one that exists.
type table struct {
	engine        string // empty for a view
	transactional bool
	columns       []*column
	unique        []*index
}

type column struct {
	name          string
	dataType      string // varchar
	fullType      string // varchar(20)
	collation     string
	nullable      bool
	length        int64         // of the longest string: in characters for char and varchar, else in bytes
	scale         sql.NullInt64 // the digits after the point, of a number or of seconds
	fallback      string        // the default
	hasDefault    bool
	autoIncrement bool
	expression    string // of a generated column
}

type index struct {
	name    string
	whole   []*column // the columns that it holds in full
	partial bool      // it also has a prefix or an expression
}

// inspect returns nil if there is no such table.
func inspect(ctx context.Context, db *sql.DB, t target) (*table, error) {
	const where = " WHERE table_schema = ? AND table_name = ?"
	var found table
	err := db.QueryRowContext(ctx, `SELECT IFNULL(t.engine, ''), e.transactions <=> 'YES'
		FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine`+where,
		t.Schema, t.Name).Scan(&found.engine, &found.transactional)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	each := func(query string, scan func(*sql.Rows) error) error {
		rows, err := db.QueryContext(ctx, query, t.Schema, t.Name)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	}
	err = each(`SELECT column_name, data_type, column_type, IFNULL(collation_name, ''), is_nullable = 'YES',
		IFNULL(character_maximum_length, 0), IFNULL(numeric_scale, datetime_precision),
		IFNULL(column_default, ''), column_default IS NOT NULL, extra LIKE '%auto_increment%', IFNULL(generation_expression, '')
		FROM information_schema.columns`+where+" ORDER BY ordinal_position", func(rows *sql.Rows) error {
		c := new(column)
		found.columns = append(found.columns, c)
		err := rows.Scan(&c.name, &c.dataType, &c.fullType, &c.collation, &c.nullable, &c.length, &c.scale,
			&c.fallback, &c.hasDefault, &c.autoIncrement, &c.expression)
		c.hasDefault = c.hasDefault && (!t.mariaDB || c.fallback != "NULL") // MariaDB spells out the lack of one
		return err
	})
	if err != nil {
		return nil, err
	}
	return &found, each(`SELECT index_name, seq_in_index = 1, IFNULL(column_name, ''), sub_part IS NOT NULL
		FROM information_schema.statistics`+where+" AND non_unique = 0 ORDER BY index_name, seq_in_index", func(rows *sql.Rows) error {
		var name, columnName string
		var first, prefix bool
		if err := rows.Scan(&name, &first, &columnName, &prefix); err != nil {
			return err
		}
		if first {
			found.unique = append(found.unique, &index{name: name})
		}
		last := found.unique[len(found.unique)-1]
		if c := found.column(columnName); c != nil && !prefix {
			last.whole = append(last.whole, c)
		} else {
			last.partial = true
		}
		return nil
	})
}

func (t *table) column(name string) *column {
	for _, c := range t.columns {
		if strings.EqualFold(c.name, name) {
			return c
		}
	}
	return nil
}

// standIn finds a key column's stand-in by what its columns compute. The name of one that is missing is empty.
func (t *table) standIn(key connector.Column) (found standIn) {
	base := t.column(key.Name)
	if base == nil {
		return found
	}
	name := regexp.QuoteMeta(quote(base.name))
	flag := regexp.MustCompile(`(?i)^\(?(` + name + ` is null|isnull\(` + name + `\))\)?$`)
	value := regexp.MustCompile(`(?i)^(ifnull|coalesce)\(` + name + `, ?(\d+|\w*\\?'[^']*')\)$`)
	for _, c := range t.columns {
		if flag.MatchString(c.expression) {
			found.flag = c.name
		} else if value.MatchString(c.expression) && c.fullType == base.fullType && c.collation == base.collation {
			found.value = c.name
		}
	}
	return found
}

func (i *index) holds(name string) bool {
	return slices.ContainsFunc(i.whole, func(c *column) bool { return strings.EqualFold(c.name, name) })
}

func (c *column) is(dataTypes ...string) bool { return slices.Contains(dataTypes, c.dataType) }
