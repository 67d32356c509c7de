package observed

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

// diagnosed waits for a summary, and for the advice of a finding, that match their patterns.
func (b *browser) diagnosed(summary, code, advice string) {
	b.t.Helper()
	b.await("#summary", summary)
	b.await(fmt.Sprintf("[data-code=%s] .advice", code), advice)
}

// cleared waits until the diagnosis has nothing that a selector matches.
func (b *browser) cleared(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf("#diagnosis:not(:has(%s))", selector), "")
}

func TestSilentPartition(t *testing.T) {
	s := newShop(t)
	for partition := range partitions {
		s.sell(partition, Order{ID: int64(-partition), Category: "books", At: time.Now().Add(-time.Minute)})
	}
	s.trade(func(partition int, o Order) {
		if s.pay(partition, o); partition != 1 {
			s.send("orders", partition, o)
		}
	})
	s.start()
	s.diagnosed(`window of (demand|revenue) .* waits for orders partition 1, silent for .* to go idle at`, "silent-partition", `idle_timeout`)
	s.await("#source-orders tbody tr:nth-child(2)", `(?s)caught up.*lowest watermark · idle in \d+s`)
	s.keep("silent")

	s.trade(s.sell)
	s.cleared("[data-code=silent-partition]")
	s.await("#results li", `(?s)planning.*"category":"books"`)

	s.stop()
	s.await("#outage", "does not answer")
	s.keep("stopped")
}

func TestSlowGoSink(t *testing.T) {
	s := newShop(t)
	s.job.Sinks.Planning.OnRow(func(Total, time.Time) error {
		s.dawdle(50 * time.Millisecond)
		return nil
	})
	for i := range 3000 {
		s.sell(i%partitions, Order{ID: int64(-i), Category: fmt.Sprint("niche ", i), At: time.Now().Add(-time.Minute)})
	}
	s.flush()
	s.trade(s.sell)
	s.start()
	s.diagnosed(`Sink planning is the bottleneck`, "slow-sink", `write fewer rows`)
	s.await(".node[data-level]", `(?s)planning.*go sink.*([89]\d|100)%`)
	s.keep("slow")
}

func TestSlowKafkaSink(t *testing.T) {
	slow := kafkatest.Embedded(t, kfake.SeedTopics(1, "ledger"))
	s := newShop(t)
	s.job.Options.Set = append(s.job.Options.Set, "sinks.ledger.kafka.brokers="+slow.Brokers[0])
	slow.Fake.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		slow.Fake.SleepControl(func() { s.dawdle(4 * time.Second) })
		return nil, nil, false
	})
	s.trade(s.sell)
	s.start()
	s.diagnosed(`Sink ledger is the bottleneck.* rows have waited for`, "slow-sink", `the store's load`)
	s.await("#sinks tr", `(?s)ledger.*for \d`)
	s.keep("slow")
}

func TestProducerEightHoursFast(t *testing.T) {
	s := newShop(t, "sources.orders.max_invalid=100%")
	s.trade(func(partition int, o Order) {
		s.pay(partition, o)
		o.At = o.At.Add(8 * time.Hour)
		s.send("orders", partition, o)
	})
	s.start()
	s.diagnosed(`orders are 8h ahead of .* looks like a time zone`, "skew", `local time`)
	s.await("[data-alert=skew]", `firing for`)
	s.await("#invalid .reason", `max_future`)
	s.keep("fast")
}

// A stalledStore commits nothing until it is mended.
type stalledStore struct {
	checkpoint.Store
	gate sync.RWMutex
}

func (s *stalledStore) Commit(deltas ...*checkpoint.Delta) error {
	s.gate.RLock()
	defer s.gate.RUnlock()
	return s.Store.Commit(deltas...)
}

func TestFailingCheckpoint(t *testing.T) {
	s := newShop(t, "checkpoint.timeout=500ms", "checkpoint.tolerable_failures=1000")
	store := &stalledStore{Store: s.job.Options.Store}
	s.job.Options.Store = store
	s.trade(s.sell)
	s.start()
	s.await("#checkpoints", `[1-9]\d* complete`)

	store.gate.Lock()
	mend := sync.OnceFunc(store.gate.Unlock)
	defer mend()
	s.diagnosed(`checkpoint has timed out \d+ times after 500ms`, "checkpoint", `checkpoint.timeout`)
	s.await("[data-alert=checkpoint_failures]", `firing for`)
	s.await("#checkpoints", `\d+ timed out`)
	s.keep("failing")

	mend()
	s.cleared("[data-code=checkpoint], [data-alert=checkpoint_failures]")
}

func TestRecordsStayText(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)><b>bold</b>\n</pre><script>alert(2)</script>"
	s := newShop(t, "sources.orders.max_invalid=100%")
	now := time.Now()
	s.sell(0, Order{ID: -1, Category: markup, At: now.Add(-time.Hour)})
	s.sell(0, Order{ID: -2, Category: markup, At: now})
	s.sell(0, Order{ID: -3, Category: markup, At: now.Add(-time.Hour)})
	s.flush()
	s.kafka.Produce("orders", 0, markup)
	s.trade(func(partition int, o Order) {
		o.Category = markup
		s.sell(partition, o)
	})
	s.start()

	// JSON may escape angle brackets, and must escape line breaks.
	const inJSON = `"category":"(<|\\u003c)img src=x .*bold.*\\n.*alert\(2\)`
	s.await("#results pre", inJSON)
	s.await("#late pre", inJSON)
	s.await("#invalid pre", "bold")
	if got := s.texts("#invalid pre"); !slices.Contains(got, markup) {
		t.Errorf("the invalid records read %q, want %q", got, markup)
	}
	if got := s.texts("main :is(img, b, script)"); len(got) > 0 {
		t.Errorf("records have become %d elements", len(got))
	}
	if text := s.texts("#diagnosis")[0]; strings.Contains(text, "bold") {
		t.Errorf("the diagnosis quotes a record:\n%s", text)
	}
	s.keep("text")
}
