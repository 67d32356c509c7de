package redis

import (
	"context"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// A ranker turns a checkpoint's rows into one list for each group, that of its newest window.
type ranker struct {
	connector.Writer // of the lists
	connector.Troubled
	table    connector.Table
	rejecter connector.Writer // stops the job at rows that no list can hold, or keeps them aside
}

// A list is what one checkpoint says of a group's newest window.
type list struct {
	window time.Time
	rows   []connector.Row // the window may have been ranked more than once
}

func newRanker(s *session, settings *config.Sink, env connector.SinkEnv) *ranker {
	r := &ranker{table: env.Table, rejecter: database.NewWriter(unfitRows(env.Table.Columns), settings, env)}
	env.Table = listTable(rowwire.KeyColumns(connector.Table{Columns: r.table.Columns, Key: r.table.Ranking.Per}))
	r.Writer = database.NewWriter(&lists{s, settings.Redis, env.Table.Columns}, settings, env)
	r.Troubled = r.Writer.(connector.Troubled)
	return r
}

func (r *ranker) Write(ctx context.Context, checkpoint uint64, rows connector.Rows) error {
	var whole, unfit []byte
	for group, l := range r.newest(rows) {
		last := make(map[string]int, len(l.rows))
		for i, row := range l.rows {
			last[string(row.Key)] = i
		}
		value, at := rowwire.Open(rowwire.AppendTime([]byte(group), l.window))
		for i, row := range l.rows {
			if last[string(row.Key)] != i || len(row.Value) == 0 {
				continue
			}
			var err error
			if value, err = database.AppendJSONLine(value, row.Value, r.table.Columns); err != nil {
				unfit = connector.AppendRow(unfit, row)
			} else {
				value = append(value, '\n')
			}
		}
		rowwire.Close(value, at)
		whole = connector.AppendRow(whole, connector.Row{Key: []byte(group), Value: value})
	}
	if err := r.rejecter.Write(ctx, checkpoint, connector.Rows{unfit}); err != nil {
		return err
	}
	return r.Writer.Write(ctx, checkpoint, connector.Rows{whole})
}

// newest gathers the lists by their groups' columns.
func (r *ranker) newest(rows connector.Rows) map[string]*list {
	ranking, columns := r.table.Ranking, r.table.Columns
	found, cells := map[string]*list{}, make([][]byte, len(columns))
	var group []byte
	for row := range rows.All() {
		var window time.Time
		key := row.Key
		for _, i := range r.table.Key {
			v, rest := rowwire.Next(key, &columns[i])
			if cells[i], key = key[:len(key)-len(rest)], rest; i == ranking.Window {
				window = v.Instant(&columns[i], ranking.Unit)
			}
		}
		group = group[:0]
		for _, i := range ranking.Per {
			group = append(group, cells[i]...)
		}
		switch l := found[string(group)]; {
		case l == nil:
			found[string(group)] = &list{window, []connector.Row{row}}
		case window.After(l.window):
			l.window, l.rows = window, append(l.rows[:0], row)
		case window.Equal(l.window):
			l.rows = append(l.rows, row)
		}
	}
	return found
}

// unfitRows is a store for rows of these columns that JSON cannot hold. It only says why.
type unfitRows []connector.Column

func (u unfitRows) Apply(_ context.Context, rows []connector.Row) error {
	_, err := database.AppendJSONLine(nil, rows[0].Value, u)
	return err
}

func (unfitRows) Close() error { return nil }
