package database

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// A Lister is a Store that can find its rows by window.
type Lister interface {
	// List yields the key of each row in the range, and may yield others. A cell is nil for null, or else text:
	// the bytes themselves, or a number, a boolean or a time (in UTC, or RFC 3339).
	List(ctx context.Context, within Between, yield func(key []*string)) error
}

// Between is the rows in which a column is from First to Last, both included.
type Between struct {
	Column      int
	First, Last rowwire.Value
}

// listTries allows for a connection that was closed while the input was read.
const listTries = 3

// A sweeper is the writer of a backfill. It deletes only after all rows are written, so the table is never emptier than it should be.
type sweeper struct {
	*writer
	lister  Lister
	written map[string]bool
}

func (s *sweeper) Write(ctx context.Context, checkpoint uint64, rows connector.Rows) error {
	for row := range rows.All() {
		s.written[string(row.Key)] = true
	}
	return s.writer.Write(ctx, checkpoint, rows)
}

func (s *sweeper) Sweep(ctx context.Context) (int, error) {
	stale, count, err := s.stale(ctx)
	for failures := 1; mayPass(err) && failures < listTries && backoff.Wait(ctx, failures); failures++ {
		stale, count, err = s.stale(ctx)
	}
	if err != nil {
		return 0, err
	}
	return count, s.writer.Write(ctx, 0, connector.Rows{stale})
}

// stale returns the deletions of the replaced rows that have not been written.
func (s *sweeper) stale(ctx context.Context) (chunk []byte, count int, err error) {
	table, replaced := s.env.Table, s.env.Replaced
	columns, window := rowwire.KeyColumns(table), slices.Index(table.Key, replaced.Column)
	within := Between{replaced.Column, windowValue(replaced.First, columns[window], replaced.Unit), windowValue(replaced.Last, columns[window], replaced.Unit)}
	var key []byte
	err = s.lister.List(ctx, within, func(cells []*string) {
		key = key[:0]
		for i := range columns {
			start := len(key)
			var foreign error // the job cannot have written the row
			if key, foreign = appendCell(key, cells[i], &columns[i]); foreign != nil {
				return
			}
			// Times and integers sort as their bytes do.
			if v, _ := rowwire.Next(key[start:], &columns[i]); i == window && (string(v.Bytes) < string(within.First.Bytes) || string(v.Bytes) > string(within.Last.Bytes)) {
				return
			}
		}
		if !s.written[string(key)] {
			chunk, count = connector.AppendRow(chunk, connector.Row{Key: key}), count+1
		}
	})
	return chunk, count, err
}

// windowValue returns a window's bound as the job writes it.
func windowValue(t time.Time, c connector.Column, unit time.Duration) rowwire.Value {
	if c.Type == connector.Time {
		return rowwire.Value{Bytes: rowwire.AppendTime(nil, t)}
	}
	return rowwire.Value{Bytes: rowwire.AppendInt(nil, t.Unix()*int64(time.Second/unit)+int64(t.Nanosecond())/int64(unit))}
}

var errCell = errors.New("the column cannot hold it")

// appendCell appends a value that a Lister has given.
func appendCell(b []byte, cell *string, c *connector.Column) ([]byte, error) {
	if c.Nullable {
		if b = rowwire.AppendBool(b, cell != nil); cell == nil {
			return b, nil
		}
	}
	if cell == nil {
		return b, errCell
	}
	switch text := *cell; c.Type {
	case connector.Bool:
		v, err := strconv.ParseBool(text)
		return rowwire.AppendBool(b, v), err
	case connector.Int, connector.Decimal, connector.Uint:
		units, ok := new(big.Rat).SetString(text + "e" + strconv.Itoa(c.Scale)) // the table may keep more zeros after the point
		if !ok {
			return b, errCell
		}
		if c.Type == connector.Uint {
			v, err := strconv.ParseUint(units.RatString(), 10, 64)
			return rowwire.AppendUint(b, v), err
		}
		v, err := strconv.ParseInt(units.RatString(), 10, 64)
		return rowwire.AppendInt(b, v), err
	case connector.Float:
		v, err := strconv.ParseFloat(text, 64)
		return rowwire.AppendFloat(b, v), err
	case connector.Time:
		layout := time.DateTime[:min(len(text), len(time.DateTime))]
		if strings.Contains(text, "T") {
			layout = time.RFC3339
		}
		v, err := time.Parse(layout, text)
		return rowwire.AppendTime(b, v), err
	default:
		return rowwire.AppendText(b, text), nil
	}
}
