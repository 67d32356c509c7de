package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/prometheus/procfs"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A broker is the Kafka of scripts/servers, and the topics that the bench has made on it.
type broker struct {
	*kgo.Client
	address string
	pid     int
	prefix  string // of every topic, group and transactional id of this run
	names   int
}

// defaultPort keeps the bench's broker apart from that of the tests.
const defaultPort = "29700"

// startBroker runs a broker until the bench closes. One in STREAMGEN_SERVERS_DIR is left running.
func (b *bench) startBroker(ctx context.Context) error {
	return b.once("broker", func() error {
		dir, shared := os.LookupEnv("STREAMGEN_SERVERS_DIR")
		if !shared {
			dir = filepath.Join(b.scratch, "servers")
		}
		port := cmp.Or(os.Getenv("STREAMGEN_SERVERS_PORT"), defaultPort)
		servers := func(ctx context.Context, verb string) error {
			_, err := call(ctx, "", "env", "STREAMGEN_SERVERS_DIR="+dir, "STREAMGEN_SERVERS_PORT="+port,
				filepath.Join(b.root, "..", "scripts", "servers"), verb, "kafka")
			return err
		}
		if !shared {
			b.cleanups = append(b.cleanups, func(ctx context.Context) error { return servers(ctx, "stop") })
		}
		log.Print("starting Kafka")
		if err := servers(ctx, "start"); err != nil {
			return err
		}
		k := &broker{address: "127.0.0.1:" + port, prefix: "bench-" + filepath.Base(b.scratch) + "-"}
		pid, err := os.ReadFile(filepath.Join(dir, "kafka", "pid"))
		if err != nil {
			return err
		}
		if _, err := fmt.Sscan(string(pid), &k.pid); err != nil {
			return fmt.Errorf("the broker's process id: %w", err)
		}
		if k.Client, err = k.connect(); err != nil {
			return err
		}
		b.broker = k
		b.cleanups = append(b.cleanups, func(ctx context.Context) error {
			defer k.Close()
			return k.deleteTopics(ctx, k.prefix)
		})
		return nil
	})
}

func (k *broker) connect(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(k.address), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
}

// newName returns a name that is no prefix of any other.
func (k *broker) newName() string {
	k.names++
	return fmt.Sprintf("%s%04d", k.prefix, k.names)
}

// cpuSeconds is what the broker has used so far: zero if there is none, or no /proc to ask.
func (k *broker) cpuSeconds() float64 {
	if k == nil {
		return 0
	}
	seconds, _ := cpuSeconds(k.pid)
	return seconds
}

func cpuSeconds(pid int) (float64, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	stat, err := process.Stat()
	return stat.CPUTime(), err
}

// createTopic turns retention off, since peers stamp their rows with the events' old times.
func (k *broker) createTopic(ctx context.Context, name string, partitions int) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: name, NumPartitions: int32(partitions), ReplicationFactor: 1,
		Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "retention.ms", Value: new("-1")}},
	}}
	response, err := request.RequestWith(ctx, k)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

func (k *broker) deleteTopics(ctx context.Context, prefix string) error {
	all, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, k)
	if err != nil {
		return err
	}
	request := kmsg.NewPtrDeleteTopicsRequest()
	for _, topic := range all.Topics {
		if strings.HasPrefix(*topic.Topic, prefix) {
			request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: topic.Topic})
		}
	}
	_, err = request.RequestWith(ctx, k)
	return err
}

// ends returns the end offsets of those of a topic's partitions that are not empty.
func (k *broker) ends(ctx context.Context, topic string, partitions int) (map[int32]int64, error) {
	const latest = -1
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic}}
	for i := range int32(partitions) {
		partition := kmsg.NewListOffsetsRequestTopicPartition()
		partition.Partition, partition.Timestamp = i, latest
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, partition)
	}
	response, err := request.RequestWith(ctx, k)
	if err != nil {
		return nil, err
	}
	ends := map[int32]int64{}
	for _, partition := range response.Topics[0].Partitions {
		err = errors.Join(err, kerr.ErrorForCode(partition.ErrorCode))
		if partition.Offset > 0 {
			ends[partition.Partition] = partition.Offset
		}
	}
	return ends, err
}
