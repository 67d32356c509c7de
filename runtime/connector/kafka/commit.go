package kafka

import (
	"context"
	"maps"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

const (
	// publishPause is the least time between commits, however often the job takes checkpoints.
	publishPause = 100 * time.Millisecond
	// renewEvery is how often offsets that have not moved are committed again, so that they never expire.
	renewEvery = time.Minute
)

// A committer is a source that publishes its positions, and a heartbeat, in its consumer group.
type committer struct {
	*source
	group   *group
	news    wake.Signal
	stop    context.CancelFunc
	beating sync.WaitGroup
	closing sync.Once

	noted      sync.Mutex
	checkpoint uint64
	positions  map[string]connector.Position
	closed     string

	sent      map[string]int64 // offsets by partition name
	renewedAt time.Time
	retries   retryLog
	displaced bool
}

func publish(s *source, g *group) *committer {
	c := &committer{source: s, group: g, news: wake.New(), checkpoint: g.own.checkpoint, closed: g.closed, sent: map[string]int64{}}
	c.retries = retryLog{log: s.env.Log, message: "cannot commit offsets to Kafka; retrying"}
	ctx, stop := context.WithCancel(s.ctx)
	c.stop = stop
	c.beating.Go(func() { c.run(ctx) })
	return c
}

func (c *committer) Commit(checkpoint uint64, positions map[string]connector.Position) {
	c.noted.Lock()
	defer c.noted.Unlock()
	if c.positions = maps.Clone(positions); c.env.Shard == nil { // a shard's numbers are its own
		c.checkpoint = checkpoint
	}
	c.news.Raise()
}

// run beats quickly at first, and never evenly, so that two copies that start together soon see each other.
func (c *committer) run(ctx context.Context) {
	for period := publishPause; backoff.Sleep(ctx, publishPause); period = min(2*period, heartbeat-publishPause) {
		select {
		case <-c.news:
		case <-time.After(period - rand.N(period/2)):
		case <-ctx.Done():
			return
		}
		err := c.send(ctx, time.Now().UnixNano())
		if client.Is(err, errSecondCopy, connector.ErrFenced) {
			c.displaced = true
			c.halt(err)
			return
		}
		if ctx.Err() == nil {
			c.retries.note(err)
		}
	}
}

// send commits the newest positions, unless a copy of the job that started earlier has marked the group.
func (c *committer) send(ctx context.Context, beat int64) error {
	g := c.group
	if g.marking() {
		if err := g.checkRivals(ctx); err != nil {
			return err
		}
	}
	c.noted.Lock()
	g.own.checkpoint, g.closed = c.checkpoint, c.closed
	positions := c.positions
	c.noted.Unlock()
	if time.Since(c.renewedAt) > renewEvery {
		clear(c.sent)
		c.renewedAt = time.Now()
	}
	if err := g.write(ctx, c.unsent(positions), beat); err != nil {
		return err
	}
	for name, at := range positions {
		c.sent[name] = at.Offset
	}
	return nil
}

func (c *committer) unsent(positions map[string]connector.Position) map[string]map[int32]int64 {
	c.mu.Lock()
	topics := maps.Clone(c.topics)
	own := map[string]bool{}
	for _, r := range c.readers {
		own[r.name] = true
	}
	c.mu.Unlock()
	offsets := map[string]map[int32]int64{}
	for topic, described := range topics {
		offsets[topic] = map[int32]int64{}
		for _, p := range described.Partitions {
			name := partitionName(topic, int(p.Number))
			at, read := positions[name]
			if last, sent := c.sent[name]; read && (own[name] || c.env.Shard == nil) && (!sent || last != at.Offset) {
				offsets[topic][p.Number] = at.Offset
			}
		}
	}
	return offsets
}

// Close lets go of the group, so that the job can start elsewhere without a wait.
func (c *committer) Close() error {
	c.closing.Do(func() {
		c.stop()
		if c.beating.Wait(); c.displaced {
			return
		}
		ctx, cancel := context.WithTimeout(c.ctx, parting)
		defer cancel()
		if err := client.Retry(ctx, func() error { return c.send(ctx, stopped) }); err != nil {
			c.env.Log.Warn("the last offsets were not committed to Kafka, so lag tools are behind until the next run", "error", err)
		}
	})
	return c.source.Close()
}
