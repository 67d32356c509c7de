package kafka

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	idPrefix    = "streamgen-"
	ownerPrefix = markPrefix + "1 owner="
)

// An exactSink writes each checkpoint's rows in one transaction. That also commits the checkpoint's number,
// as an offset in a group of the sink's own, so the group always tells what has gone out.
type exactSink struct {
	transactor
	owner   string // the offset's metadata; Kafka fences for a timeout as for a rival, and this tells them apart
	former  string // the owner before, which the ledger shows until the claim has landed
	claimed bool   // the ledger has named this owner
	written uint64 // the last checkpoint that went out
}

func openExact(ctx context.Context, s *sink) (connector.Writer, error) {
	state := s.env.State
	id := idPrefix + s.env.Job + "-" + cmp.Or(s.env.FirstName, s.env.Name) + "-" + cmp.Or(state.ID, rand.Text())
	e := &exactSink{transactor: newTransactor(s, id), owner: ownerPrefix + rand.Text()}
	steps := []func(context.Context) error{e.look, e.takeOver}
	if s.env.DryRun {
		steps[1] = s.producer.Reach
	}
	for _, step := range steps { // looking comes first, so that stale state fences nobody
		if err := persist(ctx, s.env.Env, coordinatorPatience, step); err != nil {
			return nil, errCannotWrite("topic "+s.topic, err)
		}
		if e.written > state.Checkpoint && !s.env.DryRun {
			return nil, fencedIn(s.env.Env, e.errOlderState())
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
		return client.Final(fencedIn(e.env.Env, fmt.Errorf("a second copy of the job, with a copy of this state, has taken over writing topic %s, so this one stops; run only one", e.topic)))
	}
	e.written = max(e.written, uint64(max(heads[0].Offset, 0)))
	return nil
}

// takeOver fences the sink's predecessor, and tells it so.
func (e *exactSink) takeOver(ctx context.Context) error {
	if err := e.settle(ctx, e.readLedger); err != nil || e.written > e.env.State.Checkpoint {
		return err
	}
	err := e.commit(ctx, e.written)
	e.claimed = err == nil
	return err
}

func (e *exactSink) Write(ctx context.Context, checkpoint uint64, rows connector.Rows) error {
	if e.env.State.ID == "" { // nothing comes twice, whatever the numbers
		checkpoint = e.written + 1
	}
	return e.persevere(ctx, e.readLedger, func() error {
		if checkpoint <= e.written {
			return nil
		}
		return e.transact(ctx, checkpoint, rows)
	})
}

func (e *exactSink) transact(ctx context.Context, checkpoint uint64, rows connector.Rows) error {
	e.load(ctx, rows)
	if len(e.outbox.loaded()) == 0 {
		return e.setAside()
	}
	return e.commit(ctx, checkpoint)
}

// commit sends what the outbox holds.
func (e *exactSink) commit(ctx context.Context, checkpoint uint64) error {
	err := e.transactor.commit(ctx, checkpoint, e.owner)
	if err == nil {
		e.written = checkpoint
	}
	return err
}

// Close tidies up if it can. Otherwise the transaction times out, and the group expires.
func (e *exactSink) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), parting)
	defer cancel()
	e.abort(ctx)
	if e.env.State.ID == "" && e.claimed {
		_ = client.Retry(ctx, func() error { return e.readLedger(ctx, true) }) // a commit that is still landing would bring the group back
		_ = e.ledger.Delete(ctx)
	}
	return e.sink.Close()
}

func (e *exactSink) errOlderState() error {
	return fmt.Errorf("the job's state is older than what it has committed: it has checkpoint %d, and topic %s has the rows of checkpoint %d.\n%s", e.env.State.Checkpoint, e.topic, e.written, restoreOrStartOver)
}
