package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/sharing"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

const (
	// pulse is the time between a member's heartbeats, and so how soon it hears that the group has changed.
	pulse = 400 * time.Millisecond
	// pulsePatience leaves time within one session to find that the coordinator has moved.
	pulsePatience = 2 * time.Second
	// countPatience keeps the leader within its session, which it cannot renew while it counts.
	countPatience = 4 * time.Second
)

// sessions are tried in turn. The first is the least that brokers allow by default.
var sessions = []time.Duration{6 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute, 5 * time.Minute}

var errLeft = errors.New("the instance has left the cluster")

// A membership is an instance's place in the group of all instances.
type membership struct {
	cluster *cluster
	name    string // of the group
	count   func(context.Context) (int, error)
	reshare wake.Signal
	news    wake.Signal
	cancel  context.CancelFunc
	done    chan struct{}
	err     error // why it is done

	// These belong to run.
	group    *client.Group
	seat     client.Seat
	bid      sharing.Bid
	sessions []time.Duration
	retries  retryLog

	mu       sync.Mutex
	latest   connector.Assignment
	latestAt client.Seat
	told     connector.Assignment // the last that Next returned
	unread   bool                 // Next has yet to return latest
	doubted  bool                 // Confirm has denied it, so Next returns it again if it turns out to hold
}

func (c *cluster) Join(ctx context.Context, as connector.Instance, count func(context.Context) (int, error)) (connector.Membership, error) {
	m := &membership{
		cluster: c, name: c.groupName, count: count, reshare: wake.New(), news: wake.New(), done: make(chan struct{}),
		group: c.client.Group(c.groupName), sessions: sessions,
		bid:     sharing.Bid{Name: as.Name, Terms: as.Terms, Started: time.Now().UnixNano()},
		retries: retryLog{log: c.env.Log.With("group", c.groupName), message: "cannot keep this instance in the cluster's group; retrying"},
	}
	ctx, m.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(m.done)
		m.err = m.run(ctx)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), parting)
		defer cancel()
		_ = client.Retry(ctx, func() error { return m.group.Leave(ctx, m.seat) }) // or else its session runs out
	}()
	return m, nil
}

// run takes part in one generation after another, and returns why there is to be no more.
func (m *membership) run(ctx context.Context) error {
	for {
		err := m.enter(ctx)
		if err == nil {
			err = m.stay(ctx)
		}
		switch {
		case ctx.Err() != nil:
			return errLeft
		case errors.Is(err, client.ErrExpelled):
			m.seat, m.bid.Standing = client.Seat{}, min(m.bid.Standing, sharing.Expelled)
		case err == nil || client.MustRejoin(err):
		case errors.Is(err, client.ErrSession) && len(m.sessions) > 1:
			m.sessions = m.sessions[1:]
			m.cluster.env.Log.Warn("the brokers refuse a short session, so a dead instance is noticed later; lower group.min.session.timeout.ms to 6000", "trying", m.sessions[0])
		case client.Is(err, client.ErrOtherProtocol, client.ErrSession):
			return fmt.Errorf("cannot join group %s; see that no other program uses it, and that the brokers allow a session of 6 s: %w", m.name, err)
		case !client.Retriable(err):
			return explainRights("join the cluster", err)
		default:
			m.retries.note(err)
			backoff.Sleep(ctx, pulse)
		}
	}
}

// enter joins the next generation and takes its share.
func (m *membership) enter(ctx context.Context) error {
	m.bid.Round++
	bids, err := m.group.Join(ctx, &m.seat, m.sessions[0], m.bid.Encode())
	if err != nil {
		return err
	}
	var shares map[string][]byte
	if bids != nil {
		if shares, err = sharing.Decide(bids, m.seat.Member, func() (int, error) { return m.countShards(ctx) }); err != nil {
			return err
		}
	}
	encoded, err := m.group.Sync(ctx, m.seat, shares)
	if err != nil {
		return err
	}
	share, err := sharing.DecodeShare(encoded)
	if err != nil {
		return err
	}
	if share.Refusal != "" {
		return client.Final(errors.New(share.Refusal))
	}
	if m.bid.Standing = sharing.Admitted; share.Instances == 0 {
		return nil
	}
	m.bid.Shards, m.bid.Given = share.Shards, m.seat.Generation
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest = connector.Assignment{Shards: share.Shards, Count: share.Count, Instances: share.Instances}
	m.latestAt, m.unread, m.doubted = m.seat, true, false
	m.news.Raise()
	return nil
}

func (m *membership) countShards(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, countPatience)
	defer cancel()
	count, err := m.count(ctx)
	switch {
	case err == nil:
		return count, nil
	case ctx.Err() != nil:
		return 0, fmt.Errorf("the shards could not be counted within %s: %w", countPatience, err)
	}
	return 0, client.Final(err)
}

// stay sends heartbeats until the generation is over. An outage does not end it: a new coordinator knows the members.
func (m *membership) stay(ctx context.Context) error {
	for {
		select {
		case <-time.After(pulse):
		case <-m.reshare:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
		err := beat(ctx, m.group, m.seat)
		if err != nil && (client.MustRejoin(err) || !client.Retriable(err) || ctx.Err() != nil) {
			return err
		}
		m.retries.note(err)
		m.mu.Lock()
		if err == nil && m.doubted && m.latestAt == m.seat {
			m.unread, m.doubted = true, false
			m.news.Raise()
		}
		m.mu.Unlock()
	}
}

func beat(ctx context.Context, g *client.Group, seat client.Seat) error {
	ctx, cancel := context.WithTimeout(ctx, pulsePatience)
	defer cancel()
	return g.Heartbeat(ctx, seat)
}

// Next returns each generation's assignment, though it may equal the last.
func (m *membership) Next(ctx context.Context) (connector.Assignment, error) {
	for {
		select {
		case <-m.done:
			return connector.Assignment{}, m.err
		case <-ctx.Done():
			return connector.Assignment{}, ctx.Err()
		case <-m.news:
		}
		m.mu.Lock()
		next, unread := m.latest, m.unread
		m.told, m.unread = next, false
		m.mu.Unlock()
		if unread {
			next.Shards = slices.Clone(next.Shards)
			return next, nil
		}
	}
}

// Confirm accepts a later generation that gives the same shards. It sees to it that after a false there is something for Next to return.
func (m *membership) Confirm(ctx context.Context) bool {
	m.mu.Lock()
	seat, same := m.latestAt, m.told.Count == m.latest.Count && slices.Equal(m.told.Shards, m.latest.Shards)
	m.mu.Unlock()
	if !same || seat.Member == "" {
		return false
	}
	err := beat(ctx, m.cluster.client.Group(m.name), seat)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.doubted = m.doubted || err != nil
	return err == nil
}

func (m *membership) Reshare() { m.reshare.Raise() }

func (m *membership) Close() error {
	m.cancel()
	<-m.done
	return nil
}
