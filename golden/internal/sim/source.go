package sim

import (
	"context"
	"fmt"

	"github.com/streamgen/streamgen/runtime/connector"
)

type source struct {
	*World
	env connector.Env
}

func (s source) Partitions(context.Context) (found []connector.Partition, _ error) {
	for i := range s.Inputs[s.env.Name] {
		found = append(found, connector.Partition{Name: fmt.Sprint(s.env.Name, i), Topic: s.env.Name, Number: i, Rank: i})
	}
	return found, nil
}

func (s source) Read(_ context.Context, def connector.Partition, at *connector.Position, wake func()) (connector.Reader, error) {
	p := s.Inputs[s.env.Name][def.Number]
	if p.Read, p.wake = 0, wake; at != nil {
		p.Read = int(at.Offset)
	}
	return &reader{source: s, log: p}, nil
}

func (source) Close() error { return nil }

type reader struct {
	source
	log    *Partition
	buffer []byte
}

func (r *reader) Position() connector.Position { return connector.Position{Offset: int64(r.log.Read)} }

func (r *reader) Poll(batch *connector.Batch) (connector.Status, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.buffer { // so that anything that still borrows from it shows
		r.buffer[i] = '#'
	}
	rest := r.log.Records[r.log.Read:]
	n := min(len(rest), batch.Room())
	switch {
	case r.log.Unreachable:
		return connector.Waiting, nil
	case !r.Whole && r.Rand.IntN(4) == 0:
		r.log.wake()
		return connector.Waiting, nil
	case n == 0 && r.env.Bounded:
		return connector.Finished, nil
	case n == 0:
		return connector.CaughtUp, nil
	case !r.Whole:
		n = min(n, r.Rand.IntN(1<<r.Rand.IntN(6)+1))
	}
	r.buffer = r.buffer[:0]
	for _, record := range rest[:n] {
		r.buffer = append(r.buffer, record.Value...)
		record.Value = r.buffer[len(r.buffer)-len(record.Value):]
		batch.Records = append(batch.Records, record)
	}
	if r.log.Read == 0 && n > 0 {
		batch.Skipped = r.log.Skipped
	}
	r.log.Read += n
	return connector.Ready, nil
}
