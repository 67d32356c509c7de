package deploy

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec"
)

// The keys of a source's kafka.
const (
	plain   = `brokers: [a:9092, b:9092], topic: [orders, refunds]`
	secured = `brokers: "${HOST}:9092", topic: "${TOPIC}", group: "${GROUP:-${USER}}", tls: {ca: ca.pem}, ` +
		`sasl: {mechanism: scram-sha-512, username: "${USER}", password: s3cret}`
)

func renderCluster(t *testing.T, name, kafka, file string) string {
	t.Helper()
	job, mistakes := spec.Parse("job.yaml", []byte(`job: "`+name+`"
cluster: {shards: 6}
sources:
  orders: {type: Order, time: Time, watermark: {bound: 1s}, kafka: {`+kafka+`}}
sinks:
  out: {from: orders, kafka: {brokers: "a:9092", topic: out}}
`))
	if len(mistakes) > 0 {
		t.Fatal(mistakes)
	}
	p := plan{Deployment: describe(job, "")}
	must(t, p.addCluster(job))
	var text strings.Builder
	must(t, p.Write(&text, file))
	return text.String()
}

type scaling struct {
	Target   struct{ Name string } `yaml:"scaleTargetRef"`
	Min      int                   `yaml:"minReplicaCount"`
	Max      int                   `yaml:"maxReplicaCount"`
	Advanced map[string]map[string]any
	Triggers []trigger
}

type trigger struct {
	Metadata map[string]string
	Login    map[string]string `yaml:"authenticationRef"`
}

func scaledObject(t *testing.T, kafka string) scaling {
	t.Helper()
	first, _, _ := strings.Cut(renderCluster(t, "my_shop", kafka, "autoscaling.yaml"), "---\n")
	var object struct{ Spec scaling }
	must(t, yaml.Unmarshal([]byte(first), &object))
	return object.Spec
}

func TestTriggers(t *testing.T) {
	with := func(pairs ...string) map[string]string {
		metadata := map[string]string{"lagThreshold": "1000000", "excludePersistentLag": "true"}
		for i := 0; i < len(pairs); i += 2 {
			metadata[pairs[i]] = pairs[i+1]
		}
		return metadata
	}
	for kafka, want := range map[string][]trigger{
		plain: {
			{Metadata: with("bootstrapServers", "a:9092,b:9092", "consumerGroup", "my_shop", "topic", "orders")},
			{Metadata: with("bootstrapServers", "a:9092,b:9092", "consumerGroup", "my_shop", "topic", "refunds")},
		},
		`brokers: "${B}", topic: t, tls: true`: {{Metadata: with("bootstrapServersFromEnv", "B", "consumerGroup", "my_shop", "topic", "t", "tls", "enable")}},
		`brokers: "${A:-a}:${B}", topic: t, tls: {}`: {
			{Metadata: with("bootstrapServersFromEnv", "KEDA_ORDERS_BOOTSTRAPSERVERS", "consumerGroup", "my_shop", "topic", "t", "tls", "enable")},
		},
		secured: {{
			Metadata: with("bootstrapServersFromEnv", "KEDA_ORDERS_BOOTSTRAPSERVERS", "consumerGroupFromEnv", "GROUP", "sasl", "scram_sha512", "tls", "enable"),
			Login:    map[string]string{"name": "my-shop-0"},
		}},
	} {
		got := scaledObject(t, kafka)
		if diff := cmp.Diff(want, got.Triggers); diff != "" || got.Target.Name != "my-shop" || got.Min != 2 || got.Max != 6 {
			t.Errorf("%s: %+v\n%s", kafka, got, diff)
		}
	}
}

func TestLoginComesFromTheSecret(t *testing.T) {
	text, pods := renderCluster(t, "shop", secured, "autoscaling.yaml"), renderCluster(t, "shop", secured, "deployment.yaml")
	_, login, _ := strings.Cut(text, "---\n")
	var object struct {
		Spec struct {
			Keys []struct{ Parameter, Name, Key string } `yaml:"secretTargetRef"`
		}
	}
	must(t, yaml.Unmarshal([]byte(login), &object))
	want := []struct{ Parameter, Name, Key string }{{"ca", "shop", "KEDA_ORDERS_CA"}, {"password", "shop", "KEDA_ORDERS_PASSWORD"}, {"username", "shop", "USER"}}
	if diff := cmp.Diff(want, object.Spec.Keys); diff != "" || strings.Contains(text+pods, "s3cret") {
		t.Errorf("%s\n%s", diff, text)
	}
	if !strings.Contains(pods, `- name: "KEDA_ORDERS_BOOTSTRAPSERVERS"`) {
		t.Errorf("KEDA looks for a variable that the pod lacks:\n%s", pods)
	}
}

func TestPodsTakeTheURLFromTheSecret(t *testing.T) {
	text := renderCluster(t, "shop", plain, "deployment.yaml")
	var args []string
	must(t, json.Unmarshal([]byte(regexp.MustCompile(`args: (.*)`).FindStringSubmatch(text)[1]), &args))
	t.Setenv(urlVariable, "s3://bucket/shop")
	job, err := config.LoadCheckpoint(nil, config.Overrides{Set: args[len(args)-1:]})
	must(t, err)
	if job.Checkpoint.URL != "s3://bucket/shop" || !strings.Contains(text, `key: "CHECKPOINT_URL"}`) {
		t.Errorf("got %q from:\n%s", string(job.Checkpoint.URL), text)
	}
}
