package client

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Offsets takes these in place of a time in Unix milliseconds.
const (
	Earliest = -2 // the oldest retained record
	Latest   = -1 // the end of what is committed
)

// An Offset is the answer for one partition.
type Offset struct {
	Offset int64
	Err    error
}

// Offsets asks the leader at addr for each partition's first offset at or after a time.
func (c *Client) Offsets(ctx context.Context, addr string, parts []Partition, millis int64) []Offset {
	req := kmsg.NewPtrListOffsetsRequest()
	req.IsolationLevel = readCommitted
	for topic, indexes := range indexesByTopic(parts) {
		t := kmsg.ListOffsetsRequestTopic{Topic: topic}
		for _, i := range indexes {
			t.Partitions = append(t.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: parts[i].Number, CurrentLeaderEpoch: parts[i].LeaderEpoch, Timestamp: millis})
		}
		req.Topics = append(req.Topics, t)
	}
	resp, err := Call[*kmsg.ListOffsetsResponse](ctx, c, addr, req)
	found := answers{}
	if err == nil {
		for _, t := range resp.Topics {
			for _, p := range t.Partitions {
				found[partitionKey{t.Topic, p.Partition}] = Offset{p.Offset, Code(p.ErrorCode)}
			}
		}
	}
	return found.inOrder(parts, err)
}

// EpochEnds asks the leader at addr where, in its log, each partition's given leader epoch ends.
// The answer is -1 if it knows nothing of that epoch.
func (c *Client) EpochEnds(ctx context.Context, addr string, parts []Partition, epochs []int32) []Offset {
	req := kmsg.NewPtrOffsetForLeaderEpochRequest()
	req.ReplicaID = -1
	for topic, indexes := range indexesByTopic(parts) {
		t := kmsg.OffsetForLeaderEpochRequestTopic{Topic: topic}
		for _, i := range indexes {
			t.Partitions = append(t.Partitions, kmsg.OffsetForLeaderEpochRequestTopicPartition{Partition: parts[i].Number, CurrentLeaderEpoch: parts[i].LeaderEpoch, LeaderEpoch: epochs[i]})
		}
		req.Topics = append(req.Topics, t)
	}
	resp, err := Call[*kmsg.OffsetForLeaderEpochResponse](ctx, c, addr, req)
	found := answers{}
	if err == nil {
		for _, t := range resp.Topics {
			for _, p := range t.Partitions {
				found[partitionKey{t.Topic, p.Partition}] = Offset{p.EndOffset, Code(p.ErrorCode)}
			}
		}
	}
	return found.inOrder(parts, err)
}

func indexesByTopic(parts []Partition) map[string][]int {
	indexes := map[string][]int{}
	for i, p := range parts {
		indexes[p.Topic] = append(indexes[p.Topic], i)
	}
	return indexes
}

type partitionKey struct {
	topic  string
	number int32
}

type answers map[partitionKey]Offset

// inOrder gives one answer for each partition. Those that have none get the request's error.
func (a answers) inOrder(parts []Partition, err error) []Offset {
	if err == nil {
		err = errBadResponse
	}
	offsets := make([]Offset, len(parts))
	for i, p := range parts {
		var ok bool
		if offsets[i], ok = a[partitionKey{p.Topic, p.Number}]; !ok {
			offsets[i].Err = err
		}
	}
	return offsets
}
