package live

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

var (
	upsets   = flag.Int("upsets", 0, "how many more things happen to a cluster, at random")
	showLogs = flag.Bool("logs", false, "show what a cluster's instances said, even if the test passes")
)

// The cases mostly wait, so more of them go side by side than t.Parallel would allow.
func TestCluster(t *testing.T) {
	t.Parallel()
	kafkatest.Replicated(t)
	var cases sync.WaitGroup
	for name, test := range map[string]func(*testing.T, *fleet){
		"state carries there and back":   stateCarriesThereAndBack,
		"strangers are refused":          strangersAreRefused,
		"a sleeper writes nothing stale": sleeperWritesNothingStale,
		"silence is shared":              silenceIsShared,
		"alignment is shared":            alignmentIsShared,
	} {
		cases.Go(func() { t.Run(name, func(t *testing.T) { test(t, newFleet(t)) }) })
	}
	t.Run("upsets lose and double nothing", func(t *testing.T) { upsetsLoseAndDoubleNothing(t, newFleet(t), cases.Wait) })
	cases.Wait()
}

// Every setting is the default. It waits to be alone before it kills a broker.
func upsetsLoseAndDoubleNothing(t *testing.T, f *fleet, beAlone func()) {
	t.Logf("-seed %d -upsets %d", *seed, *upsets)
	m, random := newModel(*seed), rand.New(rand.NewPCG(*seed, 3))
	finish := f.load(m)
	recovers := func(what string, instances ...*instance) {
		t.Helper()
		began := time.Now()
		f.share(instances...)
		shared := time.Since(began)
		f.advances(instances[0])
		t.Logf("after %s, every shard had a checkpoint in %.1f s, and rows came in %.1f s", what, shared.Seconds(), time.Since(began).Seconds())
	}
	a := f.join()
	recovers("the start", a)
	b, c := f.join(), f.join()
	recovers("two more joined", a, b, c)
	b.freeze()
	recovers("SIGSTOP", a, c)
	b.thaw()
	recovers("SIGCONT", a, b, c)
	a.kill()
	recovers("kill -9", b, c)
	beAlone()
	restore := f.loseBroker(1 + random.IntN(3))
	time.Sleep(3 * time.Second) // for the rows that were on their way
	recovers("3 s without a broker", b, c)
	restore()

	instances := []*instance{b, c}
	for range *upsets {
		instances = f.upset(random, instances)
	}
	finish()
	f.ends(m, instances...)
	t.Logf("%d records, %d of them late", m.records, len(m.late))

	calm := newFleet(t)
	calm.topic = f.topic
	calm.ends(m, calm.start())
}

// upset does something to a cluster, which may not have got over the last thing, and returns its instances.
func (f *fleet) upset(random *rand.Rand, instances []*instance) []*instance {
	pause := func(most time.Duration) { time.Sleep(time.Duration(random.Int64N(int64(most)))) }
	pause(4 * time.Second)
	i := random.IntN(len(instances))
	if !instances[i].running() {
		f.t.Fatalf("an instance has stopped by itself:\n%s", instances[i].log())
	}
	switch kind := random.IntN(10); {
	case len(instances) == 1 || kind < 3 && len(instances) < inPartitions+1:
		return append(instances, f.join())
	case kind < 5:
		instances[i].kill()
	case kind < 6:
		instances[i].until(instances[i].serves) // and so handles signals
		instances[i].stop()
	case kind < 9:
		instances[i].freeze()
		pause(15 * time.Second)
		instances[i].thaw()
		return instances
	default:
		restore := f.loseBroker(1 + random.IntN(3))
		pause(15 * time.Second)
		restore()
		return instances
	}
	return slices.Delete(instances, i, i+1)
}

func (in *instance) serves() string {
	if err := in.get("/healthz", func(*http.Response) error { return nil }); err != nil {
		return err.Error()
	}
	return ""
}

func stateCarriesThereAndBack(_ *testing.T, f *fleet) {
	m := newModel(*seed)
	finish := f.load(m)
	alone := f.start("--parallelism=3")
	f.advances(alone)
	alone.stop()

	a, b := f.join(), f.join()
	f.share(a, b)
	f.advances(a)
	a.stop()
	b.stop()
	// With nobody there to object, it is the consumer group that tells state which is missing or stale.
	f.join("--set=checkpoint.url=elsewhere").refuses(f.group)
	f.run("--set=checkpoint.url=", "--state="+alone.state).refuses("older than what it has committed")

	alone = f.start()
	alone.until(func() string {
		if _, err := os.Stat(f.path("shared/cluster.json")); err == nil {
			return "the state is still a cluster's"
		}
		return ""
	})
	f.advances(alone)
	alone.stop()

	a, b = f.join("--set=cluster.shards=3"), f.join("--set=cluster.shards=3")
	f.advances(a)
	finish()
	f.ends(m, a, b)
}

func strangersAreRefused(t *testing.T, f *fleet) {
	ours, other := f.binary, build(t, "shared", "15m", "30m")
	m := newModel(*seed)
	finish := f.load(m)
	f.command("check", "--cluster").succeeds()
	a, b := f.join(), f.join()
	f.share(a, b)

	f.binary = other
	f.join().refuses("job.yaml")
	f.command("check", "--cluster").refuses("quarters")
	f.binary = ours
	f.join("--set=checkpoint.url=elsewhere").refuses("checkpoint.url")
	f.join("--set=sources.orders.watermark.bound=1s").refuses("watermark of source orders")
	f.join("--set=cluster.shards=2").refuses("cluster.shards is 2", "has 4")
	f.join("--out=late_topic=late.jsonl").refuses("late_topic", "cannot be fenced")
	f.start().refuses("running as a cluster", "--cluster")
	f.start("--set=checkpoint.url=elsewhere").refuses(f.group)

	f.share(a, b)
	f.command("check", "--cluster").succeeds()
	f.command("check").succeeds()
	f.command("status", "--state="+a.state).succeeds().said("one of 2", "owns 2 of 4 shards", f.topic)
	check(a.get("/metrics", func(r *http.Response) error {
		metrics, err := io.ReadAll(r.Body)
		if !strings.Contains(string(metrics), `shard="`) {
			t.Errorf("no metric is about a shard:\n%s", metrics)
		}
		return err
	}))
	f.advances(a)
	finish()
	f.ends(m, a, b)
}

// The sleeper wakes with its old preview in hand, after another instance has written the final row and gone.
func sleeperWritesNothingStale(_ *testing.T, f *fleet) {
	minutes, drain := f.committed("minutes")
	sleeper := f.join(soonIdle)
	f.send(0, "10:1")
	sleeper.await(f.table("minutes"), "a|60|1")
	f.send(0, "20:2")
	time.Sleep(500 * time.Millisecond)
	sleeper.freeze()

	other := f.join(soonIdle)
	f.send(0, "30:4")
	other.await(f.table("minutes"), "a|60|7")
	f.send(0, "80:8")
	other.await(minutes, "a|60|7")
	other.await(f.table("minutes"), "a|60|7", "a|120|8")
	other.stop()

	sleeper.thaw()
	f.send(0, "140:16")
	sleeper.until(func() string {
		if rows := f.table("minutes").rows(); !slices.Contains(rows, "a|60|7") {
			f.t.Fatalf("the table went back to %q", rows)
		}
		return f.table("minutes").differs([]string{"a|60|7", "a|120|8", "a|180|16"})
	})
	sleeper.await(minutes, "a|60|7", "a|120|8")
	sleeper.stop()
	drain()
	f.expect(minutes, "a|60|7", "a|120|8")
}

func silenceIsShared(_ *testing.T, f *fleet) {
	minutes, _ := f.committed("minutes")
	late, _ := f.committed("late")
	a, b, c := f.join(soonIdle), f.join(soonIdle), f.join(soonIdle)
	f.send(0, "10:1")
	a.await(f.table("minutes"), "a|60|1")
	f.send(3, "20:2")
	a.await(f.table("minutes"), "a|60|3")
	f.expect(minutes) // those were previews

	a.until(func() string { // one busy partition does not wait for the silent ones
		f.send(2, "130:0")
		return minutes.differs([]string{"a|60|3"})
	})
	a.await(f.table("minutes"), "a|60|3", "a|180|0")
	f.send(1, "30:8")
	a.await(late, orders("30:8")...)
	for _, in := range []*instance{a, b, c} {
		in.stop()
	}
	f.expect(f.table("minutes"), "a|60|3", "a|180|0")
}

func alignmentIsShared(_ *testing.T, f *fleet) {
	args := []string{"--set=sources.orders.watermark.alignment.group=all", "--set=sources.orders.watermark.alignment.max_drift=1m"}
	a, b := f.join(args...), f.join(args...)
	var ahead status.Partition
	await := func(want func() bool) {
		a.until(func() string {
			for _, in := range []*instance{a, b} {
				report, _ := in.report() // it may not serve yet
				for _, source := range report.Sources {
					if i := slices.IndexFunc(source.Partitions, func(p status.Partition) bool { return p.Number == 3 }); i >= 0 {
						ahead = source.Partitions[i]
					}
				}
			}
			if want() {
				return ""
			}
			return fmt.Sprintf("the partition that is ahead is %+v", ahead)
		})
	}
	sendToOthers := func(script string) {
		for partition := range 3 {
			f.send(partition, script)
		}
	}
	const events = 2000 // several batches
	var script strings.Builder
	for i := range events {
		fmt.Fprintf(&script, "%d:1 ", 1000*(1+i))
	}
	sendToOthers("10:1")
	f.send(3, script.String())
	await(func() bool { return ahead.State == status.Paused && ahead.Offset > 0 && ahead.Offset < events })
	sendToOthers(fmt.Sprint(1000*events, ":1"))
	await(func() bool { return ahead.Offset == events })
}
