package client

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// hedgeAfter is how long one broker may take to answer before the next is asked too.
const hedgeAfter = 300 * time.Millisecond

// A TopicID tells a topic from an earlier one of the same name. It is zero if the cluster has none.
type TopicID = [16]byte

// A Topic is what the cluster says of one.
type Topic struct {
	ID         TopicID
	Err        error
	Partitions []Partition // in order
	Replicas   int         // the fewest of any partition
}

// A Partition is one partition and where it is led.
type Partition struct {
	Topic       string
	TopicID     TopicID
	Number      int32
	Leader      string // an address, or empty if there is no leader
	LeaderEpoch int32
}

// Topics describes the named topics, or all of them for nil. It never creates one.
func (c *Client) Topics(ctx context.Context, names []string) (map[string]Topic, error) {
	resp, err := askAny[*kmsg.MetadataResponse](ctx, c, func() kmsg.Request {
		req := kmsg.NewPtrMetadataRequest()
		req.AllowAutoTopicCreation = false
		for _, name := range names {
			req.Topics = append(req.Topics, kmsg.MetadataRequestTopic{Topic: &name})
		}
		return req
	})
	if err != nil {
		return nil, err
	}
	addrs := map[int32]string{}
	var brokers []string
	for _, b := range resp.Brokers {
		addrs[b.NodeID] = net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port)))
		brokers = append(brokers, addrs[b.NodeID])
	}
	c.mu.Lock()
	c.brokers = brokers
	c.mu.Unlock()

	topics := map[string]Topic{}
	for _, name := range names {
		topics[name] = Topic{Err: ErrUnknownTopic}
	}
	for _, t := range resp.Topics {
		if t.Topic == nil {
			continue
		}
		topic := Topic{ID: t.TopicID, Err: Code(t.ErrorCode)}
		for _, p := range t.Partitions {
			topic.Replicas = min(cmp.Or(topic.Replicas, len(p.Replicas)), len(p.Replicas))
			topic.Partitions = append(topic.Partitions, Partition{*t.Topic, t.TopicID, p.Partition, addrs[p.Leader], p.LeaderEpoch})
		}
		slices.SortFunc(topic.Partitions, func(a, b Partition) int { return cmp.Compare(a.Number, b.Number) })
		topics[*t.Topic] = topic
	}
	return topics, nil
}

// askAny returns the first answer of any broker, so that one that hangs delays nothing for long.
func askAny[Response kmsg.Response](ctx context.Context, c *Client, request func() kmsg.Request) (none Response, err error) {
	type answer struct {
		resp Response
		err  error
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	addrs := c.addresses()
	answers := make(chan answer, len(addrs))
	for asked, failed := 0, 0; failed < len(addrs); {
		if asked < len(addrs) {
			addr := addrs[asked]
			asked++
			asking.Go(func() {
				resp, err := Call[Response](ctx, c, addr, request())
				answers <- answer{resp, err}
			})
		}
		select {
		case a := <-answers:
			if a.err == nil || !Retriable(a.err) {
				return a.resp, a.err
			}
			err = a.err
			failed++
		case <-time.After(hedgeAfter):
		}
	}
	return none, err
}

// addresses lists the known brokers, starting at another each time in case one is out of date, and then the seeds.
func (c *Client) addresses() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turn++
	first := c.turn % max(len(c.brokers), 1)
	addrs := slices.Concat(c.brokers[first:], c.brokers[:first])
	for _, seed := range c.seeds {
		if !slices.Contains(addrs, seed) {
			addrs = append(addrs, seed)
		}
	}
	return addrs
}
