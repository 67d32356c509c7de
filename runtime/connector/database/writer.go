package database

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/jsonwire"
	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// batchBytes bounds a batch of more than one row.
const batchBytes = 1 << 20

type writer struct {
	connector.Retrying
	store       Store
	env         connector.SinkEnv
	batchRows   int
	lastWarning time.Time
}

// NewWriter returns the sink that writes to store, and closes it.
func NewWriter(store Store, settings *config.Sink, env connector.SinkEnv) connector.Writer {
	w := &writer{store: store, env: env, batchRows: settings.Batch.Size}
	if lister, ok := store.(Lister); ok && env.Replaced != nil {
		return &sweeper{w, lister, map[string]bool{}}
	}
	return w
}

func (w *writer) Traits() connector.Traits { return connector.Traits{Database: true} }

func (w *writer) Close() error { return w.store.Close() }

// Write needs no checkpoint id, as whole rows can be written again.
func (w *writer) Write(ctx context.Context, _ uint64, rows connector.Rows) error {
	for rest := lastOfEachKey(rows); len(rest) > 0; {
		n := w.batchLen(rest)
		if err := w.deliver(ctx, rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

// lastOfEachKey sorts by key too, so that all writers lock rows in one order.
func lastOfEachKey(rows connector.Rows) []connector.Row {
	count := 0
	for range rows.All() {
		count++
	}
	all := slices.AppendSeq(make([]connector.Row, 0, count), rows.All())
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(bytes.Compare(all[a].Key, all[b].Key), b-a) })
	order = slices.CompactFunc(order, func(a, b int) bool { return bytes.Equal(all[a].Key, all[b].Key) })
	last := make([]connector.Row, len(order))
	for i, index := range order {
		last[i] = all[index]
	}
	return last
}

func (w *writer) batchLen(rows []connector.Row) int {
	size := 0
	for i, row := range rows {
		if size += len(row.Key) + len(row.Value); i > 0 && (i == w.batchRows || size > batchBytes) {
			return i
		}
	}
	return len(rows)
}

// deliver halves a rejected batch until the rows at fault are alone.
func (w *writer) deliver(ctx context.Context, batch []connector.Row) error {
	err := w.apply(ctx, batch)
	rejection, rejected := errors.AsType[*Rejection](err)
	switch {
	case !rejected:
		return err
	case len(batch) == 1:
		return w.reject(batch[0], rejection)
	}
	if err := w.deliver(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return w.deliver(ctx, batch[len(batch)/2:])
}

func (w *writer) reject(row connector.Row, why *Rejection) error {
	key := rowwire.AppendObject(nil, row.Key, rowwire.KeyColumns(w.env.Table))
	if w.env.Skip == nil {
		return fmt.Errorf("the database will never accept the row with key %.300s: %w. "+
			"Change the table to fit it, or keep such rows aside with --set sinks.%s.on_error=skip", key, why, w.env.Name)
	}
	line := jsonwire.AppendString([]byte(`{"reason":`), why.Error())
	line = append(append(line, `,"key":`...), key...)
	if len(row.Value) == 0 {
		line = append(line, `,"deleted":true`...)
	} else {
		line = rowwire.AppendObject(append(line, `,"row":`...), row.Value, w.env.Table.Columns)
	}
	return w.env.Skip(append(line, "}\n"...))
}
