package kafka

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	idPrefix    = "streamgen-"
	ownerPrefix = markPrefix + "1 owner="

	// firstTimeout is how long a dead job's transaction holds up the topic's readers.
	firstTimeout = time.Minute
	// maxTimeout is the most that brokers allow by default.
	maxTimeout = 15 * time.Minute
)

// An exactSink writes each checkpoint's rows in one transaction. That also commits the checkpoint's number,
// as an offset in a group of the sink's own, so the group always tells what has gone out.
type exactSink struct {
	*sink
	id      string // of the transactions and of the ledger
	ledger  *client.Group
	owner   string // the offset's metadata; Kafka fences for a timeout as for a rival, and this tells them apart
	former  string // the owner before, which the ledger shows until the claim has landed
	claimed bool   // the ledger has named this owner
	written uint64 // the last checkpoint that went out
	timeout time.Duration
	begun   bool // a transaction may be open
}

func openExact(ctx context.Context, s *sink) (connector.Writer, error) {
	state := s.env.State
	id := idPrefix + s.env.Job + "-" + cmp.Or(s.env.FirstName, s.env.Name) + "-" + cmp.Or(state.ID, rand.Text())
	s.producer = s.client.Producer(id)
	e := &exactSink{sink: s, id: id, ledger: s.client.Group(id), owner: ownerPrefix + rand.Text(), timeout: firstTimeout}
	steps := []func(context.Context) error{e.look, e.takeOver}
	if s.env.DryRun {
		steps[1] = s.producer.Reach
	}
	for _, step := range steps { // looking comes first, so that stale state fences nobody
		if err := persist(ctx, s.env.Env, coordinatorPatience, step); err != nil {
			return nil, errCannotWrite("topic "+s.topic, err)
		}
		if e.written > state.Checkpoint && !s.env.DryRun {
			return nil, e.errOlderState()
		}
	}
	if e.written > state.Checkpoint {
		s.env.Log.Warn("unless the job is running, its state is older than what it has written to Kafka", "topic", s.topic, "state", state.Checkpoint, "written", e.written)
	}
	return e, nil
}

func (e *exactSink) Traits() connector.Traits { return connector.Traits{} }

func (e *exactSink) look(ctx context.Context) error { return e.readLedger(ctx, false) }

func (e *exactSink) readLedger(ctx context.Context, stable bool) error {
	heads, err := e.ledger.Heads(ctx, []string{e.topic}, stable)
	if err != nil {
		return err
	}
	if owner := heads[0].Metadata; !e.claimed {
		e.former = owner
	} else if strings.HasPrefix(owner, markPrefix) && owner != e.owner && owner != e.former {
		return client.Final(fmt.Errorf("a second copy of the job, with a copy of this state, has taken over writing topic %s, so this one stops; run only one", e.topic))
	}
	e.written = max(e.written, uint64(max(heads[0].Offset, 0)))
	return nil
}

// settle starts an epoch, which ends any transaction in doubt, and reads what became of it.
func (e *exactSink) settle(ctx context.Context) error {
	if err := e.renew(ctx); err != nil {
		return err
	}
	return e.readLedger(ctx, true)
}

// takeOver fences the sink's predecessor, and tells it so.
func (e *exactSink) takeOver(ctx context.Context) error {
	if err := e.settle(ctx); err != nil || e.written > e.env.State.Checkpoint {
		return err
	}
	err := e.commit(ctx, e.written, nil)
	e.claimed = err == nil
	return err
}

func (e *exactSink) Write(ctx context.Context, checkpoint uint64, rows connector.Rows) error {
	if e.env.State.ID == "" { // nothing comes twice, whatever the numbers
		checkpoint = e.written + 1
	}
	timeouts := 0
	return e.write(ctx, func() error {
		if !e.ready {
			if err := e.look(ctx); err != nil { // before fencing a rival in turn
				return err
			}
			if err := e.settle(ctx); err != nil {
				return err
			}
		}
		if checkpoint <= e.written {
			return nil
		}
		began := time.Now()
		err := e.transact(ctx, checkpoint, rows)
		if client.Expired(err) && time.Since(began) > e.timeout {
			if timeouts++; timeouts > 1 { // once may be an outage, but these rows need longer
				e.timeout = min(2*e.timeout, maxTimeout)
			}
		}
		return err
	})
}

func (e *exactSink) transact(ctx context.Context, checkpoint uint64, rows connector.Rows) error {
	e.load(ctx, rows)
	partitions := e.outbox.loaded()
	if len(partitions) == 0 {
		return e.setAside()
	}
	e.begun = true
	if err := e.producer.Add(ctx, e.topic, partitions); err != nil {
		return err
	}
	if err := e.deliver(ctx); err != nil {
		return err
	}
	used := slices.DeleteFunc(slices.Clone(e.outbox.described.Partitions), func(p client.Partition) bool {
		_, found := slices.BinarySearch(partitions, p.Number)
		return !found
	})
	return e.commit(ctx, checkpoint, used)
}

func (e *exactSink) commit(ctx context.Context, checkpoint uint64, used []client.Partition) error {
	if err := e.producer.Record(ctx, e.ledger, client.Commit{Topic: e.topic, Offset: int64(checkpoint), Metadata: e.owner}); err != nil {
		return err
	}
	if err := e.producer.End(ctx, true); err != nil {
		return err
	}
	e.written, e.begun = checkpoint, false
	return e.confirmEnd(ctx, used)
}

// Close tidies up if it can. Otherwise the transaction times out, and the group expires.
func (e *exactSink) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), parting)
	defer cancel()
	if e.begun {
		_ = e.producer.End(ctx, false)
	}
	if e.env.State.ID == "" && e.claimed {
		_ = client.Retry(ctx, func() error { return e.readLedger(ctx, true) }) // a commit that is still landing would bring the group back
		_ = e.ledger.Delete(ctx)
	}
	return e.sink.Close()
}

func (e *exactSink) errOlderState() error {
	return fmt.Errorf("the job's state is older than what it has committed: it has checkpoint %d, and topic %s has the rows of checkpoint %d.\n%s", e.env.State.Checkpoint, e.topic, e.written, restoreOrStartOver)
}
