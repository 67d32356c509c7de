package cluster

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/checkpoint/remote"
	"github.com/streamgen/streamgen/runtime/connector"
)

func newJob(t *testing.T) *Job {
	bucket, err := remote.OpenBucket(t.Context(), t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return &Job{Remote: remote.Options{Bucket: bucket}, Dir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
}

func TestASourceKeepsToTheShardsThatFirstReadIt(t *testing.T) {
	j, c := newJob(t), &Charter{Version: charterVersion, ID: "id", Shards: 4, Spread: map[string]int{"orders": 2}}
	if err := c.write(t.Context(), j.Remote.Bucket); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		source, topic string
		want          []int // the owner of each partition
	}{
		{"orders", "orders", []int{0, 1}},
		{"orders", "added", []int{0, 1, 0, 1}},
		{"new", "added", []int{0, 1, 2}},
		{"new", "added", []int{0, 1, 2, 0, 1}},
	} {
		var got []int
		for number := range step.want {
			for shard := range c.Shards {
				owns, err := j.owns(c, shard)(t.Context(), step.source, connector.Partition{Topic: step.topic, Number: number}, len(step.want))
				if err != nil {
					t.Fatal(err)
				} else if owns {
					got = append(got, shard)
				}
			}
		}
		if diff := cmp.Diff(step.want, got); diff != "" {
			t.Errorf("topic %s of %s (-want +got):\n%s", step.topic, step.source, diff)
		}
	}
}

// running is a cluster that has been founded, and gives an instance half of its shards.
type running struct{ connector.Membership }

func (running) Next(context.Context) (connector.Assignment, error) {
	return connector.Assignment{Shards: []int{2, 3}, Count: 4, Instances: 2}, nil
}

func TestAFolderThatIsNotSharedIsRefused(t *testing.T) {
	in := New(newJob(t))
	in.membership = running{}
	if err := in.follow(t.Context()); err == nil || !strings.Contains(err.Error(), "same storage on every machine") {
		t.Errorf("got %v", err)
	}
}
