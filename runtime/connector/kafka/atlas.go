package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

// An atlas looks up offsets in the partitions that a source had when it opened. Readers start one by one
// and mostly ask alike, so it puts each question to all of a leader's partitions and keeps the other answers.
type atlas struct {
	client *client.Client
	env    connector.Env

	mu      sync.Mutex
	topics  map[string]client.Topic
	answers map[asked]client.Offset
}

// A question is for the first offset at or after a time, or for where a leader epoch ends.
type question struct {
	millis  int64
	ofEpoch bool
	epoch   int32
}

var (
	oldestOffset = question{millis: client.Earliest}
	endOffset    = question{millis: client.Latest}
)

type asked struct {
	question
	topic  string
	number int32
}

func newAtlas(c *client.Client, env connector.Env, topics map[string]client.Topic) *atlas {
	return &atlas{client: c, env: env, topics: maps.Clone(topics), answers: map[asked]client.Offset{}}
}

func (a *atlas) has(p client.Partition) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return int(p.Number) < len(a.topics[p.Topic].Partitions)
}

// ask uses each answer once, so asking again goes to the broker.
func (a *atlas) ask(ctx context.Context, p client.Partition, q question) (int64, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := asked{q, p.Topic, p.Number}
	if _, known := a.answers[key]; !known {
		a.askLeader(ctx, a.topics[p.Topic].Partitions[p.Number].Leader, q)
	}
	answer := a.answers[key]
	delete(a.answers, key)
	if answer.Err != nil {
		return 0, errCannotRead(partitionName(p.Topic, int(p.Number)), explainUnreachable(answer.Err, "check that the broker is running, and its advertised.listeners"))
	}
	return answer.Offset, nil
}

func (a *atlas) askLeader(ctx context.Context, leader string, q question) {
	var parts []client.Partition
	for _, topic := range a.topics {
		for _, p := range topic.Partitions {
			if p.Leader == leader {
				parts = append(parts, p)
			}
		}
	}
	var answers []client.Offset
	switch {
	case leader == "":
		answers = slices.Repeat([]client.Offset{{Err: client.ErrNoLeader}}, len(parts))
	case q.ofEpoch:
		answers = a.client.EpochEnds(ctx, leader, parts, slices.Repeat([]int32{q.epoch}, len(parts)))
	default:
		answers = a.client.Offsets(ctx, leader, parts, q.millis)
	}
	for i, p := range parts {
		a.answers[asked{q, p.Topic, p.Number}] = answers[i]
	}
}

// insist retries a step that asks questions, and finds the leaders anew after each failure.
func (a *atlas) insist(ctx context.Context, step func(context.Context) error) error {
	return persist(ctx, a.env, patience, func(ctx context.Context) error {
		err := step(ctx)
		if err != nil {
			a.refresh(ctx)
		}
		return err
	})
}

func (a *atlas) refresh(ctx context.Context) {
	a.mu.Lock()
	defer a.mu.Unlock()
	clear(a.answers)
	topics, _ := a.client.Topics(ctx, slices.Collect(maps.Keys(a.topics))) // without it, the next try fails as this one did
	for name, topic := range topics {
		if known := a.topics[name]; !recreated(known.ID, topic.ID) && len(topic.Partitions) >= len(known.Partitions) {
			known.Partitions = topic.Partitions[:len(known.Partitions)]
			a.topics[name] = known
		}
	}
}

// ends returns where each topic's partitions end. No reader may be starting.
func (a *atlas) ends(ctx context.Context) (ends map[string][]int64, err error) {
	err = a.insist(ctx, func(ctx context.Context) error {
		ends = map[string][]int64{}
		for name, topic := range a.topics {
			for _, p := range topic.Partitions {
				end, err := a.ask(ctx, p, endOffset)
				if err != nil {
					return err
				}
				ends[name] = append(ends[name], end)
			}
		}
		return nil
	})
	return ends, err
}
