package hot

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

const orders = `{"item":"a","region":"eu","amount":9,"at":10}
{"item":"a","region":"eu","amount":1.5,"at":70}
{"item":"order-12345","region":"eu","amount":2,"at":71}
{"item":"key1","region":"","amount":3,"at":130}
{"item":"key1","region":"eu","amount":4,"at":72}
`

func TestIntoEachStore(t *testing.T) {
	cache, search := os.Getenv("STREAMGEN_TEST_REDIS"), os.Getenv("STREAMGEN_TEST_ELASTICSEARCH")
	options, err := redis.ParseURL(cache)
	if err != nil || search == "" {
		t.Skip("STREAMGEN_TEST_REDIS or STREAMGEN_TEST_ELASTICSEARCH is not set")
	}
	broker, client, ctx := kafkatest.Embedded(t), redis.NewClient(options), context.Background()
	name, topic, input := strings.ToLower(rand.Text()), broker.Topic(7), filepath.Join(t.TempDir(), "orders.jsonl")
	ask := func(method, path string) string {
		request, _ := http.NewRequestWithContext(ctx, method, search+"/"+name+path, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return string(answer)
	}
	defer func() {
		ask("DELETE", "")
		client.Del(ctx, client.Keys(ctx, name+"*").Val()...)
		client.Close()
	}()
	if err := os.WriteFile(input, []byte(orders), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("REDIS_URL", cache)
	t.Setenv("SEARCH_URL", search)
	t.Setenv("KAFKA_BROKERS", strings.Join(broker.Brokers, ","))
	job := NewHotJob()
	job.Options.In = []string{"orders=" + input}
	job.Options.Set = []string{"sinks.list.redis.name=" + name, "sinks.search.elasticsearch.index=" + name, "sinks.feed.kafka.topic=" + topic}
	if err := job.Run(t.Context()); err != nil {
		t.Fatal(err)
	}

	got := append(client.LRange(ctx, name+":eu", 0, -1).Val(), ask("GET", "/_source/a:eu:60"))
	for _, r := range broker.Committed(topic, 7) {
		if string(r.Key) == "key1" {
			got = append(got, fmt.Sprintf("%d %s", r.Timestamp.Unix(), r.Headers))
		}
	}
	want := []string{
		`{"item":"key1","region":"eu","end":120,"amount":4}`,
		`{"item":"order-12345","region":"eu","end":120,"amount":2}`,
		`{"item":"a","region":"eu","end":60,"amount":9}`,
		"130 []", "72 [{region eu}]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
