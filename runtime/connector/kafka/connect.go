package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config/suggest"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	// patience is how long a job that is starting waits for the cluster.
	patience = 5 * time.Second
	// topicPatience is how long it waits for a topic, since a new one takes a moment to reach every broker.
	topicPatience = 2 * time.Second
)

// connect makes a client from settings. An entry of brokers may itself be a list, as a variable would hold it.
func connect(brokers []string, env connector.Env) (*client.Client, error) {
	seeds := strings.Fields(strings.ReplaceAll(strings.Join(brokers, " "), ",", " "))
	if len(seeds) == 0 {
		return nil, errors.New("kafka.brokers is empty; name a broker as host:port")
	}
	for _, seed := range seeds {
		if _, _, err := net.SplitHostPort(seed); err != nil || strings.Contains(seed, "/") {
			return nil, fmt.Errorf("kafka.brokers: %q is not a host:port, such as localhost:9092", seed)
		}
	}
	return client.New(seeds, "streamgen-"+env.Job), nil
}

// survey finds the source's topics and, if it is bounded, where they end.
func (s *source) survey(parent context.Context) error {
	ctx, cancel := context.WithTimeout(parent, patience)
	defer cancel()
	began := time.Now()
	var missing error
	err := client.Retry(ctx, func() (err error) {
		if s.topics, err = s.client.Topics(ctx, s.names); err != nil {
			return explainUnreachable(err, "check kafka.brokers, and that Kafka is running")
		}
		for _, name := range s.names {
			switch err := s.topics[name].Err; {
			case errors.Is(err, client.ErrUnknownTopic) && time.Since(began) > topicPatience:
				missing = s.errMissingTopic(ctx, name)
				return nil
			case err != nil:
				return errCannotRead("topic "+name, err)
			}
		}
		if s.env.Bounded {
			return s.findEnds(ctx)
		}
		return nil
	})
	if parent.Err() != nil {
		return parent.Err()
	}
	return errors.Join(err, missing)
}

func (s *source) findEnds(ctx context.Context) error {
	s.ends = map[string][]int64{}
	led := map[string][]client.Partition{}
	for name, topic := range s.topics {
		s.ends[name] = make([]int64, len(topic.Partitions))
		for _, p := range topic.Partitions {
			if p.Leader == "" {
				return errCannotRead(partitionName(name, int(p.Number)), client.ErrNoLeader)
			}
			led[p.Leader] = append(led[p.Leader], p)
		}
	}
	for leader, parts := range led {
		for i, end := range s.client.Offsets(ctx, leader, parts, client.Latest) {
			p := parts[i]
			if end.Err != nil {
				return errCannotRead(partitionName(p.Topic, int(p.Number)), explainUnreachable(end.Err, "check that the broker is running, and its advertised.listeners"))
			}
			s.ends[p.Topic][p.Number] = end.Offset
		}
	}
	return nil
}

func (s *source) errMissingTopic(ctx context.Context, name string) error {
	all, _ := s.client.Topics(ctx, nil) // only for the hint
	if nearest, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(all))); ok {
		return fmt.Errorf("topic %q does not exist; did you mean %q? Create it, or correct kafka.topic", name, nearest)
	}
	return fmt.Errorf("topic %q does not exist; create it, or correct kafka.topic", name)
}
