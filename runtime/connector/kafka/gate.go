package kafka

import (
	"cmp"
	"slices"

	"github.com/streamgen/streamgen/runtime/connector"
)

// A gate holds a reader's records back while their schemas are fetched. The partition is then waiting, and so never idle.
type gate struct {
	*reader
	format connector.Binary

	learnt chan error // nil unless a batch is held
	batch  connector.Batch
	before connector.Position
}

func (g *gate) Poll(batch *connector.Batch) (connector.Status, error) {
	if g.learnt != nil {
		return g.release(batch)
	}
	before := g.reader.Position()
	status, err := g.reader.Poll(batch)
	if status != connector.Ready || err != nil || g.format.Knows(batch.Records) {
		return status, err
	}
	// The records' bytes last until the reader is polled again.
	learnt, records := make(chan error, 1), slices.Clone(batch.Records)
	g.learnt, g.before, g.batch = learnt, before, *batch
	g.batch.Records, *batch = records, connector.Batch{Records: batch.Records[:0]}
	g.gauge.polled.Store(before.Offset)
	g.source.running.Go(func() {
		learnt <- g.format.Learn(g.source.ctx, records)
		g.wake()
	})
	return connector.Waiting, nil
}

func (g *gate) release(batch *connector.Batch) (connector.Status, error) {
	select {
	case err := <-g.learnt:
		if err != nil {
			g.learnt <- err // the position stays before the batch
			return connector.Waiting, err
		}
		*batch, g.batch, g.learnt = g.batch, connector.Batch{}, nil
		g.gauge.polled.Store(g.cursor.Offset)
		return connector.Ready, nil
	default:
		return connector.Waiting, nil
	}
}

func (g *gate) Position() connector.Position {
	if g.learnt != nil {
		return g.before
	}
	return g.reader.Position()
}

// Gauge implements connector.Gauged.
func (g *gate) Gauge() connector.Gauge {
	gauge := g.reader.Gauge()
	if gauge.Lag != 0 {
		gauge.Trouble = cmp.Or(gauge.Trouble, g.format.Trouble())
	}
	return gauge
}
