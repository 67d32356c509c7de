package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// deleteKeys bounds one DELETE: given too many, the optimizer scans the table.
const deleteKeys = 500

// A store writes batches to a table that has passed its audit.
type store struct {
	db                          *sql.DB
	table                       string
	fence                       *fence // nil outside a cluster
	fields                      []field
	key                         []keyField
	insert, onDuplicate, delete string
	text                        []byte // reused for each statement
}

// A keyField has the conditions that find a key's part through the unique index.
type keyField struct {
	*field
	isNull, equals string
}

func newStore(db *sql.DB, t target, found *table) *store {
	s := &store{db: db, table: t.quoted(), delete: "DELETE FROM " + t.quoted() + " WHERE "}
	var names, sameKey, updates []string
	for i, c := range t.Columns {
		s.fields = append(s.fields, newField(c, t.IsKey(i), found.column(c.Name)))
		name := quote(c.Name)
		names = append(names, name)
		if t.IsKey(i) {
			sameKey = append(sameKey, name+" <=> VALUES("+name+")")
		} else {
			updates = append(updates, name+" = VALUES("+name+")")
		}
	}
	for _, i := range t.Key {
		k := keyField{field: &s.fields[i], equals: quote(t.Columns[i].Name) + "="}
		if k.Nullable {
			in := found.standIn(k.Column)
			k.isNull, k.equals = quote(in.flag)+"=1", quote(in.flag)+"=0 AND "+quote(in.value)+"="
		}
		s.key = append(s.key, k)
	}
	for _, c := range found.columns {
		// A counter that is used up repeats its last value, and new rows would overwrite that one. The overflow fails instead.
		if name := quote(c.name); c.autoIncrement && !t.writes(c) {
			updates = append(updates, fmt.Sprintf("%s = IF(%s, %[1]s, %[1]s + %[3]s)", name, strings.Join(sameKey, " AND "), overflow))
		}
	}
	if len(updates) == 0 {
		updates = []string{names[0] + " = " + names[0]}
	}
	s.insert = "INSERT INTO " + t.quoted() + " (" + strings.Join(names, ", ") + ") VALUES "
	s.onDuplicate = " ON DUPLICATE KEY UPDATE " + strings.Join(updates, ", ")
	return s
}

func (s *store) Close() error { return s.db.Close() }

func (s *store) Apply(ctx context.Context, rows []connector.Row) error {
	statements, err := s.statements(rows)
	if err != nil {
		return err
	}
	return database.Stopped(s.table, s.transact(ctx, statements))
}

// transact commits by a statement of its own, so that one that was given up and arrives late has no effect.
// It does without sql.Tx, whose Commit waits on a hung connection whatever the context says.
func (s *store) transact(ctx context.Context, statements []string) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return classify(err)
	}
	defer conn.Close()
	if err = s.send(ctx, conn, statements); err == nil {
		return nil
	}
	if _, rejected := errors.AsType[*database.Rejection](err); rejected {
		if _, failed := conn.ExecContext(ctx, "ROLLBACK"); failed == nil {
			return err
		}
	}
	// Dropping the connection rolls back, and after a failover the next one finds the new primary.
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
	return err
}

func (s *store) send(ctx context.Context, conn *sql.Conn, statements []string) error {
	if _, err := conn.ExecContext(ctx, "BEGIN"); err != nil {
		return classify(err)
	}
	if s.fence != nil {
		if err := s.fence.pass(ctx, conn); err != nil {
			return err
		}
	}
	for _, statement := range append(statements, "COMMIT") {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return classify(err)
		}
	}
	return nil
}

func (s *store) statements(rows []connector.Row) (statements []string, err error) {
	var deleted [][]byte
	s.text = append(s.text[:0], s.insert...)
	for _, row := range rows {
		if len(row.Value) == 0 {
			deleted = append(deleted, row.Key)
		} else if err := s.addValues(row.Value); err != nil {
			return nil, err
		}
	}
	if len(deleted) < len(rows) {
		statements = append(statements, string(append(s.text[:len(s.text)-1], s.onDuplicate...)))
	}
	for keys := range slices.Chunk(deleted, deleteKeys) {
		s.text = append(append(s.text[:0], s.delete...), "FALSE"...)
		for _, key := range keys {
			s.addCondition(key)
		}
		statements = append(statements, string(s.text))
	}
	return statements, nil
}

// addValues adds a row in parentheses, and a comma.
func (s *store) addValues(row []byte) error {
	separator := byte('(')
	for i := range s.fields {
		f := &s.fields[i]
		var v rowwire.Value
		v, row = rowwire.Next(row, &f.Column)
		if err := f.misfit(v); err != nil {
			return &database.Rejection{Column: f.Name, Cause: err}
		}
		s.text = f.appendLiteral(append(s.text, separator), v)
		separator = ','
	}
	s.text = append(s.text, "),"...)
	return nil
}

// addCondition adds a key to a DELETE, unless the table cannot hold it: rounded, it might match another.
func (s *store) addCondition(key []byte) {
	text, separator := s.text, " OR "
	for _, k := range s.key {
		var v rowwire.Value
		switch v, key = rowwire.Next(key, &k.Column); {
		case k.misfit(v) != nil:
			return
		case v.Null:
			text = append(append(text, separator...), k.isNull...)
		default:
			text = k.appendLiteral(append(append(text, separator...), k.equals...), v)
		}
		separator = " AND "
	}
	s.text = text
}
