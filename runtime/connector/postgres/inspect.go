package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A table is what the server says about one that exists.
type table struct {
	ordinary, logged bool
	columns          []*column
	unique           []*index
}

type column struct {
	Name      string
	DataType  string // varchar; empty for a type that is not built in
	FullType  string // character varying(20)
	Modifier  int    // the type's length, or its precision and scale, as the server packs them; -1 for none
	Merging   string // its collation, if that is nondeterministic
	NotNull   bool
	Generated bool
	Identity  bool
	Default   string
}

type index struct {
	Name       string // qualified and quoted
	Constraint string // that owns it, if any
	Columns    []string
	Plain      bool // it has no expression, and compares by the types' own equality
	Complete   bool // it is valid, and covers all rows
	Immediate  bool
	NilIsOne   bool
	Primary    bool
}

const columnsQuery = `SELECT attname, CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname ELSE '' END,
	format_type(atttypid, atttypmod), atttypmod, coalesce(collname, ''), attnotnull,
	attgenerated <> '' OR attidentity = 'a', attidentity <> '', coalesce(pg_get_expr(adbin, adrelid), '')
	FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
	LEFT JOIN pg_collation c ON c.oid = attcollation AND NOT collisdeterministic
	LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
	WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`

const indexesQuery = `SELECT indexrelid::regclass::text, coalesce(conname, ''),
	ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey[:indnkeyatts - 1])),
	indisunique AND indexprs IS NULL AND NOT EXISTS (SELECT FROM pg_collation c WHERE c.oid = ANY (indcollation) AND NOT collisdeterministic),
	indisvalid AND indpred IS NULL, indimmediate, indnullsnotdistinct, indisprimary
	FROM pg_index LEFT JOIN pg_constraint ON (conindid, conrelid) = (indexrelid, indrelid) AND contype IN ('p', 'u')
	WHERE indrelid = to_regclass($1) AND indisunique ORDER BY 1`

// inspect returns nil if there is no such table.
func inspect(ctx context.Context, conn *pgx.Conn, t target) (*table, error) {
	var found table
	var recent bool
	if err := conn.QueryRow(ctx, "SELECT current_setting('server_version_num')::int >= 150000").Scan(&recent); err != nil {
		return nil, err
	}
	if !recent {
		return nil, errors.New("the server is older than PostgreSQL 15, the first that can index a nil key: upgrade it")
	}
	err := conn.QueryRow(ctx, "SELECT relkind IN ('r', 'p'), relpersistence = 'p' FROM pg_class WHERE oid = to_regclass($1)",
		t.quoted()).Scan(&found.ordinary, &found.logged)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err == nil {
		found.columns, err = collect[column](ctx, conn, columnsQuery, t)
	}
	if err == nil {
		found.unique, err = collect[index](ctx, conn, indexesQuery, t)
	}
	return &found, err
}

func collect[T any](ctx context.Context, conn *pgx.Conn, query string, t target) ([]*T, error) {
	rows, _ := conn.Query(ctx, query, t.quoted()) // the rows have the error too
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[T])
}

func (t *table) column(name string) *column {
	for _, c := range t.columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

func (c *column) is(dataTypes ...string) bool { return slices.Contains(dataTypes, c.DataType) }

// modifierOffset is added to the modifiers of varchar and numeric.
const modifierOffset = 4

// digits returns those of a numeric with a modifier. The scale is 11 bits with a sign.
func (c *column) digits() (precision, scale int) {
	packed := c.Modifier - modifierOffset
	return packed >> 16, (packed&0x7ff ^ 0x400) - 0x400
}
