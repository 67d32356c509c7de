package kafka_test

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

// following returns a reader that has read the one record of a new topic.
func following(t *testing.T, c *kafkatest.Cluster) (topic string, r *consumer) {
	t.Helper()
	topic = c.Topic(1)
	c.Produce(topic, 0, "first")
	r = read(t, open(t, c, live, topic), 0, nil)
	equal(t, []string{"first"}, r.until(connector.CaughtUp))
	return topic, r
}

func TestLeaderMoves(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	topic, r := following(t, c)
	for i, value := range numbered(5, 0) {
		// Unlike Kafka, the embedded broker knows where an epoch ends only once the next has a record.
		electing := c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetForLeaderEpoch}, Err: kerr.NotLeaderForPartition, Count: -1})
		must(t, c.Fake.MoveTopicPartition(topic, 0, int32(i%3)))
		c.Send(c.Client(), kafkatest.Records(topic, 0, value)...)
		electing.Remove()
		r.expect(value)
	}
	equal(t, nil, r.until(connector.CaughtUp))
}

func TestUnreachableIsNeverCaughtUp(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*kafkatest.Network){"cut": (*kafkatest.Network).Cut, "silent": (*kafkatest.Network).Silence} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var network kafkatest.Network
			c := kafkatest.Embedded(t, network.Option())
			topic, r := following(t, c)
			source := open(t, c, live, topic)
			part := partitions(t, source)[0]
			fault(&network)
			equal(t, nil, r.until(connector.Waiting))
			begunInOutage, err := tryRead(t, source, part, &connector.Position{})
			must(t, err)
			network.Mend()
			c.Send(c.Client(), kafkatest.Records(topic, 0, "second")...)
			r.expect("second")
			equal(t, nil, r.until(connector.CaughtUp))
			begunInOutage.expect("first", "second")
		})
	}
}

func TestPassingErrors(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	topic, r := following(t, c)
	c.Fake.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.KafkaStorageError},
		kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.UnknownServerError, TopLevel: true},
		kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetForLeaderEpoch}, Err: kerr.NotLeaderForPartition},
		kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Err: kerr.UnknownTopicOrPartition})
	for _, value := range numbered(3, 0) {
		c.Produce(topic, 0, value)
		r.expect(value)
	}
}

func TestNotAuthorized(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	topic, r := following(t, c)
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch, kmsg.Metadata}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	mentions(t, r.failure(), "not authorized to read "+topic)
	_, err := tryOpen(t, c.Brokers, live, topic)
	mentions(t, err, "not authorized to read topic "+topic)
}

// The new leader's log is as long as the old one's, but it took over at offset 0.
func TestUncleanElection(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	topic, r := following(t, c)
	c.Fake.ControlKey(int16(kmsg.OffsetForLeaderEpoch), func(req kmsg.Request) (kmsg.Response, error, bool) {
		resp := req.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
		resp.Topics = []kmsg.OffsetForLeaderEpochResponseTopic{{Topic: topic, Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{{EndOffset: 0}}}}
		return resp, nil, true
	})
	must(t, c.Fake.MoveTopicPartition(topic, 0, (c.Fake.LeaderFor(topic, 0)+1)%3))
	mentions(t, r.failure(), "truncated below offset 1", "--reset orders")
}

func TestKafka28(t *testing.T) {
	t.Parallel()
	testRecreated(t, kafkatest.Embedded(t, kfake.MaxVersions(kversion.V2_8_0())))
}

func TestOlderKafka(t *testing.T) {
	t.Parallel()
	_, err := tryOpen(t, kafkatest.Embedded(t, kfake.MaxVersions(kversion.V2_6_0())).Brokers, live, "orders")
	mentions(t, err, "Kafka 2.8 and later")
}

func TestBadBrokers(t *testing.T) {
	t.Parallel()
	var network kafkatest.Network
	down, up := kafkatest.Embedded(t, network.Option(), kfake.NumBrokers(1)), kafkatest.Embedded(t)
	topic := up.Topic(1)
	network.Silence()

	_, err := tryOpen(t, append(down.Brokers[:1:1], up.Brokers...), live, topic)
	must(t, err)
	_, err = tryOpen(t, down.Brokers, live, topic)
	mentions(t, err, "cannot reach Kafka", down.Brokers[0], "kafka.brokers")
	_, err = tryOpen(t, []string{"no-port"}, live, topic)
	mentions(t, err, "not a host:port")
}

func TestUnpolledPartitionsStopFetching(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t, kfake.NumBrokers(1))
	topic := c.Topic(2)
	const size = 100_000
	want := numbered(120, size)
	for _, value := range want {
		c.Produce(topic, 0, value)
	}
	var furthest atomic.Int64
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Observe: true, Count: -1, When: func(req kmsg.Request) bool {
		for _, p := range req.(*kmsg.FetchRequest).Topics[0].Partitions {
			if p.Partition == 0 {
				furthest.Store(p.FetchOffset)
			}
		}
		return false
	}})
	source := open(t, c, live, topic)
	paused, busy := read(t, source, 0, nil), read(t, source, 1, nil)
	for _, value := range numbered(50, 0) {
		c.Produce(topic, 1, value)
		busy.expect(value)
	}
	if fetched := furthest.Load() * size; fetched > 2<<20 {
		t.Errorf("fetched %d bytes that nobody polled", fetched)
	}
	paused.expect(want...)
}

// privateBroker starts a real broker for one test, and returns it with a function that runs a command of scripts/servers on it.
func privateBroker(t *testing.T) (*kafkatest.Cluster, func(command string)) {
	if os.Getenv(kafkatest.Variable) == "" || testing.Short() {
		t.Skip("starts a real broker of its own")
	}
	port, dir := freePorts(t), t.TempDir()
	servers := func(command string) {
		cmd := exec.Command("../../../scripts/servers", command, "kafka")
		cmd.Env = append(os.Environ(), "STREAMGEN_SERVERS_DIR="+dir, "STREAMGEN_SERVERS_PORT="+strconv.Itoa(port))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("servers %s: %v\n%s", command, err, out)
		}
	}
	t.Cleanup(func() { servers("stop") })
	servers("start")
	return kafkatest.At(t, loopback(port)), servers
}

func TestBrokerRestart(t *testing.T) {
	t.Parallel()
	c, servers := privateBroker(t)
	topic, r := following(t, c)

	// The sink hands over a rejected row in mid-transaction, and goes on once the broker is down.
	out, midway, down := newTarget(t, c, 2, "max.message.bytes", "2000"), make(chan struct{}), make(chan struct{})
	out.env.Skip = func([]byte) error { close(midway); <-down; return nil }
	w, written := out.open(), make(chan error)
	go func() { written <- w.Write(t.Context(), 1, keyed("a", "1", "b", noise(5000), "c", "3")) }()
	<-midway
	servers("stop")
	close(down)
	equal(t, nil, r.until(connector.Waiting))
	servers("start")
	c.Send(c.Client(), kafkatest.Records(topic, 0, "second")...)
	r.expect("second")
	equal(t, nil, r.until(connector.CaughtUp))
	must(t, <-written)
	must(t, w.Write(t.Context(), 2, keyed("d", "4")))
	out.holds("a=1", "c=3", "d=4")
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// privateBrokers counts them, so that no two look at the same ports.
var privateBrokers atomic.Int32

// freePorts returns the first of three. It looks below the range that the system hands out, so that the ports stay free across a restart.
func freePorts(t *testing.T) int {
	free := func(port int) bool {
		l, err := net.Listen("tcp", loopback(port))
		return err == nil && l.Close() == nil
	}
	for port := 28000 + os.Getpid()%100*10 + int(privateBrokers.Add(1)%3)*3; port < 29400; port += 10 {
		if free(port) && free(port+1) && free(port+2) {
			return port
		}
	}
	t.Fatal("no free ports")
	return 0
}
