// Package redis keeps a job's rows in Redis or Valkey: each as a hash, or those of a ranking as a list.
package redis

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
	"github.com/streamgen/streamgen/runtime/internal/tlsconfig"
)

// The client would print each failed dial, which also comes back as an error. An application's own SetLogger comes later, and wins.
func init() { logging.Disable() }

// errURL stands in for the parser's errors, which quote the URL.
var errURL = errors.New("the url is not valid (it is not shown, as it may hold a password): " +
	"write redis://USER:PASSWORD@HOST:6379/0, or rediss:// for TLS, with the password URL-encoded")

// OpenSink connects, tests the login and its rights, and warns of a server that may lose rows.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	if len(env.Table.Key) == 0 {
		return nil, database.ErrNoKey
	}
	options, err := clientOptions(settings.Redis)
	if err != nil {
		return nil, err
	}
	s := newSession(options, settings.Redis.Name, env.Env)
	var info string
	err = database.Reach(ctx, env.Env, func(ctx context.Context) error {
		return s.use(ctx, func(client *goredis.Client) (err error) {
			info, err = probe(ctx, client, settings.Redis.Name, s.fence)
			return err
		})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use Redis at %s: %w; check the url, and that the server is running", options.Addr, err)
	}
	warnOfLoss(info, env.Env)
	store := &hashes{session: s, settings: settings.Redis, columns: env.Table.Columns, key: rowwire.KeyColumns(env.Table)}
	if err := database.Claim(ctx, env.Env, store); err != nil {
		s.Close()
		return nil, err
	}
	if env.Table.Ranking != nil {
		return newRanker(s, settings, env), nil
	}
	return database.NewWriter(store, settings, env), nil
}

func clientOptions(settings *config.Redis) (*goredis.Options, error) {
	u, err := url.Parse(string(settings.URL))
	if err != nil || u.Opaque != "" || database.SpillsPassword(string(settings.URL)) {
		return nil, errURL
	}
	o, err := goredis.ParseURL(string(settings.URL))
	if err != nil {
		return nil, errURL
	}
	secure, err := tlsconfig.Load("redis.tls", settings.TLS)
	if err != nil {
		return nil, err
	}
	if secure != nil {
		o.TLSConfig = secure
	}
	// Package database retries, and sets each attempt's deadline.
	o.MaxRetries, o.DialerRetries, o.ReadTimeout, o.WriteTimeout, o.ContextTimeoutEnabled = -1, 1, -1, -1, true
	o.Protocol, o.DisableIdentity = 2, true
	return o, nil
}

// probe returns the server's INFO, if the user may see it, and has a write checked without running it.
func probe(ctx context.Context, client *goredis.Client, name, fence string) (info string, err error) {
	conn := client.Conn()
	defer conn.Close()
	if info, err = conn.Info(ctx).Result(); err != nil && !goredis.HasErrorPrefix(err, "NOPERM") {
		return "", err
	}
	if infoField(info, "cluster_enabled") == "1" {
		return "", errCluster
	}
	if err := conn.Do(ctx, "MULTI").Err(); err != nil {
		return "", err
	}
	for _, command := range [][]any{{"DEL", name + ":", fence}, {"EVAL", "", 0}} {
		// Anything else, such as a server that is read-only for now, is waited for when there are rows.
		if err := conn.Do(ctx, command...).Err(); goredis.HasErrorPrefix(err, "NOPERM") {
			return "", err
		}
	}
	return info, conn.Do(ctx, "DISCARD").Err()
}

func infoField(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func warnOfLoss(info string, env connector.Env) {
	if infoField(info, "aof_enabled") == "0" {
		env.Log.Warn("Redis has appendonly off, so its restart loses rows, which the job does not write again; set appendonly yes", "sink", env.Name)
	}
	if policy := infoField(info, "maxmemory_policy"); policy != "" && policy != "noeviction" && infoField(info, "maxmemory") != "0" {
		env.Log.Warn("Redis evicts keys when it is full, and the job does not write them again; set maxmemory-policy noeviction", "sink", env.Name, "policy", policy)
	}
}
