package kafka

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// describeEvery is how soon a sink notices that its topic has more partitions.
const describeEvery = 30 * time.Second

// A sink delivers rows at least once. An exactSink adds transactions to it.
type sink struct {
	client   *client.Client
	producer *client.Producer
	env      connector.SinkEnv
	topic    string
	outbox   *outbox
	ready    bool         // the producer has an epoch, and every sequence number in it is known
	kept     map[int]bool // the rows of this Write that env.Skip has
	retries  retryLog
}

// OpenSink connects to the brokers and finds the topic. It returns a connector.Writer.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	env.Log = cmp.Or(env.Log, slog.Default())
	c, err := connect(settings.Kafka.Brokers, settings.Kafka.KafkaSecurity, env.Env)
	if err != nil {
		return nil, err
	}
	opened, err := newSink(c, env, settings.Kafka.Topic).open(ctx, settings.Kafka.Delivery)
	if err != nil {
		c.Close()
		return nil, err
	}
	return opened, nil
}

func newSink(c *client.Client, env connector.SinkEnv, topic string) *sink {
	s := &sink{client: c, env: env, topic: topic, kept: map[int]bool{}}
	s.retries = retryLog{log: env.Log.With("topic", topic), message: "cannot write to Kafka; retrying"}
	return s
}

func (s *sink) open(ctx context.Context, delivery string) (connector.Writer, error) {
	topics, err := findTopics(ctx, s.client, s.env.Env, []string{s.topic}, errCannotWrite)
	if err != nil {
		return nil, err
	}
	s.outbox = newOutbox(s.topic, topics[s.topic], s.env.Table)
	if delivery != "at-least-once" {
		return openExact(ctx, s)
	}
	s.producer = s.client.Producer("")
	return s, nil
}

func (s *sink) Traits() connector.Traits { return connector.Traits{Immediate: true} }

func (s *sink) Write(ctx context.Context, _ uint64, rows connector.Rows) error {
	return s.write(ctx, func() error {
		if !s.ready {
			if err := s.init(ctx, 0); err != nil {
				return err
			}
		}
		s.load(ctx, rows)
		return s.deliver(ctx)
	})
}

func (s *sink) init(ctx context.Context, timeout time.Duration) error {
	err := s.producer.Init(ctx, timeout)
	s.outbox.restart()
	s.ready = err == nil
	return err
}

func (s *sink) load(ctx context.Context, rows connector.Rows) {
	if time.Since(s.outbox.describedAt) > describeEvery {
		s.outbox.describe(ctx, s.client)
	}
	s.outbox.load(rows)
}

// write repeats a whole attempt, each time in a new epoch, until it succeeds or cannot.
func (s *sink) write(ctx context.Context, attempt func() error) error {
	defer s.outbox.empty()
	clear(s.kept)
	for {
		err := attempt()
		if err == nil {
			s.retries.note(nil)
			return nil
		}
		s.ready = false
		if err := s.pause(ctx, err); err != nil {
			return err
		}
	}
}

// pause waits before another try and finds the leaders anew, or returns why there is to be none.
func (s *sink) pause(ctx context.Context, err error) error {
	if final, ok := errors.AsType[client.FinalError](err); ok {
		return final
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !client.Retriable(err) {
		return client.Final(errCannotWrite("topic "+s.topic, err))
	}
	s.retries.note(err)
	backoff.Wait(ctx, s.retries.failures)
	s.outbox.describe(ctx, s.client)
	return ctx.Err()
}

// deliver sends what the outbox holds, for as long as the epoch lasts.
func (s *sink) deliver(ctx context.Context) error {
	for {
		err := s.outbox.send(ctx, s.producer, s.env.Skip != nil)
		if err := s.setAside(); err != nil {
			return err
		}
		if err == nil || client.Expired(err) || errors.Is(err, errReplaced) {
			return err
		}
		if err := s.pause(ctx, err); err != nil {
			return err
		}
	}
}

// setAside deals with the rows that the brokers have rejected.
func (s *sink) setAside() error {
	for _, r := range s.outbox.takeRejected() {
		if s.env.Skip == nil {
			return client.Final(s.errRejected(r))
		}
		if s.kept[r.index] {
			continue
		}
		var row any = json.RawMessage(r.value)
		if s.env.Format != nil {
			row = r.value // in base64
		}
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(struct {
			Reason string `json:"reason"`
			Key    string `json:"key,omitempty"`
			Row    any    `json:"row"`
		}{r.cause.Error(), string(r.key), row}); err != nil {
			return client.Final(err)
		}
		if err := s.env.Skip(line.Bytes()); err != nil {
			return client.Final(err)
		}
		s.kept[r.index] = true
	}
	return nil
}

func (s *sink) Close() error {
	s.client.Close()
	return nil
}

func (s *sink) errRejected(r rejection) error {
	row, mend := "a row with no key", "Change the topic or the row"
	if r.key != nil {
		row = fmt.Sprintf("the row with key %.200q", r.key)
	}
	if client.TooLarge(r.cause) {
		mend = "Raise the topic's max.message.bytes"
	}
	wayOut := fmt.Sprintf("%s, or keep such rows in a file with --set sinks.%s.on_error=skip.", mend, s.env.Name)
	return fmt.Errorf("topic %s will never accept %s, of %d bytes: %w.\n%s", s.topic, row, len(r.key)+len(r.value), r.cause, wayOut)
}

func errCannotWrite(what string, err error) error {
	if client.Is(err, client.ErrTopicDenied, client.ErrGroupDenied, client.ErrTransactionDenied) {
		return fmt.Errorf("not authorized to write %s; grant the job's user Write on the topic and, for exactly-once, Read on it, "+
			"Read on the groups and Write on the transactional ids that begin with %q: %w", what, idPrefix, err)
	}
	return fmt.Errorf("cannot write %s: %w", what, err)
}
