package database_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

var table = connector.Table{Columns: []connector.Column{{Name: "k", Type: connector.Int}, {Name: "v", Type: connector.Text}}, Key: []int{0}}

// row is a delete if v is empty.
func row(k int, v string) connector.Row {
	key := rowwire.AppendInt(nil, int64(k))
	if v == "" {
		return connector.Row{Key: key}
	}
	return connector.Row{Key: key, Value: rowwire.AppendText(slices.Clone(key), v)}
}

type storeFunc func(context.Context, []connector.Row) error

func (f storeFunc) Apply(ctx context.Context, rows []connector.Row) error { return f(ctx, rows) }

func (storeFunc) Close() error { return nil }

func write(ctx context.Context, store storeFunc, size int, skip func([]byte) error, rows ...connector.Row) (log string, err error) {
	var buffer bytes.Buffer
	var chunks connector.Rows
	for _, row := range rows {
		chunks = append(chunks, connector.AppendRow(nil, row))
	}
	env := connector.SinkEnv{Env: connector.Env{Name: "db", Log: slog.New(slog.NewTextHandler(&buffer, nil))}, Table: table, Skip: skip}
	err = database.NewWriter(store, &config.Sink{Batch: config.Batch{Size: size}}, env).Write(ctx, 1, chunks)
	return buffer.String(), err
}

func rejectBad(_ context.Context, rows []connector.Row) error {
	if slices.ContainsFunc(rows, func(r connector.Row) bool { return bytes.HasSuffix(r.Value, []byte("bad")) }) {
		return &database.Rejection{Column: "v", Cause: errors.New("too bad")}
	}
	return nil
}

func TestEachKeyEndsWithItsLastRowWhateverFails(t *testing.T) {
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			var rows []connector.Row
			last := map[int]string{}
			for i := range random.IntN(200) {
				k, v := random.IntN(60)-30, []string{"", "bad", fmt.Sprint(i), fmt.Sprint(i)}[random.IntN(4)]
				rows, last[k] = append(rows, row(k, v)), v
			}
			var want, got []connector.Row
			var wantSkipped, skipped []string
			for _, k := range slices.Sorted(maps.Keys(last)) {
				if last[k] == "bad" {
					wantSkipped = append(wantSkipped, fmt.Sprintf(`{"reason":"column v: too bad","key":{"k":%d},"row":{"k":%[1]d,"v":"bad"}}`+"\n", k))
				} else {
					want = append(want, row(k, last[k]))
				}
			}
			size := 1 + random.IntN(20)
			store := func(ctx context.Context, batch []connector.Row) error {
				if len(batch) > size {
					t.Errorf("seed %d: a batch of %d", seed, len(batch))
				}
				switch random.IntN(5) {
				case 0:
					return errors.New("deadlock")
				case 1:
					<-ctx.Done()
					return ctx.Err()
				}
				err := rejectBad(ctx, batch)
				if err == nil {
					got = append(got, batch...)
				}
				return err
			}
			_, err := write(t.Context(), store, size, func(line []byte) error { skipped = append(skipped, string(line)); return nil }, rows...)
			sameBytes := cmp.Comparer(bytes.Equal)
			if diff := cmp.Diff(want, got, sameBytes) + cmp.Diff(wantSkipped, skipped); diff != "" || err != nil {
				t.Errorf("seed %d: %v (-want +got):\n%s", seed, err, diff)
			}
		})
	}
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	var sizes []int
	store := func(_ context.Context, batch []connector.Row) error { sizes = append(sizes, len(batch)); return nil }
	third, huge := strings.Repeat("x", 400<<10), strings.Repeat("x", 2<<20)
	_, err := write(t.Context(), store, 1000, nil, row(1, third), row(2, third), row(3, third), row(4, huge), row(5, "x"))
	if diff := cmp.Diff([]int{2, 1, 1, 1}, sizes); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestWhatStops(t *testing.T) {
	_, err := write(t.Context(), rejectBad, 10, nil, row(1, "a"), row(2, "bad"), row(3, "c"))
	for _, part := range []string{`{"k":2}`, "column v: too bad", "--set sinks.db.on_error=skip"} {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("%v lacks %q", err, part)
		}
	}
	cause := errors.New("cause")
	if _, err := write(t.Context(), rejectBad, 10, func([]byte) error { return cause }, row(1, "bad")); !errors.Is(err, cause) {
		t.Errorf("a row that could not be kept aside gave %v", err)
	}
	dropped := func(context.Context, []connector.Row) error { return &database.Permanent{Cause: cause} }
	if _, err := write(t.Context(), dropped, 10, func([]byte) error { return nil }, row(1, "a")); !errors.Is(err, cause) {
		t.Errorf("a permanent failure gave %v", err)
	}
}

func TestOutageIsRetriedAndLoggedSparingly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
		defer cancel()
		tries := 0
		log, err := write(ctx, func(context.Context, []connector.Row) error { tries++; return errors.New("refused") }, 10, nil, row(1, "a"))
		if !errors.Is(err, context.DeadlineExceeded) || strings.Count(log, "error=refused") != 4 || tries < 100 || tries > 150 {
			t.Errorf("%v after %d tries:\n%s", err, tries, log)
		}
	})
}

func TestSlowStoreIsGivenLonger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, err := write(t.Context(), func(ctx context.Context, _ []connector.Row) error {
			select {
			case <-ctx.Done():
			case <-time.After(3 * time.Minute):
			}
			return ctx.Err()
		}, 10, nil, row(1, "a"))
		if err != nil || !strings.Contains(log, "no answer within 20s") || !strings.Contains(log, "takes rows again") {
			t.Errorf("%v:\n%s", err, log)
		}
	})
}

func TestReach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refused := errors.New("refused")
		var log strings.Builder
		first, restored := connector.Env{}, connector.Env{State: connector.State{Checkpoint: 1}, Log: slog.New(slog.NewTextHandler(&log, nil))}
		for _, test := range []struct {
			failure, want error
			lasts, takes  time.Duration
			env           connector.Env
		}{
			{refused, nil, time.Second, 2 * time.Second, first},
			{refused, refused, time.Hour, 5 * time.Second, first},
			{&database.Permanent{Cause: refused}, refused, time.Hour, 0, first},
			{refused, nil, time.Hour, time.Hour + time.Second, restored},
			{refused, context.DeadlineExceeded, 3 * time.Hour, 2 * time.Hour, restored},
			{&database.Permanent{Cause: refused}, refused, time.Hour, 0, restored},
			{refused, refused, time.Hour, 5 * time.Second, connector.Env{State: restored.State, DryRun: true}},
		} {
			start := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Hour)
			err := database.Reach(ctx, test.env, func(context.Context) error {
				if time.Since(start) < test.lasts {
					return test.failure
				}
				return nil
			})
			cancel()
			if took := time.Since(start); !errors.Is(err, test.want) || took > test.takes {
				t.Errorf("%+v: got %v after %v", test, err, took)
			}
		}
		if lines := strings.Count(log.String(), "waiting for the database"); lines < 300 || lines > 360 {
			t.Errorf("three hours of waiting logged %d lines, want one in about 30 s", lines)
		}
	})
}
