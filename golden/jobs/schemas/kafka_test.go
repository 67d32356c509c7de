package schemas

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	hamba "github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/streamgen/streamgen/runtime/codec/avro"
	"github.com/streamgen/streamgen/runtime/codec/protobuf"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/streamtest"
)

type world struct {
	*kafkatest.Cluster
	registry *srfake.Registry
	t        *testing.T
}

func newWorld(t *testing.T, options ...srfake.Option) world {
	topics := kfake.SeedTopics(1, "orders", "bare", "compiled", "avro-sales", "proto-sales", "sums", "copies", "avro-out", "proto-out")
	w := world{kafkatest.Embedded(t, kfake.NumBrokers(1), topics), newRegistry(t, options...), t}
	t.Setenv("BROKERS", w.Brokers[0])
	t.Setenv("REGISTRY", w.registry.URL())
	t.Chdir(t.TempDir())
	w.registry.SeedSchema("orders-value", 1, 1, sr.Schema{Schema: `{"type":"record","name":"O","fields":[
		{"name":"category","type":"string"},{"name":"amount","type":"int"},{"name":"eventTime","type":"long"}]}`})
	w.registry.SeedSchema("orders-value", 2, 2, sr.Schema{Schema: `{"type":"record","name":"O","fields":[
		{"name":"event_time","type":"long"},{"name":"added","type":"boolean"},{"name":"amount","type":["null","long"]},{"name":"category","type":"string"}]}`})
	return w
}

// Both are of category a at 10 ms, with amounts 1 and 2.
var oldOrder, newOrder = string(framed(1, []byte("\x02a\x02\x14"))), string(framed(2, []byte("\x14\x01\x02\x04\x02a")))

func newJob(set ...string) *SchemasJob {
	j := NewSchemasJob()
	j.Options.Bounded, j.Options.Log, j.Options.Set = true, env.Log, set
	return j
}

func TestFromKafkaToKafka(t *testing.T) {
	w := newWorld(t)
	w.Produce("orders", 0, oldOrder, string(framed(77, []byte{0})), newOrder[:7], " ", newOrder)
	w.Produce("bare", 0, "\x12\x01a\x19\x00\x00\x00\x00\x00\x00\x10\x40\x20\x0a") // amount 4
	j := newJob()
	j.Options.State = "state"
	if err := j.Check(t.Context()); err != nil || w.registry.SubjectExists("sums-value") {
		t.Fatalf("check gives %v, and must register nothing", err)
	}
	must(0, j.Run(t.Context()))

	rows := w.Committed("sums", 1)
	registered, _ := w.registry.GetSchema("sums-value", 1)
	if len(rows) != 1 || string(rows[0].Value[:5]) != string(framed(registered.ID)) {
		t.Fatalf("sums holds %v", rows)
	}
	var got map[string]any
	must(0, hamba.Unmarshal(parseAvro(registered.Schema.Schema), rows[0].Value[5:], &got))
	if diff := cmp.Diff(map[string]any{"category": "a", "amount": 7.0}, got); diff != "" {
		t.Error(diff)
	}
	var kept []byte
	must(0, filepath.WalkDir("state", func(path string, _ os.DirEntry, err error) error {
		if strings.Contains(path, "orders.invalid") {
			kept = append(kept, must(os.ReadFile(path))...)
		}
		return err
	}))
	if text := string(kept); strings.Count(text, "\n") != 3 || !strings.Contains(text, "no schema with id 77") {
		t.Errorf("the invalid records are\n%s", text)
	}
}

func TestFilesHoldJSONLines(t *testing.T) {
	newWorld(t)
	must(0, os.WriteFile("in.jsonl", []byte(`{"category":"a","amount":2.5,"eventTime":10}`), 0o600))
	j := newJob()
	j.Options.In, j.Options.Out = []string{"orders=in.jsonl"}, []string{"sums=out.jsonl"}
	must(0, j.Run(t.Context()))
	var got Total
	if err := json.Unmarshal(must(os.ReadFile("out.jsonl")), &got); err != nil || got != (Total{"a", 2.5}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestStreamtestNeedsNoRegistry(t *testing.T) {
	j := NewSchemasJob()
	r := streamtest.Start(t, j)
	streamtest.In(r, j.Sources.AvroSales).Send(usualSale)
	if diff := cmp.Diff([]Sale{usualSale}, streamtest.Out(r, j.Sinks.ProtoOut).Rows(), same); diff != "" {
		t.Error(diff)
	}
}

func refuseWith(r *srfake.Registry, when func(*http.Request) bool, status int, body string) {
	r.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		if !when(request) {
			return false
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	})
}

func at(suffix string) func(*http.Request) bool {
	return func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, suffix) }
}

func TestARegistryThatRefusesStopsTheJob(t *testing.T) {
	for want, refuse := range map[string]func(*srfake.Registry){
		"sums-value does not take the struct's schema: amount was a string": func(r *srfake.Registry) {
			refuseWith(r, at("sums-value/versions"), 409, `{"error_code":409,"message":"amount was a string"}`)
		},
		"cannot get schema 1: the schema registry refuses the job (HTTP 401)": func(r *srfake.Registry) { refuseWith(r, at("/ids/1"), 401, "") },
		"cannot get schema 1: the schema registry answers HTTP 404":           func(r *srfake.Registry) { refuseWith(r, at("/ids/1"), 404, "no such page") },
	} {
		w := newWorld(t)
		w.Produce("orders", 0, oldOrder)
		refuse(w.registry)
		expectError(t, newJob().Run(t.Context()), want)
	}
}

func TestCheckFindsAnIncompatibleSchemaAndAWrongPassword(t *testing.T) {
	w := newWorld(t)
	w.registry.SeedSchema("sums-value", 1, 3, sr.Schema{Schema: `"string"`})
	refuseWith(w.registry, at("/versions/latest"), 200, `{"is_compatible":false,"messages":["it was a string"]}`)
	expectError(t, newJob().Check(t.Context()), "it was a string")

	newWorld(t, srfake.WithAuth("Basic dTpyaWdodA==")) // u:right
	const key = "sources.orders.kafka.registry."
	expectError(t, newJob(key+"username=u", key+"password=wrong").Check(t.Context()), "source orders: the schema registry refuses")
	expectError(t, newJob(key+"username=u", key+"password=right").Check(t.Context()), "source avro_sales: the schema registry refuses")
}

func TestAPartitionWaitsOutAnOutageInItsPlace(t *testing.T) {
	w := newWorld(t)
	var down atomic.Bool
	refuseWith(w.registry, func(*http.Request) bool { return down.Load() }, 503, "restarting")
	w.Produce("orders", 0, oldOrder, newOrder)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	settings := &config.Source{Kafka: &config.KafkaSource{Brokers: w.Brokers, Topics: []string{"orders"}, Registry: &config.Registry{URL: w.registry.URL()}}}
	env := env
	env.Format = must(avro.Format(describeSourcesOrders()).OpenSource(ctx, settings, env))
	source := must(kafka.OpenSource(ctx, settings, env))
	defer func() { must(0, source.Close()) }()
	down.Store(true)
	r := must(source.Read(ctx, must(source.Partitions(ctx))[0], nil, func() {}))

	var batch connector.Batch
	for ; !strings.Contains(r.(connector.Gauged).Gauge().Trouble, "registry is unavailable: restarting"); time.Sleep(time.Millisecond) {
		if status := must(r.Poll(&batch)); status != connector.Waiting || len(batch.Records) > 0 || r.Position().Offset != 0 || ctx.Err() != nil {
			t.Fatalf("status %d with %d records, at offset %d", status, len(batch.Records), r.Position().Offset)
		}
	}
	down.Store(false)
	for must(r.Poll(&batch)) != connector.Ready && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	if len(batch.Records) != 2 || string(batch.Records[1].Value) != newOrder || r.Position().Offset != 2 || r.(connector.Gauged).Gauge().Trouble != "" {
		t.Errorf("got %v, at offset %d", batch.Records, r.Position().Offset)
	}
}

func TestOnlyANullValueIsATombstone(t *testing.T) {
	w := newWorld(t)
	w.Produce("bare", 0, "")
	w.Produce("orders", 0, "", oldOrder)
	var log bytes.Buffer
	j := newJob()
	j.Options.Log = slog.New(slog.NewTextHandler(&log, nil))
	must(0, j.Run(t.Context()))
	for _, want := range []string{"source=bare events=1 invalid=0 blank=0", "source=orders events=1 invalid=1 blank=0"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &log)
		}
	}
	open[Order](t, protobuf.Format(describeSourcesBare()), config.KafkaSource{}).refuse(nil, "ends too soon")
}
