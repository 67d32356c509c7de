package kafka_test

import (
	"testing"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

// The partitions are what BuiltInPartitioner.partitionForKey of kafka-clients 4.4.0 gives for seven.
func TestSinkAgreesWithTheJavaClient(t *testing.T) {
	want := map[string]int32{"": 2, "a": 5, "é": 4, "key1": 5, "order-12345": 3, `["eu",7]`: 1}
	var pairs []string
	for key := range want {
		pairs = append(pairs, key, "1")
	}
	out, got := newTarget(t, kafkatest.Embedded(t), 7), map[string]int32{}
	must(t, out.open().Write(t.Context(), 1, keyed(pairs...)))
	for _, r := range out.cluster.Committed(out.settings.Topic, 7) {
		got[string(r.Key)] = r.Partition
	}
	equal(t, want, got)
}
