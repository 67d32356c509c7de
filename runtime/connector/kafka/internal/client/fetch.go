package client

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/records"
)

const (
	// fetchByID is the first version of Fetch (Kafka 3.1) that names a topic by its ID.
	fetchByID     = 13
	readCommitted = 1
)

// A Fetch reads committed records from several partitions of one broker. It may be reused.
type Fetch struct {
	Wait   time.Duration    // how long the broker may wait for a record
	Buffer func(int) []byte // supplies memory of that length for one partition's batches
	Parts  []FetchPart      // only the first that has records may exceed its MaxBytes

	Throttle time.Duration // how long the broker asks to be left alone
	ByID     bool          // the broker checked the topics' IDs

	request kmsg.FetchRequest
	asked   []kmsg.FetchRequestTopicPartition
}

// A FetchPart is the question and the answer for one partition.
type FetchPart struct {
	Partition
	Offset   int64
	MaxBytes int

	Answered      bool // not so if the client is over its quota
	Err           error
	HighWatermark int64
	LastStable    int64
	Aborted       []records.Aborted
	Batches       []byte
}

// Fetch sends f to the broker at addr and fills in the answers. If ctx ends, f must not be used again.
func (c *Client) Fetch(ctx context.Context, addr string, f *Fetch) error {
	req := &f.request
	topics := req.Topics[:0]
	*req = kmsg.NewFetchRequest()
	if err := c.negotiate(ctx, addr, req); err != nil {
		return err
	}
	req.MaxWaitMillis, req.MinBytes = int32(f.Wait.Milliseconds()), 1
	req.MaxBytes = math.MaxInt32 // the partitions' limits bound it
	req.IsolationLevel, req.SessionEpoch = readCommitted, -1
	f.asked = slices.Grow(f.asked[:0], len(f.Parts))
	first := 0
	for i := range f.Parts {
		part := &f.Parts[i]
		if i == 0 || part.Topic != f.Parts[first].Topic {
			first, topics = i, append(topics, kmsg.FetchRequestTopic{Topic: part.Topic, TopicID: part.TopicID})
		}
		if part.TopicID == (TopicID{}) { // a cluster that is still being upgraded has no IDs
			req.Version = fetchByID - 1
		}
		asked := kmsg.NewFetchRequestTopicPartition()
		asked.Partition, asked.CurrentLeaderEpoch = part.Number, part.LeaderEpoch
		asked.FetchOffset, asked.PartitionMaxBytes = part.Offset, int32(part.MaxBytes)
		f.asked = append(f.asked, asked)
		topics[len(topics)-1].Partitions = f.asked[first:]
	}
	req.Topics, f.ByID = topics, req.Version >= fetchByID
	return c.send(ctx, addr, req, f.decode)
}

// decode reads each partition's batches straight into a buffer of its own, which kmsg cannot do.
// With one buffer for the response, a paused partition would pin the memory of all the others.
func (f *Fetch) decode(in *stream) error {
	f.Throttle = time.Duration(in.int32()) * time.Millisecond
	if err := Code(in.int16()); err != nil {
		return err
	}
	in.int32() // session
	at := 0
	for topics := in.length(); topics > 0 && in.err == nil; topics-- {
		var id TopicID
		var name []byte
		if f.ByID {
			in.fill(id[:])
		} else {
			name = make([]byte, in.length())
			in.fill(name)
		}
		for parts := in.length(); parts > 0; parts-- {
			number := in.int32()
			if in.err != nil {
				return in.err
			}
			// Answers mostly come in the order asked, so search on from the last.
			for tried := 0; ; tried, at = tried+1, (at+1)%len(f.Parts) {
				if tried == len(f.Parts) {
					return errBadResponse
				}
				if p := &f.Parts[at]; p.Number == number && (f.ByID && p.TopicID == id || p.Topic == string(name)) {
					break
				}
			}
			f.decodePart(in, &f.Parts[at])
		}
		in.skipTags()
	}
	return in.err
}

func (f *Fetch) decodePart(in *stream, part *FetchPart) {
	part.Answered, part.Err = true, Code(in.int16())
	part.HighWatermark, part.LastStable = in.int64(), in.int64()
	in.int64() // log start
	for n := in.length(); n > 0 && in.err == nil; n-- {
		part.Aborted = append(part.Aborted, records.Aborted{ProducerID: in.int64(), FirstOffset: in.int64()})
		in.skipTags()
	}
	in.int32() // preferred replica
	if size := in.length(); size > 0 {
		part.Batches = f.Buffer(size)
		in.fill(part.Batches)
	}
	in.skipTags()
}
