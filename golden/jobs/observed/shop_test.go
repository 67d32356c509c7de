package observed

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/runtime/checkpoint/memory"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

const partitions = 3

// A shop is the job, its broker and a browser on its page.
type shop struct {
	*browser
	job      *ShopJob
	kafka    *kafkatest.Cluster
	producer *kgo.Client
	ctx      context.Context
	running  sync.WaitGroup
	stop     func()
}

// newShop makes a shop that has not started, so that a test can change its job.
func newShop(t *testing.T, settings ...string) *shop {
	t.Parallel()
	s := &shop{browser: newBrowser(t), job: NewShopJob()}
	s.kafka = kafkatest.Embedded(t, kfake.SeedTopics(partitions, "orders", "payments", "revenue", "ledger"))
	s.producer = s.kafka.Client(kgo.ProducerLinger(0))
	for _, connector := range []string{"sources.orders", "sources.payments", "sinks.dashboard", "sinks.ledger"} {
		settings = append(settings, connector+".kafka.brokers="+s.kafka.Brokers[0])
	}
	o := &s.job.Options
	o.Set, o.State, o.Store, o.Parallelism = settings, t.TempDir(), &memory.Store{}, 2
	o.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	s.job.Sinks.Planning.OnRow(func(Total, time.Time) error { return nil })

	ctx, cancel := context.WithCancel(t.Context())
	s.ctx, s.stop = ctx, func() { cancel(); s.running.Wait() }
	t.Cleanup(s.stop)
	return s
}

func (s *shop) start() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	s.job.Options.HTTP = address
	s.running.Go(func() {
		if err := s.job.Run(s.ctx); err != nil {
			s.t.Error(err)
		}
	})
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && !s.t.Failed(); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			break
		}
	}
	s.open("http://" + address)
}

// send writes an event, without waiting.
func (s *shop) send(topic string, partition int, event any) {
	value, err := json.Marshal(event)
	if err != nil {
		s.t.Error(err)
	}
	s.producer.Produce(s.ctx, &kgo.Record{Topic: topic, Partition: int32(partition), Value: value}, nil)
}

// flush waits until all that was sent is stored.
func (s *shop) flush() {
	if err := s.producer.Flush(s.ctx); err != nil {
		s.t.Fatal(err)
	}
}

// dawdle sleeps, unless the shop has stopped.
func (s *shop) dawdle(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
	}
}

// sell sends an order and its payment.
func (s *shop) sell(partition int, o Order) {
	s.send("orders", partition, o)
	s.pay(partition, o)
}

func (s *shop) pay(partition int, o Order) {
	s.send("payments", partition, Payment{OrderID: o.ID, Amount: o.Amount, At: o.At})
}

// trade gives each an order for every partition, ten times a second until the shop stops.
func (s *shop) trade(each func(partition int, o Order)) {
	s.running.Go(func() {
		for id, ticks := int64(0), time.Tick(100*time.Millisecond); s.ctx.Err() == nil; <-ticks {
			for partition := range partitions {
				id++
				each(partition, Order{ID: id, Category: fmt.Sprint("category ", id%5), Amount: 1995, At: time.Now().UTC()})
			}
		}
	})
}
