package spec_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/spec"
)

func validate(t *testing.T, text []byte) error {
	t.Helper()
	var schema, job any
	if err := json.Unmarshal(spec.Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("job.schema.json", schema); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal(text, &job); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("job.schema.json").Validate(job)
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	if published, err := os.ReadFile("../job.schema.json"); err != nil || !bytes.Equal(published, spec.Schema()) {
		t.Errorf("job.schema.json is stale (%v); run go run ./cmd/streamgen schema > job.schema.json", err)
	}
}

func TestTheSchemaTakesEveryGoodJob(t *testing.T) {
	examples, _ := filepath.Glob("../examples/*/job.yaml")
	golden, _ := filepath.Glob("../golden/jobs/*/job.yaml")
	if len(examples) == 0 || len(golden) == 0 {
		t.Fatal("found no jobs")
	}
	for _, path := range append(examples, golden...) {
		text, err := os.ReadFile(path)
		if err == nil {
			err = validate(t, text)
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestTheSchemaRefusesWrongKeysAndWords(t *testing.T) {
	const good = `{job: j, sources: {a: {type: A, format: csv, kafka: {topic: t}}}, streams: {s: {from: a, window: {tumbling: 1m}}}, sinks: {o: {from: s}}}`
	if err := validate(t, []byte(good)); err != nil {
		t.Fatal(err)
	}
	for old, wrong := range map[string]string{"tumbling": "tumbeling", "topic": "topik", "csv": "xml", "from: a, ": "", "job: j": "job: j, stat: {}"} {
		if validate(t, []byte(strings.Replace(good, old, wrong, 1))) == nil {
			t.Errorf("%q in place of %q was taken", wrong, old)
		}
	}
}
