package streamtest

import (
	"context"
	"fmt"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A standIn is a go sink that refuses what the sink in job.yaml would, as far as that is known without a server.
type standIn struct {
	connector.Taker
	columns []connector.Column // of a database
	skips   bool
}

// standingIn makes a standIn of the go sink that open gives.
func standingIn(open connector.OpenSink) connector.OpenSink {
	return func(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
		sink, err := open(ctx, settings, env)
		if err != nil {
			return nil, err
		}
		s := &standIn{Taker: sink.(connector.Taker), skips: env.Skip != nil}
		if s.Traits().Database {
			s.columns = env.Table.Columns
		}
		return s, nil
	}
}

// Accepts implements connector.StandIn. What JSON cannot hold has failed before, in the encoding.
func (s *standIn) Accepts(value []byte) (bool, error) {
	for _, column := range s.columns {
		var v rowwire.Value
		switch v, value = rowwire.Next(value, &column); {
		case column.Type != connector.Float || v.Null || v.Finite():
		case s.skips:
			return false, nil
		default:
			return false, fmt.Errorf("column %s: the database would refuse %v; check for a division by zero or an overflow", column.Name, v.Float())
		}
	}
	return true, nil
}

// nowhere is the file for the rows that a sink skips.
type nowhere struct{}

func (nowhere) Append([]byte) error { return nil }
func (nowhere) Position() []byte    { return nil }
func (nowhere) Sync() error         { return nil }
func (nowhere) Close() error        { return nil }
