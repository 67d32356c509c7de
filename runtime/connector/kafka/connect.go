package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/config/suggest"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	// patience is how long a job that is starting for the first time waits for the cluster.
	patience = 5 * time.Second
	// topicPatience is how long it waits for a topic, since a new one takes a moment to reach every broker.
	topicPatience = 2 * time.Second
	// coordinatorPatience is how long it waits for a coordinator, which a new cluster first has to set up.
	coordinatorPatience = 30 * time.Second
	// parting is how long Close may spend on leaving things tidy.
	parting = time.Second
)

// connect makes a client from settings. An entry of brokers may itself be a list, as a variable would hold it.
func connect(brokers []string, security config.KafkaSecurity, env connector.Env) (*client.Client, error) {
	seeds := strings.Fields(strings.ReplaceAll(strings.Join(brokers, " "), ",", " "))
	if len(seeds) == 0 {
		return nil, errors.New("kafka.brokers is empty; name a broker as host:port")
	}
	for _, seed := range seeds {
		if strings.Contains(seed, "@") {
			return nil, errors.New("kafka.brokers takes only host:port; put the user and password in kafka.sasl")
		}
		if _, _, err := net.SplitHostPort(seed); err != nil || strings.Contains(seed, "/") {
			return nil, fmt.Errorf("kafka.brokers: %q is not a host:port, such as localhost:9092", seed)
		}
	}
	return client.New(seeds, "streamgen-"+env.Job, security)
}

// persist retries one step of a job's start: for a limited time, unless the job is one that waits out an outage.
func persist(parent context.Context, env connector.Env, limit time.Duration, try func(context.Context) error) error {
	ctx, retries := parent, retryLog{log: env.Log.With("for", env.Name), message: "waiting for Kafka"}
	if !patient(env) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(parent, limit)
		defer cancel()
	}
	err := client.Retry(ctx, func() error {
		err := try(ctx)
		if patient(env) && ctx.Err() == nil && client.Retriable(err) {
			retries.note(err)
		}
		return err
	})
	return cmp.Or(parent.Err(), err)
}

// findTopics describes topics that must exist. A broker's refusal of one goes through explain.
func findTopics(ctx context.Context, c *client.Client, env connector.Env, names []string, explain func(what string, err error) error) (topics map[string]client.Topic, err error) {
	began := time.Now()
	var missing error
	err = persist(ctx, env, patience, func(ctx context.Context) (err error) {
		if topics, err = c.Topics(ctx, names); err != nil {
			began = time.Now() // an outage is no time for a topic to spread in
			return explainUnreachable(err, "check kafka.brokers, that Kafka is running, and whether it needs kafka.tls or kafka.sasl")
		}
		for _, name := range names {
			switch err := topics[name].Err; {
			case errors.Is(err, client.ErrUnknownTopic) && time.Since(began) > topicPatience:
				missing = errMissingTopic(ctx, c, name)
				return nil
			case err != nil:
				return explain("topic "+name, err)
			}
		}
		return nil
	})
	return topics, cmp.Or(err, missing)
}

func errMissingTopic(ctx context.Context, c *client.Client, name string) error {
	all, _ := c.Topics(ctx, nil) // only for the hint
	if nearest, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(all))); ok {
		return fmt.Errorf("topic %q does not exist; did you mean %q? Create it, or correct kafka.topic", name, nearest)
	}
	return fmt.Errorf("topic %q does not exist; create it, or correct kafka.topic", name)
}

// patient reports whether the job has reached Kafka before. On a first start a wrong address is likelier than an outage.
func patient(env connector.Env) bool {
	return (env.State.Checkpoint > 0 || env.Shard != nil) && !env.DryRun
}
