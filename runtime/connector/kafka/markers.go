package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

// A transaction ends with a marker in each of its partitions, the ledger's among them. The coordinator may
// skip a partition that has no leader, and still report the transaction complete (KAFKA-20734). It then stays
// open there, until the producer's next marker in that partition commits or aborts it along with the next one.
//
// So the sink never begins a transaction until it has seen the last one end everywhere.
// Where it has not, an empty transaction with the same outcome brings the marker.

// mendingTimeouts mark an epoch whose only purpose is to complete a commit. The coordinator stores the timeout
// in the write that makes it forget the outcome, so no crash can lose both. The second is for brokers with a low limit.
var mendingTimeouts = []time.Duration{maxTimeout - time.Millisecond, firstTimeout - time.Millisecond}

func mending(t client.Transaction) bool { return slices.Contains(mendingTimeouts, t.Timeout) }

// A remnant is where a transaction is open.
type remnant struct {
	partitions []int32
	ledger     bool
}

func (r remnant) exists() bool { return r.ledger || len(r.partitions) > 0 }

// renew starts an epoch in which nothing is open.
func (e *transactor) renew(ctx context.Context) error {
	e.begun = false // whatever is open from here on is not for Close to abort
	e.outbox.describe(ctx, e.client)
	last, err := e.completeCommit(ctx)
	if err != nil {
		return err
	}
	if err := e.init(ctx, e.timeout); err != nil {
		return err
	}
	// An abort takes an epoch of its own, so a commit that was on its way has come first.
	if last.State == client.Ongoing && e.producer.ID == last.ID && e.producer.Epoch == last.Epoch+1 {
		if err := e.beginMending(ctx); err != nil {
			return err
		}
		return e.renew(ctx)
	}
	left, err := e.findRemnant(ctx, e.producer.ID, e.outbox.described.Partitions)
	if err != nil || !left.exists() {
		return err
	}
	return e.mend(ctx, left, false)
}

// completeCommit sees to it that the latest transaction, if it has committed, has done so everywhere.
// It returns that transaction if there was nothing to do.
func (e *transactor) completeCommit(ctx context.Context) (client.Transaction, error) {
	last, err := e.producer.Latest(ctx)
	if err != nil || last.State != client.Committed && !mending(last) {
		return last, err
	}
	if last.State == client.Aborted {
		return last, client.Final(e.errTorn())
	}
	left, err := e.findRemnant(ctx, last.ID, e.outbox.described.Partitions)
	if err != nil || !left.exists() && last.State != client.Ongoing {
		return last, err
	}
	// A predecessor that still runs may have begun another since, and then that is what is open.
	if now, err := e.producer.Latest(ctx); err != nil {
		return last, err
	} else if now != last {
		return e.completeCommit(ctx)
	}
	if mending(last) { // a new epoch would abort what has begun
		e.producer.ID, e.producer.Epoch = last.ID, last.Epoch
	} else if err := e.beginMending(ctx); err != nil {
		return last, err
	}
	if e.producer.ID != last.ID { // its epochs have run out
		return last, client.Final(e.errHanging(last.ID, left))
	}
	return client.Transaction{}, e.mend(ctx, left, true)
}

func (e *transactor) beginMending(ctx context.Context) (err error) {
	for _, timeout := range mendingTimeouts {
		if err = e.producer.Init(ctx, timeout); !errors.Is(err, client.ErrTimeoutTooLong) {
			break
		}
	}
	return err
}

// mend ends a remnant with an empty transaction.
func (e *transactor) mend(ctx context.Context, left remnant, commit bool) error {
	e.env.Log.Warn("Kafka has left a finished transaction open; ending it again", "topic", e.topic, "partitions", left.partitions, "group", left.ledger, "commit", commit)
	if len(left.partitions) > 0 {
		if err := e.producer.Add(ctx, e.topic, left.partitions); err != nil {
			return err
		}
	}
	if err := e.producer.AddGroup(ctx, e.ledger); err != nil {
		return err
	}
	if err := e.producer.End(ctx, commit); err != nil {
		return err
	}
	return e.confirmEnd(ctx, e.outbox.described.Partitions)
}

// confirmEnd waits for the coordinator to finish the transaction, and fails if that is still open in the partitions or the ledger.
func (e *transactor) confirmEnd(ctx context.Context, partitions []client.Partition) error {
	if last, err := e.producer.Latest(ctx); err != nil || last.State == client.Unknown { // a broker too old to say skips no markers
		return err
	}
	left, err := e.findRemnant(ctx, e.producer.ID, partitions)
	if err != nil || !left.exists() {
		return err
	}
	if now, err := e.producer.Latest(ctx); err == nil && now.Epoch != e.producer.Epoch { // what is open may be a successor's
		return client.ErrNewerEpoch
	}
	return e.errHanging(e.producer.ID, left)
}

func (e *transactor) findRemnant(ctx context.Context, producerID int64, partitions []client.Partition) (left remnant, err error) {
	if left.partitions, err = e.client.OpenOn(ctx, producerID, partitions); err != nil {
		return left, err
	}
	_, err = e.ledger.Heads(ctx, []string{e.topic}, true)
	if left.ledger = errors.Is(err, client.ErrUnstable); left.ledger {
		return left, nil
	}
	return left, err
}

func (e *transactor) errHanging(producerID int64, left remnant) error {
	where := fmt.Sprintf("partitions %v of topic %s", left.partitions, e.topic)
	if len(left.partitions) == 0 {
		where = "group " + e.id + ", which is in topic __consumer_offsets"
	}
	return fmt.Errorf("a transaction of producer %d or a predecessor hangs in %s.\n"+ //nolint:staticcheck // sentences for the user
		"If that lasts, end it with kafka-transactions.sh find-hanging and abort, and check topic %s for missing or doubled rows of one checkpoint.", producerID, where, e.topic)
}

func (e *transactor) errTorn() error {
	return fmt.Errorf("a transaction that Kafka had committed only in part was aborted while the job was away, so topic %s may lack or repeat rows of one checkpoint.\n"+ //nolint:staticcheck // sentences for the user
		"Check its newest rows. To go on as it is, run kafka-transactions.sh forceTerminateTransaction --transactionalId %s and start the job again.", e.topic, e.id)
}
