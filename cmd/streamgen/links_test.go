package main

import (
	"strings"
	"testing"
)

// The example names only Kafka and MySQL. Every job also has the file connector, and S3 with it, for --in and --out.
func TestAJobLinksOnlyTheClientsThatItNames(t *testing.T) {
	linked := goCommand(t, "list", "-deps", "./examples/order_stats")
	if !strings.Contains(linked, "go-sql-driver/mysql") || !strings.Contains(linked, "segmentio/kafka-go") {
		t.Fatalf("the example lacks its own clients:\n%s", linked)
	}
	for pkg := range strings.Lines(strings.ToLower(linked)) {
		for _, other := range []string{
			"postgres", "jackc/", "clickhouse", "redis", "elasticsearch", "avro", "codec/protobuf", "codec/registry", "franz-go/pkg/sr",
		} {
			if strings.Contains(pkg, other) {
				t.Errorf("the job links %s", pkg)
			}
		}
	}
}
