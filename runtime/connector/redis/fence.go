package redis

import (
	"context"
	"errors"
	"fmt"

	goredis "github.com/redis/go-redis/v9"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// raiseEpoch also sets an epoch that is there already, to abort what watches it.
const raiseEpoch = `
local stored = redis.call('GET', KEYS[1])
if not stored or stored <= ARGV[1] then redis.call('SET', KEYS[1], ARGV[1]) end
return 0`

// epochFormat sorts as the epochs do.
const epochFormat = "v1 %020d"

var errEpochLost = errors.New("the server has lost the shard's epoch")

func newSession(options *goredis.Options, name string, env connector.Env) *session {
	s := &session{options: options, fence: name + "#fence", shard: database.NewFence(env)}
	if s.shard != nil {
		s.fence = fmt.Sprintf("%s#epoch:%s:%s:%d", name, s.shard.Cluster, s.shard.Sink, s.shard.Number)
	}
	return s
}

func (s *session) raiseFence(ctx context.Context, client *goredis.Client) error {
	if s.shard == nil {
		return execute(ctx, client.TxPipeline(), goredis.NewCmd(ctx, "SET", s.fence, ""), goredis.NewCmd(ctx, "DEL", s.fence))
	}
	return database.Blameless(classify(client.Eval(ctx, raiseEpoch, []string{s.fence}, fmt.Sprintf(epochFormat, s.shard.Epoch)).Err()))
}

// checkEpoch reads a fence that is being watched.
func (s *session) checkEpoch(ctx context.Context, tx *goredis.Tx) error {
	if s.shard == nil {
		return nil
	}
	text, err := tx.Get(ctx, s.fence).Result()
	if errors.Is(err, goredis.Nil) {
		return errEpochLost // the next client stores it again
	} else if err != nil {
		return database.Blameless(classify(err))
	}
	var stored uint64
	if _, err := fmt.Sscanf(text, epochFormat, &stored); err != nil {
		return &database.Permanent{Cause: fmt.Errorf("the key %q holds no epoch that this version can read", s.fence)}
	}
	if stored < s.shard.Epoch {
		return errEpochLost
	}
	return s.shard.Check(stored)
}
