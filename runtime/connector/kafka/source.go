// Package kafka connects jobs to Apache Kafka.
//
// A source has one router, which finds each partition's leader, and for each leader a few lanes,
// which fetch for many partitions at once. They queue what they fetch at the partitions' readers.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// A partition's rank is its topic's index, then its number.
const (
	maxTopics     = 1 << 8
	maxPartitions = 1 << 16
)

type source struct {
	client *client.Client
	env    connector.Env
	names  []string
	ends   map[string][]int64 // of a bounded source's partitions
	start  config.Start
	atlas  *atlas
	pool   bufferPool

	groupName string

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	running sync.WaitGroup
	reroute wake.Signal

	mu       sync.Mutex
	topics   map[string]client.Topic // as first seen, with the partitions added since
	readers  []*reader
	brokers  map[string]*broker
	warnedAt time.Time
	halted   error

	retentions map[string]time.Duration // by topic
}

// OpenSource connects to the brokers and finds the topics. With a State, the source is a Committer.
func OpenSource(ctx context.Context, settings *config.Source, env connector.Env) (connector.Source, error) {
	s := newSource(env)
	s.groupName = cmp.Or(settings.Kafka.Group, env.Job)
	if s.env.Log == nil {
		s.env.Log = slog.Default()
	}
	for _, name := range settings.Kafka.Topics {
		if !slices.Contains(s.names, name) {
			s.names = append(s.names, name)
		}
	}
	if len(s.names) == 0 || len(s.names) > maxTopics {
		return nil, fmt.Errorf("kafka.topic must name from 1 to %d topics", maxTopics)
	}
	var err error
	if s.client, err = connect(settings.Kafka.Brokers, settings.Kafka.KafkaSecurity, env); err != nil {
		return nil, err
	}
	g, err := s.survey(ctx, settings.Kafka)
	if err != nil {
		s.client.Close()
		return nil, err
	}
	s.run(ctx)
	s.running.Go(s.expire)
	if !env.Bounded {
		s.running.Go(s.sound)
	}
	s.running.Go(s.describe)
	if g == nil {
		return s, nil
	}
	return publish(s, g), nil
}

func newSource(env connector.Env) *source {
	return &source{env: env, reroute: wake.New(), brokers: map[string]*broker{}}
}

// run starts what reading needs, until stop.
func (s *source) run(ctx context.Context) {
	s.ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	s.running.Go(s.route)
}

// survey finds the topics and, if the source is bounded, where they end. It returns the group, if it has claimed one.
func (s *source) survey(ctx context.Context, settings *config.KafkaSource) (g *group, err error) {
	if s.topics, err = findTopics(ctx, s.client, s.env, s.names, errCannotRead); err != nil {
		return nil, err
	}
	s.start, s.atlas = settings.Start, newAtlas(s.client, s.env, s.topics)
	if s.env.Bounded {
		if s.ends, err = s.atlas.ends(ctx); err != nil {
			return nil, err
		}
	}
	if s.env.State.ID == "" {
		return nil, nil
	}
	g = newGroup(s.client, s.groupName, s.names, s.env)
	if err := g.inspect(ctx); err != nil || s.env.DryRun {
		return nil, err
	}
	if !g.marking() {
		return g, nil
	}
	return g, g.claim(ctx)
}

// Partitions includes those added since the last call. While the cluster is out of reach it lists those known.
func (s *source) Partitions(ctx context.Context) ([]connector.Partition, error) {
	if !s.env.Bounded {
		if err := s.discover(ctx); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var parts []connector.Partition
	for index, name := range s.names {
		count := len(s.topics[name].Partitions)
		if count > maxPartitions {
			return nil, fmt.Errorf("topic %s has %d partitions, and at most %d can be read", name, count, maxPartitions)
		}
		for number := range count {
			parts = append(parts, connector.Partition{Name: partitionName(name, number), Topic: name, Number: number, Rank: index*maxPartitions + number})
		}
	}
	return parts, nil
}

func partitionName(topic string, number int) string {
	return fmt.Sprintf("%s partition %d", topic, number)
}

func (s *source) discover(ctx context.Context) error {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	topics, err := s.client.Topics(asking, s.names)
	if err != nil && client.Retriable(err) {
		return ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, topic := range topics {
		if known := s.topics[name]; !recreated(known.ID, topic.ID) && len(topic.Partitions) > len(known.Partitions) {
			s.topics[name] = topic
		}
	}
	return err
}

func (s *source) Read(ctx context.Context, p connector.Partition, at *connector.Position, wake func()) (connector.Reader, error) {
	s.mu.Lock()
	topic, name := s.topics[p.Topic], partitionName(p.Topic, p.Number)
	s.mu.Unlock()
	if p.Number < 0 || p.Number >= len(topic.Partitions) {
		return nil, fmt.Errorf("the source has no %s", name)
	}
	r := &reader{source: s, name: name, wake: wake, topicID: topic.ID, end: math.MaxInt64, part: topic.Partitions[p.Number]}
	if s.env.Bounded {
		r.end = s.ends[p.Topic][p.Number]
	}
	if err := r.place(ctx, at); err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, errors.New("the Kafka source is closed")
	}
	if slices.ContainsFunc(s.readers, func(r *reader) bool { return r.name == name && !r.stopped() }) {
		return nil, fmt.Errorf("%s is already being read", name) // one request cannot ask for two offsets of it
	}
	r.err = s.halted
	s.readers = append(s.readers, r)
	s.reroute.Raise()
	if format, ok := s.env.Format.(connector.Binary); ok {
		return &gate{reader: r, format: format}, nil
	}
	return r, nil
}

// halt makes every reader fail, ahead of what it has queued.
func (s *source) halt(err error) {
	s.mu.Lock()
	s.halted = err
	readers := slices.Clip(s.readers)
	s.mu.Unlock()
	s.update(readers, func(_ int, r *reader) { r.err = err })
}

func (s *source) stop() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.running.Wait()
}

func (s *source) Close() error {
	s.stop()
	s.client.Close()
	return nil
}

// update runs change under the lock, and then wakes those of the readers whose Poll has something new to say.
func (s *source) update(readers []*reader, change func(i int, r *reader)) {
	var few [16]*reader
	changed := few[:0]
	s.mu.Lock()
	for i, r := range readers {
		before := r.outlook()
		if change(i, r); r.outlook() != before {
			changed = append(changed, r)
		}
	}
	s.mu.Unlock()
	for _, r := range changed {
		r.wake()
	}
}
