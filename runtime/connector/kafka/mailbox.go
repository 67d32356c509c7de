package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// A mailbox puts the letters in one partition of the internal topic back together.
type mailbox struct {
	source  *source
	reader  connector.Reader
	batch   connector.Batch
	partial map[uint16]*partialLetter // by sender
	blame   func(error) error         // has the last word on a failure to read
}

type partialLetter struct {
	connector.Letter
	first connector.Position // before its first piece
}

// openMailbox reads from the oldest retained record if at is nil.
func (c *cluster) openMailbox(ctx context.Context, name string, topic client.Topic, shard int, at *connector.Position, wake func()) (*mailbox, error) {
	s := newSource(c.env)
	s.client, s.names, s.topics = c.client, []string{name}, map[string]client.Topic{name: topic}
	s.atlas = newAtlas(s.client, s.env, s.topics)
	s.run(ctx)
	reader, err := s.Read(ctx, connector.Partition{Topic: name, Number: shard}, at, wake)
	if err != nil {
		s.stop()
		return nil, explainLoss(err)
	}
	return &mailbox{source: s, reader: reader, partial: map[uint16]*partialLetter{}}, nil
}

// next polls for one record, so that the reader's position is known before each.
func (m *mailbox) next() (l label, record *connector.Record, status connector.Status, err error) {
	m.batch = connector.Batch{Records: m.batch.Records[:0], Limit: 1}
	if status, err = m.reader.Poll(&m.batch); err != nil || len(m.batch.Records) == 0 {
		return l, nil, status, explainLoss(err)
	}
	record = &m.batch.Records[0]
	if l, err = decodeLabel(record.Key); err != nil {
		err = m.errUnreadable(record, err)
	}
	return l, record, status, err
}

func (m *mailbox) Poll() (*connector.Letter, error) {
	for {
		before := m.reader.Position()
		l, record, status, err := m.next()
		if err != nil || status != connector.Ready {
			return nil, m.blame(err)
		}
		if record == nil || l.Kind != ofLetter {
			continue
		}
		letter := m.partial[l.From]
		switch {
		case letter == nil && l.Start > 0:
			continue // the rest of one that was polled before the position at which reading resumed
		case letter == nil:
			letter = &partialLetter{connector.Letter{From: int(l.From), Checkpoint: l.Checkpoint}, before}
			m.partial[l.From] = letter
		case letter.Checkpoint != l.Checkpoint || uint64(len(letter.Bytes)) != l.Start:
			return nil, m.errUnreadable(record, fmt.Errorf("part of a letter from shard %d is missing.\n%s", l.From, clusterWayOut))
		}
		if letter.Bytes = append(letter.Bytes, record.Value...); uint64(len(letter.Bytes)) >= l.Size {
			delete(m.partial, l.From)
			return &letter.Letter, nil
		}
	}
}

func (m *mailbox) Position() connector.Position {
	at := m.reader.Position()
	for _, letter := range m.partial {
		if letter.first.Offset < at.Offset {
			at = letter.first
		}
	}
	return at
}

// recall finds the last receipt in a shard's partition. Trimming never reaches it, since it follows every position published.
func (c *cluster) recall(ctx context.Context, name string, topic client.Topic, shard int) (last receipt, err error) {
	woken := wake.New()
	m, err := c.openMailbox(ctx, name, topic, shard, nil, woken.Raise)
	if err != nil {
		return last, client.Final(err)
	}
	defer m.source.stop()
	for {
		l, record, status, err := m.next()
		if err == nil && record != nil && l.Kind == ofReceipt {
			last, err = parseReceipt(string(record.Value))
		}
		switch {
		case err != nil:
			return last, client.Final(err)
		case status == connector.CaughtUp || m.batch.Current:
			return last, nil
		case status != connector.Ready && !woken.Wait(ctx):
			return last, ctx.Err()
		}
	}
}

func (m *mailbox) errUnreadable(record *connector.Record, err error) error {
	return m.source.readers[0].errUnreadable(record.Offset, err)
}

// explainLoss replaces the way out that a source would have.
func explainLoss(err error) error {
	if lost, ok := errors.AsType[*LostError](err); ok {
		return &LostError{Partition: lost.Partition, Cause: lost.Cause, WayOut: "That is the cluster's internal topic. " + clusterWayOut}
	}
	return err
}
