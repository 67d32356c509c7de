package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// DefaultReplicas leaves a topic's replication factor to the brokers.
const DefaultReplicas = -1

// CreateTopic makes a topic, unless there is one of that name.
func (c *Client) CreateTopic(ctx context.Context, name string, partitions, replicas int, settings map[string]string) error {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: int32(partitions), ReplicationFactor: int16(replicas)}
	for key, value := range settings {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	req := &kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{topic}, TimeoutMillis: int32(replicationTimeout.Milliseconds())}
	resp, err := askController[*kmsg.CreateTopicsResponse](ctx, c, req)
	if err != nil || len(resp.Topics) != 1 {
		return cmp.Or(err, errBadResponse)
	}
	return adminError(resp.Topics[0].ErrorCode, resp.Topics[0].ErrorMessage, kafkago.TopicAlreadyExists)
}

// DeleteTopic removes a topic, if there is one of that name.
func (c *Client) DeleteTopic(ctx context.Context, name string) error {
	req := &kmsg.DeleteTopicsRequest{TopicNames: []string{name}, TimeoutMillis: int32(replicationTimeout.Milliseconds())}
	resp, err := askController[*kmsg.DeleteTopicsResponse](ctx, c, req)
	if err != nil || len(resp.Topics) != 1 {
		return cmp.Or(err, errBadResponse)
	}
	return adminError(resp.Topics[0].ErrorCode, resp.Topics[0].ErrorMessage, ErrUnknownTopic)
}

// DeleteRecords removes a partition's records below an offset.
func (c *Client) DeleteRecords(ctx context.Context, p Partition, before int64) error {
	if p.Leader == "" {
		return ErrNoLeader
	}
	req := &kmsg.DeleteRecordsRequest{TimeoutMillis: int32(replicationTimeout.Milliseconds())}
	req.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: p.Topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Partition: p.Number, Offset: before}}}}
	resp, err := Call[*kmsg.DeleteRecordsResponse](ctx, c, p.Leader, req)
	if err != nil || len(resp.Topics) != 1 || len(resp.Topics[0].Partitions) != 1 {
		return cmp.Or(err, errBadResponse)
	}
	return Code(resp.Topics[0].Partitions[0].ErrorCode)
}

// adminError is nil for the code which says that the work is already done.
func adminError(code int16, message *string, done error) error {
	err := Code(code)
	if err == nil || errors.Is(err, done) {
		return nil
	}
	if message != nil {
		err = fmt.Errorf("%w (%s)", err, *message)
	}
	if Is(err, kafkago.PolicyViolation, kafkago.InvalidConfiguration, kafkago.InvalidPartitionNumber, kafkago.InvalidRequest, kafkago.TopicDeletionDisabled) {
		return Final(err)
	}
	return err
}

// askController sends req to the broker that metadata names as the controller, which is the only one to take it under ZooKeeper.
func askController[Response kmsg.Response](ctx context.Context, c *Client, req kmsg.Request) (none Response, err error) {
	cluster, err := askAny[*kmsg.MetadataResponse](ctx, c, func() kmsg.Request {
		return &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}
	})
	if err != nil {
		return none, err
	}
	for _, b := range cluster.Brokers {
		if b.NodeID == cluster.ControllerID {
			return Call[Response](ctx, c, net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))), req)
		}
	}
	return none, kafkago.NotController
}
