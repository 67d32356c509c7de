package redis_test

import (
	"context"
	"crypto/rand"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	goredis "github.com/redis/go-redis/v9"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
	"github.com/streamgen/streamgen/runtime/connector/redis"
)

var (
	store = sinktest.Store{Open: redis.OpenSink, Fresh: fresh, HostileName: "a b\r\n'{x}:", Precision: time.Nanosecond,
		Refuses: func(_ connector.Column, v any) bool {
			f, ok := v.(float64)
			return ok && !(math.Abs(f) <= math.MaxFloat64)
		}}
	sums = sinktest.Keyed(connector.Column{}, connector.Column{Type: connector.Int})
)

func needs(t testing.TB, variable string) string {
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set")
	}
	return os.Getenv(variable)
}

func connect(t testing.TB, address string) *goredis.Client {
	options, err := goredis.ParseURL(address)
	if err != nil {
		t.Fatal(err)
	}
	client := goredis.NewClient(options)
	t.Cleanup(func() { client.Close() })
	return client
}

func server(t testing.TB) *goredis.Client { return connect(t, needs(t, "STREAMGEN_TEST_REDIS")) }

func fresh(t testing.TB, name string) sinktest.Place {
	client, prefix, ctx := server(t), rand.Text(), context.Background()
	keys := func() []string { return client.Keys(ctx, prefix+"*").Val() }
	t.Cleanup(func() { client.Del(ctx, keys()...) })
	return sinktest.Place{
		Address: client.Options().Addr,
		Settings: func(address, password string) config.Sink {
			if password == "" {
				password = client.Options().Password
			}
			u := url.URL{Scheme: "redis", Host: address, User: url.UserPassword("", password)}
			return config.Sink{Redis: &config.Redis{URL: config.Secret(u.String()), Name: prefix + name}}
		},
		Exists: func() bool { return len(keys()) > 0 },
		Read: func(table connector.Table) (rows [][]any) {
			for _, key := range keys() {
				if strings.Contains(key, "#epoch:") {
					continue
				}
				hash, row := client.HGetAll(ctx, key).Val(), make([]any, len(table.Columns))
				for i, c := range table.Columns {
					if v, ok := hash[c.Name]; ok {
						row[i] = v
					}
				}
				rows = append(rows, row)
			}
			return rows
		},
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSuite(t *testing.T) { sinktest.Run(t, store) }

func TestExpiryAndKeysOfAnotherType(t *testing.T) {
	s, client, ctx := store.New(t, sums), server(t), t.Context()
	s.Settings.Redis.TTL = time.Hour
	name := s.Settings.Redis.Name
	client.Set(ctx, name+":theirs", "x", 0)
	sinktest.Mentions(t, s.Open().TryWrite(s.Row("a:b", 1), s.Row("theirs", 1)), `{"k":"theirs"}`, "another type")
	s.Write(s.Deletion("theirs"))
	equal(t, -1, client.TTL(ctx, name+":theirs").Val())
	equal(t, time.Hour, client.TTL(ctx, name+":a:b").Val().Round(10*time.Minute))
}

func TestLostEpochIsStoredAgain(t *testing.T) {
	s := store.New(t, sums)
	holder := s.Holder("c", 3, 7).Open()
	equal(t, 1, server(t).Del(t.Context(), s.Settings.Redis.Name+"#epoch:c:db:3").Val())
	holder.Write(s.Row("a", 1))
	sinktest.Mentions(t, s.Holder("c", 3, 6).TryOpen(), connector.ErrFenced.Error())
}

func TestBadURLHidesItsPassword(t *testing.T) {
	for _, address := range []config.Secret{"redis://u:1/s3cret@ADDR", "redis://u:1?s3cret@ADDR", "redis://u:1#s3cret@ADDR", "redis:s3cret@ADDR", "u:s3cret@ADDR"} {
		_, err := redis.OpenSink(t.Context(), &config.Sink{Redis: &config.Redis{URL: address}}, connector.SinkEnv{Table: sums})
		sinktest.Mentions(t, err, "not valid")
		equal(t, false, strings.Contains(err.Error(), "s3cret"))
	}
}

func TestListsShowTheNewestWindow(t *testing.T) {
	s, client := store.New(t, connector.Table{
		Columns: []connector.Column{{Name: "g"}, {Name: "w", Type: connector.Int}, {Name: "k"}},
		Key:     []int{0, 1, 2}, Ranking: &connector.Ranking{Per: []int{0}, Window: 1, Unit: time.Second},
	}), server(t)
	s.Settings.Batch.Size = 1
	shows := func(group, want string) {
		t.Helper()
		var got string
		for _, row := range client.LRange(t.Context(), s.Settings.Redis.Name+":"+group, 0, -1).Val() {
			got += strings.Split(row, `"`)[9]
		}
		equal(t, want, got)
	}
	first := []connector.Row{s.Row("eu", 9, "b"), s.Row("eu", 9, "a"), s.Row("us", 9, "c")}
	s.Open().Write(first...)
	shows("eu", "ba")
	s.Write(s.Row("eu", 10, "x"), s.Row("eu", 10, "y"), s.Row("eu", 10, "z"), s.Row("eu", 10, "x"), s.Deletion("eu", 10, "y"), s.Row("eu", 9, "q"))
	s.Open().Write(first...)
	shows("eu", "zx")
	shows("us", "c")
	s.Write(s.Deletion("eu", 10, "z"), s.Deletion("eu", 10, "x"))
	s.Write(first...)
	shows("eu", "")
	var long []connector.Row
	var want strings.Builder
	for i := range 9000 {
		long = append(long, s.Row("eu", 11, strconv.Itoa(i)))
		want.WriteString(strconv.Itoa(i))
	}
	s.Write(long...)
	shows("eu", want.String())
	sinktest.Mentions(t, s.TryWrite(s.Row("eu", 12, "\xff")), "column k", "UTF-8")
}

func TestServerInTrouble(t *testing.T) {
	s, ctx, dir := store.New(t, sums), t.Context(), t.TempDir()
	socket := filepath.Join(dir, "s")
	own := exec.CommandContext(ctx, needs(t, "STREAMGEN_TEST_REDIS_SERVER"), "--port", "0", "--unixsocket", socket, "--dir", dir, "--save", "",
		"--maxmemory", "64mb", "--maxmemory-policy", "volatile-lru")
	if err := own.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = own.Wait() })
	s.Settings.Redis.URL = config.Secret("unix://" + socket)
	client := connect(t, "unix://"+socket)
	for deadline := time.Now().Add(time.Minute); client.Ping(ctx).Err() != nil && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	s.Open().Write(s.Row("a", 0))
	equal(t, 2, strings.Count(s.Log.String(), "level=WARN"))
	for cause, commands := range map[string][2][]any{
		"OOM":      {{"CONFIG", "SET", "maxmemory", 1}, {"CONFIG", "SET", "maxmemory", 0}},
		"READONLY": {{"REPLICAOF", "127.0.0.1", 0}, {"REPLICAOF", "NO", "ONE"}}, // nothing can listen on port 0
	} {
		equal(t, nil, client.Do(ctx, commands[0]...).Err())
		written := make(chan error, 1)
		go func() { written <- s.TryWrite(s.Row(cause, 1)) }()
		for !strings.Contains(s.Writer.(connector.Troubled).Trouble(), cause) && len(written) == 0 {
			time.Sleep(time.Millisecond)
		}
		equal(t, 0, len(written))
		client.Do(ctx, commands[1]...)
		equal(t, nil, <-written)
		equal(t, "1", client.HGet(ctx, s.Settings.Redis.Name+":"+cause, "v").Val())
	}
	client.ConfigSet(ctx, "requirepass", "x")
	sinktest.Mentions(t, s.TryOpen(), "NOAUTH")
}

// BenchmarkWrite takes turns with a plain pipeline of HSETs, and reports the sink's share of its speed.
func BenchmarkWrite(b *testing.B) {
	s, client := store.New(b, sums).Open(), server(b)
	var keys []string
	var all []connector.Row
	for i := range 1000 {
		keys, all = append(keys, "key"+strconv.Itoa(i)), append(all, s.Row("key"+strconv.Itoa(i), i))
	}
	rows := sinktest.Rows(all...)
	var sink, loop time.Duration
	for b.Loop() {
		start := time.Now()
		if err := s.Writer.Write(b.Context(), 1, rows); err != nil {
			b.Fatal(err)
		}
		middle, pipeline := time.Now(), client.Pipeline()
		for i, key := range keys {
			pipeline.HSet(b.Context(), s.Settings.Redis.Name+":"+key, "k", key, "v", i)
		}
		if _, err := pipeline.Exec(b.Context()); err != nil {
			b.Fatal(err)
		}
		sink, loop = sink+middle.Sub(start), loop+time.Since(middle)
	}
	b.ReportMetric(float64(b.N*len(keys))/sink.Seconds(), "rows/s")
	b.ReportMetric(100*loop.Seconds()/sink.Seconds(), "%loop")
}
