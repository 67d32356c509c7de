package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

const (
	// trimPause is the least time between deletions from a partition.
	trimPause = 30 * time.Second
	// claimPause is how long a holder that Kafka has fenced leaves for a successor's claim to land, before it fences in turn.
	claimPause = 300 * time.Millisecond
)

// A post publishes a shard's checkpoints. Kafka fences for a timeout as for a successor,
// and the epoch in the ledger tells them apart.
type post struct {
	transactor
	cluster *cluster
	shard   int
	found   client.Topic // when the shard was taken
	claim   receipt      // zero until it has been committed

	publishing sync.Mutex
	last       receipt // the newest that is known to be committed
	fenced     error

	mailbox    atomic.Pointer[mailbox]
	trimBefore atomic.Int64
	trimDue    wake.Signal
	stop       context.CancelFunc
	trimming   sync.WaitGroup
}

func (c *cluster) Take(ctx context.Context, id string, shard int) (connector.Post, error) {
	name := c.topicName(id)
	topic, err := c.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if shard < 0 || shard >= len(topic.Partitions) {
		return nil, fmt.Errorf("topic %s has no partition for shard %d", name, shard)
	}
	s := newSink(c.client, connector.SinkEnv{Env: c.env}, name)
	s.outbox = newOutbox(name, topic, connector.Table{})
	p := &post{transactor: newTransactor(s, c.ledgerName(id, shard)), cluster: c, shard: shard, found: topic, trimDue: wake.New()}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	p.stop = stop
	if err := c.insist(ctx, fmt.Sprintf("take shard %d", shard), p.take); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.trimming.Go(func() { p.trim(background) })
	return p, nil
}

// take reads the ledger and commits the claim in one epoch, so that the last holder can publish nothing between the two.
func (p *post) take(ctx context.Context) error {
	if err := p.checkLedger(ctx); err != nil {
		return err
	}
	if err := p.settle(ctx, p.readLedger); err != nil {
		return err
	}
	claim := p.last
	claim.epoch++
	err := p.send(ctx, claim, nil)
	if err == nil {
		p.claim = claim
	}
	return err
}

// checkLedger notices a topic that was recreated while nobody held the shard: the receipts are gone, but the coordinator
// remembers a commit. It comes before the new epoch, which makes the coordinator forget.
func (p *post) checkLedger(ctx context.Context) error {
	last, err := p.producer.Latest(ctx)
	if err != nil || last.State != client.Committed {
		return err
	}
	switch err := p.readLedger(ctx, true); {
	case errors.Is(err, client.ErrUnstable):
		return nil
	case err == nil && p.last.epoch == 0:
		return p.errRecreated()
	default:
		return err
	}
}

func (p *post) readLedger(ctx context.Context, stable bool) error {
	if recreated(p.found.ID, p.outbox.described.ID) {
		return p.errRecreated()
	}
	r, err := readReceipt(ctx, p.ledger, p.topic, stable)
	if err == nil && r.epoch == 0 && p.claim.epoch > 0 { // offsets go when their topic does
		_, err = p.cluster.find(ctx, p.topic)
	}
	if err == nil && r.epoch == 0 && stable {
		r, err = p.cluster.recall(ctx, p.topic, p.outbox.described, p.shard)
	}
	switch {
	case err != nil:
		return err
	case p.claim.epoch > 0 && r.epoch > p.claim.epoch:
		return client.Final(p.errFenced())
	case !stable:
	case r.epoch < p.last.epoch || r.checkpoint < p.last.checkpoint:
		return client.Final(fmt.Errorf("Kafka has lost what shard %d committed in group %s.\n%s", p.shard, p.id, clusterWayOut)) //nolint:staticcheck // a name
	default:
		p.last = r
	}
	return nil
}

func (p *post) errRecreated() error {
	return client.Final(fmt.Errorf("the cluster's internal topic %s was recreated.\n%s", p.topic, clusterWayOut))
}

// send commits a receipt and letters.
func (p *post) send(ctx context.Context, r receipt, letters [][]byte) error {
	text := r.String()
	p.outbox.prepare()
	for to, letter := range letters {
		p.outbox.enclose(to, label{Kind: ofLetter, From: uint16(p.shard), Checkpoint: r.checkpoint}, letter)
	}
	p.outbox.enclose(p.shard, label{Kind: ofReceipt, From: uint16(p.shard), Checkpoint: r.checkpoint}, []byte(text))
	err := p.commit(ctx, r.checkpoint, text)
	if err == nil {
		p.last = r
	}
	return err
}

func (p *post) Epoch() uint64     { return p.claim.epoch }
func (p *post) Published() string { return p.claim.name }

func (p *post) Publish(ctx context.Context, checkpoint uint64, name string, letters [][]byte) error {
	if len(letters) > len(p.found.Partitions) {
		return fmt.Errorf("topic %s has %d partitions, for the letters of %d shards", p.topic, len(p.found.Partitions), len(letters))
	}
	p.publishing.Lock()
	defer p.publishing.Unlock()
	if p.fenced != nil {
		return p.fenced
	}
	next := receipt{p.claim.epoch, checkpoint, name}
	err := p.persevere(ctx, p.readLedger, func() error {
		switch {
		case p.last == next:
			return nil
		case checkpoint <= p.last.checkpoint && p.last.name != "":
			return client.Final(fmt.Errorf("shard %d cannot publish checkpoint %d after checkpoint %d", p.shard, checkpoint, p.last.checkpoint))
		}
		err := p.send(ctx, next, letters)
		if client.Expired(err) {
			backoff.Sleep(ctx, claimPause)
		}
		return err
	})
	if errors.Is(err, connector.ErrFenced) {
		p.fenced = err
	}
	return err
}

// Mailbox ends the one before it.
func (p *post) Mailbox(ctx context.Context, at *connector.Position, wake func()) (connector.Mailbox, error) {
	if at == nil {
		at = &connector.Position{} // rather than the oldest retained, so that a loss shows
	}
	m, err := p.cluster.openMailbox(ctx, p.topic, p.found, p.shard, at, wake)
	if err != nil {
		return nil, p.blame(err)
	}
	m.blame = p.blame
	p.replaceMailbox(m)
	return m, nil
}

// blame tells letters that are lost from those that a successor has trimmed.
func (p *post) blame(err error) error {
	if _, lost := errors.AsType[*LostError](err); !lost {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var r receipt
	_ = client.Retry(ctx, func() (err error) { // with no answer, the loss stands
		r, err = readReceipt(ctx, p.client.Group(p.id), p.topic, false)
		return err
	})
	if r.epoch > p.claim.epoch {
		return p.errFenced()
	}
	return err
}

func (p *post) errFenced() error { return fmt.Errorf("shard %d: %w", p.shard, connector.ErrFenced) }

func (p *post) replaceMailbox(m *mailbox) {
	if old := p.mailbox.Swap(m); old != nil {
		old.source.stop()
	}
}

func (p *post) Trim(before connector.Position) {
	if p.trimBefore.Swap(before.Offset) != before.Offset {
		p.trimDue.Raise()
	}
}

func (p *post) trim(ctx context.Context) {
	for p.trimDue.Wait(ctx) {
		topic, err := p.cluster.describe(ctx, p.topic)
		if err == nil && !recreated(p.found.ID, topic.ID) && p.shard < len(topic.Partitions) {
			err = p.client.DeleteRecords(ctx, topic.Partitions[p.shard], p.trimBefore.Load())
		}
		if err != nil && ctx.Err() == nil {
			p.env.Log.Warn("the cluster's internal topic keeps letters that have been read", "error", explainRights("trim topic "+p.topic, err))
			p.trimDue.Raise()
		}
		backoff.Sleep(ctx, trimPause)
	}
}

// Close leaves the client to the cluster.
func (p *post) Close() error {
	p.stop()
	p.trimming.Wait()
	p.replaceMailbox(nil)
	p.publishing.Lock()
	defer p.publishing.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), parting)
	defer cancel()
	p.abort(ctx)
	return nil
}
