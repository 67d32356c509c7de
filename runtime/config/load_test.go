package config

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var values = Values{
	"watermark.bound":              "10s",
	"sources.orders.kafka.brokers": "${BROKERS:-localhost:9092}",
	"sources.orders.kafka.topic":   "a, b,a",
	"sources.old.file.path":        "*.jsonl",
	"sources.old.watermark.bound":  "1d",
	"sinks.out.stdout":             "",
}

func env(pairs ...string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for _, pair := range pairs {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value, true
			}
		}
		return "", false
	}
}

func load(t *testing.T, o Overrides) *Job {
	t.Helper()
	if o.Getenv == nil {
		o.Getenv = env()
	}
	before := maps.Clone(values)
	job, err := Load(values, o)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(before, values); diff != "" {
		t.Errorf("Load changed its argument:\n%s", diff)
	}
	return job
}

func check[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestDefaults(t *testing.T) {
	job := load(t, Overrides{})
	orders := job.Sources["orders"]
	check(t, "brokers", []string{"localhost:9092"}, orders.Kafka.Brokers)
	check(t, "topics", []string{"a", "b"}, orders.Kafka.Topics)
	check(t, "other connector", nil, orders.File)
	check(t, "shared bound", 10*time.Second, orders.Watermark.Bound)
	check(t, "own bound", 24*time.Hour, job.Sources["old"].Watermark.Bound)
	check(t, "interval", 200*time.Millisecond, orders.Watermark.Interval)
	check(t, "max_invalid", 100, orders.MaxInvalid)
	check(t, "stdout", &struct{}{}, job.Sinks["out"].Stdout)
}

func TestURLLengthensTheDefaultPause(t *testing.T) {
	for set, want := range map[string]time.Duration{
		"checkpoint.url=${URL:-}": 50 * time.Millisecond, "checkpoint.url=a": time.Second,
		"checkpoint.url=a checkpoint.min_pause=${PAUSE:-}": time.Second, "checkpoint.url=a checkpoint.min_pause=50ms": 50 * time.Millisecond,
	} {
		if got := load(t, Overrides{Set: strings.Fields(set)}).Checkpoint.MinPause; got != want {
			t.Errorf("%s: got %s, want %s", set, got, want)
		}
	}
}

func TestSet(t *testing.T) {
	job := load(t, Overrides{Getenv: env("BROKERS=x:1,y:2"), Set: []string{
		"parallelism=2", "parallelism=3", "state.dir=a=b", "watermark.bound=0s", "watermark.max_future=off",
		"sources.old.max_invalid=0.29%", "sources.orders.max_invalid=0",
	}})
	check(t, "parallelism", 3, job.Parallelism)
	check(t, "state", "a=b", job.State.Dir)
	check(t, "brokers", []string{"x:1", "y:2"}, job.Sources["orders"].Kafka.Brokers)
	check(t, "shared bound", 0, job.Sources["orders"].Watermark.Bound)
	check(t, "own bound", 24*time.Hour, job.Sources["old"].Watermark.Bound)
	check(t, "max_future", math.MaxInt64, job.Sources["old"].Watermark.MaxFuture)
	check(t, "percentage", 29, job.Sources["old"].MaxInvalid)
	check(t, "count", 0, job.Sources["orders"].MaxInvalid)
}

func TestKafkaSettings(t *testing.T) {
	kafka := func(settings ...string) *KafkaSource {
		for i := range settings {
			settings[i] = "sources.orders.kafka." + settings[i]
		}
		return load(t, Overrides{Set: settings}).Sources["orders"].Kafka
	}
	check(t, "default", KafkaSecurity{}, kafka().KafkaSecurity)
	check(t, "on", &TLS{Enabled: true}, kafka("tls=true").TLS)
	check(t, "on by a key", &TLS{Enabled: true, CA: "ca.pem"}, kafka("tls.ca=ca.pem").TLS)
	check(t, "off", &TLS{CA: "ca.pem"}, kafka("tls.ca=ca.pem", "tls=false").TLS)
	check(t, "removed", KafkaSecurity{}, kafka("tls=true", "sasl.password=${UNSET}", "tls=", "sasl=").KafkaSecurity)
	check(t, "login", &SASL{"plain", "u", "p"}, kafka("sasl.mechanism=plain", "sasl.username=u", "sasl.password=p").SASL)
	check(t, "earliest", Start{}, kafka("start=earliest").Start)
	check(t, "latest", Start{Latest: true}, kafka("start=latest").Start)
	check(t, "time", Start{Time: time.Unix(3600, 0)}, kafka("start=1970-01-01T09:00:00+08:00").Start)
}

func TestFilesReplaceConnectors(t *testing.T) {
	job := load(t, Overrides{
		Set: []string{"sources.orders.kafka.brokers=${UNSET}"}, In: []string{"orders=in/*"}, Out: []string{"out=-"},
	})
	check(t, "kafka", nil, job.Sources["orders"].Kafka)
	check(t, "in", "in/*", job.Sources["orders"].File.Path)
	check(t, "stdout", nil, job.Sinks["out"].Stdout)
	check(t, "out", "-", job.Sinks["out"].File.Path)
}

func TestReferences(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "secret"), []byte("s3cret\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for written, want := range map[string]string{
		"${A}/${A}":             "1/1",
		"${EMPTY:-x}${EMPTY}":   "x",
		"${UNSET:-${A}}":        "1",
		"${A:-${UNSET}}":        "1",
		"${UNSET:-{Field}}":     "{Field}",
		"${NESTED}":             "${A}",
		"$${A} $A $$":           "${A} $A $$",
		"${file:${DIR}/secret}": "s3cret",
	} {
		job := load(t, Overrides{Set: []string{"state.dir=" + written}, Getenv: env("A=1", "EMPTY=", "NESTED=${A}", "DIR="+dir)})
		check(t, written, want, job.State.Dir)
	}
}

func TestMistakes(t *testing.T) {
	const code = "changes the generated code"
	for arg, want := range map[string]string{
		"--set paralelism=2":                          `did you mean "parallelism"?`,
		"--set parallelism":                           "PATH=VALUE",
		"--set parallelism=-1":                        `"-1" is negative`,
		"--set parallelism.x=1":                       "no keys below it",
		"--set sources.order.watermark.bound=1s":      "unknown source \"order\"\n  did you mean \"orders\"?",
		"--set sources.orders.watermark.bund=1s":      `did you mean "bound"?`,
		"--set sources.orders.watermark=1s":           "a group of settings",
		"--set sources=1":                             "a group of settings",
		"--set sources.orders.kafka.topic=":           "a value is required",
		"--set sources.orders.kafka.topic=${EMPTY}":   "${EMPTY} is empty",
		"--set sources.orders.kafka.topic=a,,b":       "not a list",
		"--set sources.orders.max_invalid=101%":       "not a share",
		"--set watermark.interval=0s":                 "more than zero",
		"--set watermark.emit=on-evnt":                `did you mean "on-event"?`,
		"--set watermark.bound=10":                    `watermark.bound: "10" is not a duration`,
		"--set watermark.bound=${SECRET}":             `"${SECRET}" is not a duration`,
		"--set state.dir=${X}${Y}":                    "X is not set, and the environment variable Y is not set",
		"--set state.dir=${X":                         "no valid reference",
		"--set state.dir=${file:/missing/${SECRET}}":  "cannot read ${file:/missing/${SECRET}}",
		"--set streams.stats.window.tumbling=5m":      code,
		"--set job=x":                                 code,
		"--set sources.orders.type=T":                 code,
		"--set sources.orders.time=T":                 code,
		"--set sinks.out.from=x":                      code,
		"--set sinks.out.file.path=x":                 "another connector " + code,
		"--in ordrs=x":                                `did you mean "orders"?`,
		"--in orders":                                 "SOURCE=GLOB",
		"--in orders=a --in orders=b":                 "given twice",
		"--out orders=x":                              `unknown sink "orders"`,
		"--set a=1 --out b=2 --set parallelism=three": "\n--out b: unknown sink \"b\"\n  the only choice is out\nparallelism: ",
	} {
		o := Overrides{Getenv: env("SECRET=hunter2", "EMPTY=")}
		flags := map[string]*[]string{"--set": &o.Set, "--in": &o.In, "--out": &o.Out}
		for words := strings.Fields(arg); len(words) > 0; words = words[2:] {
			*flags[words[0]] = append(*flags[words[0]], words[1])
		}
		_, err := Load(values, o)
		if err == nil || strings.Count(err.Error(), want) != 1 || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q once and no secret", arg, err, want)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "90s": 90 * time.Second, "7d": 168 * time.Hour, "1.5d": 36 * time.Hour, "-1d12h": -36 * time.Hour,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "d", "1", "1d2", "1d-1h", "1.2.3d", "1day", "106752d", "213504d", "999999999999d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, got)
		}
	}
}

func TestEveryKeyHasAFormatAndAValidDefault(t *testing.T) {
	var walk func(k *Key)
	walk = func(k *Key) {
		if k.IsGroup() && len(k.Keys) == 0 && !k.Connector {
			t.Errorf("%s: there is no format for %v", k.Name, k.field.Type)
		}
		if k.fallback != "" && k.Check(k.fallback) != nil {
			t.Errorf("%s: bad default %q", k.Name, k.fallback)
		}
		for _, member := range k.Keys {
			walk(member)
		}
	}
	walk(JobKeys)
}
