package redis

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/streamgen/streamgen/runtime/connector/database"
)

var errCluster = &database.Permanent{Cause: errors.New("the server is part of a Redis Cluster, which has no transactions across keys: use a single primary")}

// A session runs transactions so that one that was given up, here or by a process before, cannot land after a later one.
// Each watches the fence, a key that a new client first sets and deletes. That aborts all that are still on their way.
// A shard has a fence of its own, which stays and holds its epoch.
type session struct {
	options *goredis.Options
	fence   string
	shard   *database.Fence // nil outside a cluster
	client  *goredis.Client // nil after a failure
	fenced  bool
}

// use drops the client after a failure, so that after a failover the next one finds the new primary.
func (s *session) use(ctx context.Context, talk func(*goredis.Client) error) error {
	if s.client == nil {
		s.client, s.fenced = goredis.NewClient(new(*s.options)), false
	}
	client := s.client
	stop := context.AfterFunc(ctx, func() { client.Close() }) // it heeds deadlines, but not cancellation
	err := classify(talk(client))
	if _, rejected := errors.AsType[*database.Rejection](err); !stop() || err != nil && !rejected {
		s.Close()
	}
	return err
}

// transact runs commands as one transaction. Redis does not roll back: one that fails leaves the others done.
func (s *session) transact(ctx context.Context, commands []goredis.Cmder) error {
	return s.use(ctx, func(client *goredis.Client) error {
		if !s.fenced {
			if err := s.raiseFence(ctx, client); err != nil {
				return err
			}
			s.fenced = true
		}
		return client.Watch(ctx, func(tx *goredis.Tx) error {
			if err := s.checkEpoch(ctx, tx); err != nil {
				return err
			}
			return execute(ctx, tx.TxPipeline(), commands...)
		}, s.fence)
	})
}

func execute(ctx context.Context, pipeline goredis.Pipeliner, commands ...goredis.Cmder) error {
	if err := pipeline.BatchProcess(ctx, commands...); err != nil {
		return err
	}
	_, err := pipeline.Exec(ctx)
	if goredis.IsExecAbortError(err) { // the cause is with the command that could not be queued
		if i := slices.IndexFunc(commands, func(c goredis.Cmder) bool { return !goredis.IsExecAbortError(c.Err()) }); i >= 0 {
			return commands[i].Err()
		}
	}
	return err
}

func (s *session) Close() error {
	if s.client != nil {
		s.client.Close() // it fails only if it is closed already
		s.client = nil
	}
	return nil
}

// classify marks the errors that no retry mends. Outages, OOM, READONLY, LOADING, BUSY and MISCONF are left as they are.
func classify(err error) error {
	is := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return goredis.HasErrorPrefix(err, prefix) })
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case database.IsPermanent(err):
		return err
	case is("WRONGTYPE"):
		return &database.Rejection{Cause: errors.New("its Redis key holds a value of another type (delete that, or change the sink's name)")}
	case is("NOPERM"):
		return &database.Permanent{Cause: fmt.Errorf("%w; the user needs @read, @write, @transaction and @scripting on the keys that start with the sink's name", err)}
	case is("MOVED", "CROSSSLOT"):
		return errCluster
	case is("unknown command"): // the rest of its text may quote a password
		return &database.Permanent{Cause: errors.New("the server lacks a command that the sink needs: it must have transactions and scripts")}
	case untrusted, is("WRONGPASS", "NOAUTH", "AUTH", "invalid password", "DB index", "DENIED"):
		return &database.Permanent{Cause: err}
	}
	return err
}

// milliseconds rounds up, since an expiry of 0 would delete.
func milliseconds(ttl time.Duration) int64 { return (ttl - 1 + time.Millisecond).Milliseconds() }
