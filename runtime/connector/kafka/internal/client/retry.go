package client

import (
	"context"
	"errors"
	"slices"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// The brokers' errors that callers tell apart.
var (
	ErrOutOfRange        error = kafkago.OffsetOutOfRange
	ErrUnknownTopic      error = kafkago.UnknownTopicOrPartition
	ErrNoLeader          error = kafkago.LeaderNotAvailable
	ErrTopicDenied       error = kafkago.TopicAuthorizationFailed
	ErrGroupDenied       error = kafkago.GroupAuthorizationFailed
	ErrTransactionDenied error = kafkago.TransactionalIDAuthorizationFailed
	ErrLogin             error = kafkago.SASLAuthenticationFailed
	ErrMechanism         error = kafkago.UnsupportedSASLMechanism
	ErrGroupHasMembers   error = kafkago.UnknownMemberId
	ErrUnstable          error = kafkago.UnstableOffsetCommit
	ErrNewerEpoch        error = kafkago.ProducerFenced
	ErrTimeoutTooLong    error = kafkago.InvalidTransactionTimeout
)

// Code turns a response's error code into an error, or nil.
func Code(code int16) error {
	if code == 0 {
		return nil
	}
	return kafkago.Error(code)
}

// A FinalError is not worth another try.
type FinalError struct{ error }

// Final marks err as one.
func Final(err error) error { return FinalError{err} }

func (e FinalError) Unwrap() error { return e.error }

// Retriable reports whether err may go away with no change to the job or its rights.
func Retriable(err error) bool {
	code, _ := errors.AsType[kafkago.Error](err)
	switch code {
	case kafkago.TopicAuthorizationFailed, kafkago.ClusterAuthorizationFailed,
		kafkago.SASLAuthenticationFailed, kafkago.UnsupportedSASLMechanism,
		kafkago.GroupAuthorizationFailed, kafkago.TransactionalIDAuthorizationFailed,
		kafkago.InvalidGroupId, kafkago.InvalidTransactionTimeout, kafkago.UnsupportedForMessageFormat,
		kafkago.InvalidTopic, kafkago.UnsupportedVersion:
		return false
	default:
		_, final := errors.AsType[FinalError](err)
		return !final && !Is(err, errOldBroker, ErrUntrusted)
	}
}

// Is reports whether err is any of the targets.
func Is(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// Retry calls try until it succeeds, fails for good or ctx ends, and returns the last error that says why.
func Retry(ctx context.Context, try func() error) error {
	var last error
	for failures := 1; ; failures++ {
		err := try()
		if err == nil || !Retriable(err) {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if !backoff.Wait(ctx, failures) {
			return last
		}
	}
}

// Refused reports whether err is a broker's answer, rather than the lack of one.
func Refused(err error) bool {
	_, coded := errors.AsType[kafkago.Error](err)
	return coded || errors.Is(err, errOldBroker)
}
