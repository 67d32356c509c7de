package connector

import (
	"context"
	"errors"

	"github.com/streamgen/streamgen/runtime/config"
)

// ErrFenced means that another instance has taken a shard over. Whatever fails because of that wraps it.
var ErrFenced = errors.New("another instance has taken over")

// A Shard is the part of a job that moves between instances as one: some partitions, and some key groups.
type Shard struct {
	Cluster string // the id that the cluster drew when it was founded
	Number  int
	Epoch   uint64 // rises each time that the shard is taken
}

// OpenCluster connects to the brokers of a job's first source.
type OpenCluster func(ctx context.Context, settings *config.KafkaSource, env Env) (Cluster, error)

// A Cluster is what instances use of Kafka to work as one job. Its methods wait out an outage until ctx is done,
// and may be called from any goroutine.
type Cluster interface {
	// Join makes this process an instance. Whenever it has to share the shards out, it asks count how many there are.
	Join(ctx context.Context, as Instance, count func(context.Context) (int, error)) (Membership, error)
	// Found creates the internal topic of the cluster with that id, unless it is there.
	Found(ctx context.Context, id string, shards int) error
	// Dissolve deletes that topic and what its shards have published.
	Dissolve(ctx context.Context, id string, shards int) error
	// Take fences whoever had a shard.
	Take(ctx context.Context, id string, shard int) (Post, error)
	// Published returns the name of a shard's checkpoint, or "", and disturbs nothing.
	Published(ctx context.Context, id string, shard int) (string, error)
	Close() error
}

// An Instance is one process of a cluster.
type Instance struct {
	Name string // for people
	// Terms are what all instances must agree on, such as "checkpoint.url", each with a fingerprint of its value.
	Terms map[string]string
}

// A Membership follows which shards are an instance's.
type Membership interface {
	// Next waits for an assignment that it has not returned yet. It fails for good, naming the term,
	// if the instances that were there first have other terms.
	Next(ctx context.Context) (Assignment, error)
	// Confirm reports whether the coordinator says, now, that the last assignment still holds.
	Confirm(ctx context.Context) bool
	// Reshare has the shards shared out again.
	Reshare()
	// Close leaves, so that the others take over at once.
	Close() error
}

// An Assignment is an instance's share.
type Assignment struct {
	Shards    []int
	Count     int // of all shards, as the count given to Join had it
	Instances int
}

// A Post is a shard's hold on its checkpoints and on its partition of the internal topic.
type Post interface {
	Epoch() uint64
	// Published is the name of the shard's checkpoint when it was taken, or "".
	Published() string
	// Publish commits, in one transaction, the name of a checkpoint and a letter of any size for each shard
	// whose entry is not empty. Numbers rise, also from one holder to the next.
	Publish(ctx context.Context, checkpoint uint64, name string, letters [][]byte) error
	// Mailbox starts reading the shard's letters, from the first if at is nil. It calls wake as a Source's reader does.
	Mailbox(ctx context.Context, at *Position, wake func()) (Mailbox, error)
	// Trim lets go of the letters before a position that a published checkpoint holds. It does not block.
	Trim(before Position)
	Close() error
}

// A Mailbox gives committed letters, each sender's in order, to one goroutine at a time.
type Mailbox interface {
	// Poll returns the next whole letter, which is valid until the next call, or nil. It does not wait.
	Poll() (*Letter, error)
	// Position is where to resume. Letters that have been polled may come again from there.
	Position() Position
}

// A Letter is what one checkpoint of a shard sends to another shard.
type Letter struct {
	From       int
	Checkpoint uint64
	Bytes      []byte
}
