package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

const begin = "BEGIN ISOLATION LEVEL READ COMMITTED"

// settings override the server's for one transaction, which is all that a pooler keeps together.
// The server gives up on a lock before we give up on the server, and frees the locks of a connection that was silently cut.
const settings = `SELECT set_config('TimeZone', 'UTC', true), set_config('lock_timeout', '10s', true),
	set_config('idle_in_transaction_session_timeout', '30s', true),
	CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'local', true) END`

// A store writes batches to a table that has passed its audit.
type store struct {
	link
	target    target
	fence     *fence // nil outside a cluster
	key       []*field
	upsert    *statement
	deletions map[string]*statement // by which parts of the key are nil, since only IS NULL finds those in an index
	pending   []*statement          // those that have rows
	values    []rowwire.Value
}

func (s *store) bind(found *table) {
	t := s.target
	var fields []*field
	var updates []string
	for i, c := range t.Columns {
		fields = append(fields, newField(c, t.IsKey(i), found.column(c.Name)))
		if !t.IsKey(i) {
			updates = append(updates, quote(c.Name)+" = excluded."+quote(c.Name))
		}
	}
	for _, i := range t.Key {
		s.key = append(s.key, fields[i])
	}
	action := "NOTHING"
	if len(updates) > 0 {
		action = "UPDATE SET " + strings.Join(updates, ", ")
	}
	s.upsert, s.deletions = newStatement(fields), map[string]*statement{}
	s.upsert.sql = "INSERT INTO " + t.quoted() + " AS stored (" + strings.Join(t.Names(quote), ", ") + ") " + s.upsert.source() +
		" ON CONFLICT (" + strings.Join(t.KeyNames(quote), ", ") + ") DO " + action
}

// deletion returns the statement for the keys whose parts are nil where isNil is not zero.
func (s *store) deletion(isNil []byte) *statement {
	if d := s.deletions[string(isNil)]; d != nil {
		return d
	}
	var conditions []string
	for i, f := range s.key {
		if name := quote(f.Name); isNil[i] != 0 {
			conditions = append(conditions, "stored."+name+" IS NULL")
		} else {
			conditions = append(conditions, "stored."+name+" = gone."+name)
		}
	}
	d := newStatement(s.key)
	d.sql = "DELETE FROM " + s.target.quoted() + " AS stored USING (" + d.source() + ") AS gone WHERE " + strings.Join(conditions, " AND ")
	s.deletions[string(isNil)] = d
	return d
}

func (s *store) Apply(ctx context.Context, rows []connector.Row) error {
	if err := s.gather(rows); err != nil {
		return err
	}
	return database.Stopped(s.target.quoted(), s.transact(ctx))
}

func (s *store) gather(rows []connector.Row) error {
	for _, p := range s.pending {
		p.reset()
	}
	s.pending = s.pending[:0]
	isNil := make([]byte, 0, len(s.key))
	for _, row := range rows {
		if len(row.Value) > 0 {
			if err := s.split(row.Value, s.upsert.fields); err != nil {
				return err
			}
			s.addTo(s.upsert)
		} else if s.split(row.Key, s.key) == nil { // a key that the table cannot hold is not there, and rounded it might match another
			isNil = isNil[:0]
			for _, v := range s.values {
				isNil = rowwire.AppendBool(isNil, v.Null)
			}
			s.addTo(s.deletion(isNil))
		}
	}
	return nil
}

// split reads a row into s.values.
func (s *store) split(row []byte, fields []*field) error {
	s.values = slices.Grow(s.values[:0], len(fields))[:len(fields)]
	for i, f := range fields {
		s.values[i], row = rowwire.Next(row, &f.Column)
		if err := f.misfit(s.values[i]); err != nil {
			return &database.Rejection{Column: f.Name, Cause: err}
		}
	}
	return nil
}

func (s *store) addTo(to *statement) {
	if to.rows == 0 {
		s.pending = append(s.pending, to)
	}
	to.add(s.values)
}

// transact commits only once it has heard back, so that a batch that was given up and arrives late has no effect.
func (s *store) transact(ctx context.Context) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	conn, batch := s.conn.PgConn(), new(pgconn.Batch)
	if s.fence == nil {
		batch.ExecParams(begin, nil, nil, nil, nil)
	} else if err := s.fence.begin(ctx, s.conn); err != nil {
		s.Close()
		return err
	}
	batch.ExecParams(settings, nil, nil, nil, nil)
	for _, p := range s.pending {
		batch.ExecParams(p.sql, p.arguments(), nil, binaryFormat, nil)
	}
	err := conn.ExecBatch(ctx, batch).Close()
	if err == nil {
		err = conn.Exec(ctx, "COMMIT").Close()
	}
	err = classify(err)
	if _, rejected := errors.AsType[*database.Rejection](err); err != nil && (!rejected || conn.Exec(ctx, "ROLLBACK").Close() != nil) {
		s.Close()
	}
	return err
}
