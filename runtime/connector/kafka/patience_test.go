package kafka_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

func TestOnlyARestoredJobWaitsForKafka(t *testing.T) {
	t.Parallel()
	var network kafkatest.Network
	c := kafkatest.Embedded(t, network.Option())
	first := newTarget(t, c, 1)
	restored := *first
	restored.env.State.Checkpoint = 1
	var log strings.Builder
	restored.env.Log = slog.New(slog.NewTextHandler(&log, nil))
	checking := restored
	checking.env.DryRun = true
	source := &config.Source{Kafka: &config.KafkaSource{Brokers: c.Brokers, Topics: []string{first.settings.Topic}}}

	network.Cut()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := kafka.OpenSource(ctx, source, restored.env.Env)
	mentions(t, err, context.DeadlineExceeded.Error())

	waited, gaveUp := make(chan error), make(chan error)
	go func() { _, err := restored.tryOpen(); waited <- err }()
	go func() {
		s, err := kafka.OpenSource(t.Context(), source, restored.env.Env)
		if err == nil {
			err = s.Close()
		}
		waited <- err
	}()
	time.Sleep(time.Second)
	for _, out := range []*target{first, &checking} {
		go func() { _, err := out.tryOpen(); gaveUp <- err }()
	}
	mentions(t, <-gaveUp, "cannot reach Kafka")
	mentions(t, <-gaveUp, "cannot reach Kafka")
	network.Mend()
	must(t, <-waited)
	must(t, <-waited)
	if !strings.Contains(log.String(), "waiting for Kafka") {
		t.Errorf("the wait was not logged:\n%s", &log)
	}

	restored.settings.Topic += "s"
	_, err = restored.tryOpen()
	mentions(t, err, "does not exist")
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	_, err = kafka.OpenSource(t.Context(), source, restored.env.Env)
	mentions(t, err, "not authorized")
}
