package client

import (
	"cmp"
	"context"
	"errors"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// NoOffset is the offset of a partition for which a group has none.
const NoOffset = -1

// A Group stores offsets in a consumer group, without joining it. It serves one goroutine at a time.
type Group struct{ coordinator }

// A Commit is what a group stores for one partition.
type Commit struct {
	Topic     string
	Partition int32
	Offset    int64
	Metadata  string
}

// Group returns the group of that name.
func (c *Client) Group(name string) *Group {
	return &Group{coordinator{client: c, kind: ofGroup, key: name}}
}

// Heads returns what the group stores for the first partition of each topic.
// If stable, it fails with ErrUnstable while a transaction that would change that is open.
func (g *Group) Heads(ctx context.Context, topics []string, stable bool) ([]Commit, error) {
	req := &kmsg.OffsetFetchRequest{Group: g.key, RequireStable: stable}
	for _, topic := range topics {
		req.Topics = append(req.Topics, kmsg.OffsetFetchRequestTopic{Topic: topic, Partitions: []int32{0}})
	}
	found := map[string]Commit{}
	err := ask(ctx, &g.coordinator, req, func(resp *kmsg.OffsetFetchResponse) int16 {
		code := resp.ErrorCode
		for _, t := range resp.Topics {
			for _, p := range t.Partitions {
				code = cmp.Or(code, p.ErrorCode)
				found[t.Topic] = Commit{t.Topic, p.Partition, p.Offset, *cmp.Or(p.Metadata, new(string))}
			}
		}
		return code
	})
	if err != nil && !errors.Is(err, kafkago.GroupIdNotFound) {
		return nil, err
	}
	heads := make([]Commit, len(topics))
	for i, topic := range topics {
		heads[i] = cmp.Or(found[topic], Commit{Topic: topic, Offset: NoOffset})
	}
	return heads, nil
}

// Commit stores offsets. Those of one topic must be adjacent.
func (g *Group) Commit(ctx context.Context, commits []Commit) error {
	req := kmsg.NewPtrOffsetCommitRequest()
	req.Group = g.key
	for i, c := range commits {
		if i == 0 || c.Topic != commits[i-1].Topic {
			req.Topics = append(req.Topics, kmsg.OffsetCommitRequestTopic{Topic: c.Topic})
		}
		t := &req.Topics[len(req.Topics)-1]
		t.Partitions = append(t.Partitions, kmsg.OffsetCommitRequestTopicPartition{Partition: c.Partition, Offset: c.Offset, LeaderEpoch: -1, Metadata: &c.Metadata})
	}
	return ask(ctx, &g.coordinator, req, func(resp *kmsg.OffsetCommitResponse) (code int16) {
		for _, t := range resp.Topics {
			for _, p := range t.Partitions {
				code = cmp.Or(code, p.ErrorCode)
			}
		}
		return code
	})
}

// Delete removes the group, if there is one.
func (g *Group) Delete(ctx context.Context) error {
	return ask(ctx, &g.coordinator, &kmsg.DeleteGroupsRequest{Groups: []string{g.key}}, func(resp *kmsg.DeleteGroupsResponse) (code int16) {
		for _, group := range resp.Groups {
			if group.ErrorCode != int16(kafkago.GroupIdNotFound) {
				code = cmp.Or(code, group.ErrorCode)
			}
		}
		return code
	})
}
