package kafka

import (
	"errors"
	"fmt"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const restoreOrStartOver = "Restore the job's newest state folder or see that checkpoint.url is right, or start over with a new kafka.group and an empty state folder."

// A LostError says that a position no longer exists in its partition.
type LostError struct {
	Partition string
	Cause     string
	WayOut    string
}

func (e *LostError) Error() string {
	return fmt.Sprintf("cannot resume %s: %s.\n%s", e.Partition, e.Cause, e.WayOut)
}

func (r *reader) errDeleted(oldest int64) error {
	return &LostError{
		Partition: r.name,
		Cause:     fmt.Sprintf("the job needs offset %d but the oldest retained is %d, so offsets %[1]d to %[3]d are lost and results would be incomplete", r.offset, oldest, oldest-1),
		WayOut:    fmt.Sprintf("Backfill from an archive with --in and --batch, or go on without those records with --reset %s.", r.source.env.Name),
	}
}

func (r *reader) errTruncated() error {
	return &LostError{
		Partition: r.name,
		Cause:     fmt.Sprintf("its log was truncated below offset %d, so records that the job has read are gone and others may have taken their offsets", r.offset),
		WayOut:    r.readAgain(),
	}
}

func (r *reader) errRecreated() error {
	return &LostError{
		Partition: r.name,
		Cause:     "the topic was recreated, or this is another cluster, so the job's offsets mean nothing in it",
		WayOut:    r.readAgain(),
	}
}

func (r *reader) readAgain() string {
	return fmt.Sprintf("Read it from the oldest retained record with --reset %s.", r.source.env.Name)
}

func (r *reader) errUnreadable(offset int64, err error) error {
	return fmt.Errorf("cannot read %s at offset %d: %w", r.name, offset, err)
}

func errCannotRead(what string, err error) error {
	if errors.Is(err, client.ErrTopicDenied) {
		return fmt.Errorf("not authorized to read %s; grant the job's user Read and Describe on the topic: %w", what, err)
	}
	return fmt.Errorf("cannot read %s: %w", what, err)
}

// fencedIn marks an error that, in a shard, is what its next holder's work looks like.
func fencedIn(env connector.Env, err error) error {
	if env.Shard == nil {
		return err
	}
	return fmt.Errorf("%w: %w", connector.ErrFenced, err)
}

// explainUnreachable adds advice to a failure to connect, as opposed to a broker's refusal of a request.
func explainUnreachable(err error, advice string) error {
	switch {
	case errors.Is(err, client.ErrLogin):
		return fmt.Errorf("cannot log in to Kafka; check kafka.sasl's username, password and mechanism: %w", err)
	case errors.Is(err, client.ErrMechanism):
		return fmt.Errorf("cannot log in to Kafka; set kafka.sasl.mechanism to one that the brokers offer: %w", err)
	case errors.Is(err, client.ErrUntrusted):
		return fmt.Errorf("cannot connect to Kafka; check kafka.tls's ca and server_name: %w", err)
	case client.Refused(err):
		return err
	}
	return fmt.Errorf("cannot reach Kafka: %w; %s", err, advice)
}
