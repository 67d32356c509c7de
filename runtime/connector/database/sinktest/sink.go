package sinktest

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// A Sink is one under test. A store's own tests may use it too, and change its settings before they open it.
type Sink struct {
	Place    Place
	Settings config.Sink
	Env      connector.SinkEnv
	Writer   connector.Writer // the last that was opened
	Log      Log

	t          testing.TB
	open       connector.OpenSink
	checkpoint uint64
}

// New returns a sink called db, not yet open, on a fresh place called t.
func (s Store) New(t testing.TB, table connector.Table) *Sink {
	t.Helper()
	return s.named(t, "t", table)
}

func (s Store) named(t testing.TB, name string, table connector.Table) *Sink {
	t.Helper()
	sink := &Sink{Place: s.Fresh(t, name), t: t, open: s.Open}
	sink.Env = connector.SinkEnv{Env: connector.Env{Name: "db", Log: slog.New(slog.NewTextHandler(&sink.Log, nil))}, Table: table}
	sink.aim(sink.Place.Address, "")
	return sink
}

func (s *Sink) aim(address, password string) {
	s.Settings = s.Place.Settings(address, password)
	s.Settings.Batch.Size = 1000
}

// TryOpen opens the sink, as each start of a job does. On a busy machine a server may miss the few seconds that a start gives it.
func (s *Sink) TryOpen() error {
	for deadline := time.Now().Add(time.Minute); ; {
		if err := s.openUntil(s.t.Context()); !errors.Is(err, database.ErrNoAnswer) || time.Now().After(deadline) {
			return err
		}
	}
}

func (s *Sink) openUntil(ctx context.Context) error {
	sink, err := s.open(ctx, &s.Settings, s.Env)
	if err == nil {
		s.Writer = sink.(connector.Writer)
		s.t.Cleanup(func() { sink.Close() })
	}
	return err
}

// Open is TryOpen that must succeed.
func (s *Sink) Open() *Sink {
	s.t.Helper()
	if err := s.TryOpen(); err != nil {
		s.t.Fatal(err)
	}
	return s
}

// TryWrite writes rows as the next checkpoint's.
func (s *Sink) TryWrite(rows ...connector.Row) error {
	s.checkpoint++
	return s.replay(s.t.Context(), rows)
}

// replay writes rows as the current checkpoint's.
func (s *Sink) replay(ctx context.Context, rows []connector.Row) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return s.Writer.Write(ctx, s.checkpoint, Rows(rows...))
}

// Write is TryWrite that must succeed.
func (s *Sink) Write(rows ...connector.Row) {
	s.t.Helper()
	if err := s.TryWrite(rows...); err != nil {
		s.t.Fatalf("%v\n%s", err, &s.Log)
	}
}

// Row encodes a value for each column.
func (s *Sink) Row(values ...any) connector.Row { return Row(s.Env.Table, values...) }

// Deletion deletes the row that starts with these values, which include its key.
func (s *Sink) Deletion(values ...any) connector.Row { return connector.Row{Key: s.Row(values...).Key} }

// Expect requires that the store holds exactly these rows.
func (s *Sink) Expect(rows ...[]any) {
	s.t.Helper()
	var want, got []string
	for _, row := range rows {
		want = append(want, show(row))
	}
	for _, row := range s.Place.Read(s.Env.Table) {
		for i, cell := range row {
			if cell == nil {
				continue
			}
			var err error
			if row[i], err = parse(s.Env.Table.Columns[i], cell.(string)); err != nil {
				s.t.Fatalf("column %s: %v", s.Env.Table.Columns[i].Name, err)
			}
		}
		got = append(got, show(row))
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("the stored rows (-want +got):\n%s", diff)
	}
}

// Mentions requires an error with all these parts.
func Mentions(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("want an error with %q, got %v", part, err)
		}
	}
}

// A Log is what a sink has logged.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
