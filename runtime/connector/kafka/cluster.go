package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

// internalSettings leave deleting to the shards. Disk is freed a segment at a time.
var internalSettings = map[string]string{"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1", "segment.bytes": "67108864"}

const clusterWayOut = "The shards' checkpoints cannot go on without it. Start over with an empty checkpoint.url and a new kafka.group."

// A cluster has one client for all of an instance's shards.
type cluster struct {
	client    *client.Client
	env       connector.Env
	groupName string
	replicas  int
}

// OpenCluster connects to the brokers of a source, and finds its topics.
func OpenCluster(ctx context.Context, settings *config.KafkaSource, env connector.Env) (connector.Cluster, error) {
	env.Log = cmp.Or(env.Log, slog.Default())
	kafka, err := connect(settings.Brokers, settings.KafkaSecurity, env)
	if err != nil {
		return nil, err
	}
	topics, err := findTopics(ctx, kafka, env, settings.Topics, errCannotRead)
	if err != nil {
		kafka.Close()
		return nil, err
	}
	c := &cluster{client: kafka, groupName: idPrefix + cmp.Or(settings.Group, env.Job) + "-instances", replicas: client.DefaultReplicas}
	c.env = connector.Env{Job: env.Job, Name: "cluster", Shard: &connector.Shard{}, Log: env.Log} // as patient as a shard
	for _, topic := range topics {
		if topic.Replicas > 1 { // the brokers' default is often 1, whatever the topics that matter have
			c.replicas = max(c.replicas, topic.Replicas)
		}
	}
	return c, nil
}

func (c *cluster) topicName(id string) string { return idPrefix + c.env.Job + "-" + id }

// ledgerName is also the shard's transactional id.
func (c *cluster) ledgerName(id string, shard int) string {
	return fmt.Sprintf("%s-shard-%d", c.topicName(id), shard)
}

// insist waits out an outage.
func (c *cluster) insist(ctx context.Context, what string, try func(context.Context) error) error {
	return explainRights(what, persist(ctx, c.env, 0, try))
}

func (c *cluster) describe(ctx context.Context, name string) (client.Topic, error) {
	topics, err := c.client.Topics(ctx, []string{name})
	return topics[name], cmp.Or(err, topics[name].Err)
}

// find describes an internal topic that must exist.
func (c *cluster) find(ctx context.Context, name string) (topic client.Topic, err error) {
	began := time.Now()
	err = c.insist(ctx, "use topic "+name, func(ctx context.Context) (err error) {
		if topic, err = c.describe(ctx, name); !errors.Is(err, client.ErrUnknownTopic) {
			began = time.Now()
		} else if time.Since(began) > topicPatience {
			return client.Final(fmt.Errorf("the cluster's internal topic %s has been deleted.\n%s", name, clusterWayOut))
		}
		return err
	})
	return topic, err
}

func (c *cluster) Found(ctx context.Context, id string, shards int) error {
	name := c.topicName(id)
	return c.insist(ctx, "create topic "+name, func(ctx context.Context) error {
		topic, err := c.describe(ctx, name)
		if errors.Is(err, client.ErrUnknownTopic) {
			if err := c.client.CreateTopic(ctx, name, shards, c.replicas, internalSettings); err != nil {
				return err
			}
			c.await(ctx, name)
			topic, err = c.describe(ctx, name)
		}
		if err == nil && len(topic.Partitions) < shards {
			return client.Final(fmt.Errorf("it exists with %d partitions, and the cluster has %d shards", len(topic.Partitions), shards))
		}
		return err
	})
}

// await gives a new topic a moment to reach its leaders, so that the shards have no failures to log.
func (c *cluster) await(ctx context.Context, name string) {
	brief := connector.Env{Log: c.env.Log}
	if topics, err := findTopics(ctx, c.client, brief, []string{name}, explainRights); err == nil {
		_, _ = newAtlas(c.client, brief, topics).ends(ctx)
	}
}

func (c *cluster) Dissolve(ctx context.Context, id string, shards int) error {
	name := c.topicName(id)
	if err := c.insist(ctx, "delete topic "+name, func(ctx context.Context) error { return c.client.DeleteTopic(ctx, name) }); err != nil {
		return err
	}
	for shard := range shards {
		ledger := c.ledgerName(id, shard)
		err := c.insist(ctx, "delete group "+ledger, c.client.Group(ledger).Delete)
		// Kafka drops a deleted topic's offsets, and then their groups, so the right to delete groups only hastens it.
		if err != nil && !client.Is(err, client.ErrGroupDenied) {
			return err
		}
	}
	return nil
}

func (c *cluster) Published(ctx context.Context, id string, shard int) (string, error) {
	name := c.topicName(id)
	var last receipt
	err := c.insist(ctx, "read group "+c.ledgerName(id, shard), func(ctx context.Context) (err error) {
		if last, err = readReceipt(ctx, c.client.Group(c.ledgerName(id, shard)), name, false); err != nil || last.epoch > 0 {
			return err
		}
		topic, err := c.describe(ctx, name)
		if err == nil {
			last, err = c.recall(ctx, name, topic, shard)
		} else if errors.Is(err, client.ErrUnknownTopic) {
			return nil
		}
		return err
	})
	return last.name, err
}

// Close comes after that of every membership and post.
func (c *cluster) Close() error {
	c.client.Close()
	return nil
}

func explainRights(what string, err error) error {
	switch {
	case err == nil:
		return nil
	case client.Is(err, client.ErrTopicDenied, client.ErrGroupDenied, client.ErrTransactionDenied):
		return fmt.Errorf("not authorized to %s; for the names that begin with %q, grant the job's user Create, Delete, Read and Write on topics, "+
			"Read on groups and Write on transactional ids: %w", what, idPrefix, err)
	}
	return fmt.Errorf("cannot %s: %w", what, err)
}
