package sinktest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// atEachStep calls round with a hook that is set on the first packet, then on the second, and so on, until one never comes.
func atEachStep(t *testing.T, s *Sink, hook Hook, round func(step int, trip func(write func()) bool)) {
	var wire tripwire
	s.Intercept(func(packet []byte, sink, server net.Conn) bool { return !wire.trips() || hook(packet, sink, server) })
	for step, tripped := 1, true; tripped && !t.Failed(); step++ {
		round(step, func(write func()) bool {
			wire.set(step)
			write()
			if tripped = wire.clear(); !tripped && step == 1 {
				t.Fatal("nothing went through the proxy")
			}
			return tripped
		})
	}
}

// crashAtEachStep ends a write of several batches, and has a new sink write the same checkpoint again.
func crashAtEachStep(t *testing.T, store Store) {
	s := store.New(t, sums)
	var crash atomic.Value
	atEachStep(t, s, func(packet []byte, _, server net.Conn) bool {
		deliver(packet, server)
		crash.Load().(context.CancelFunc)()
		return false
	}, func(step int, trip func(func()) bool) {
		s.Settings.Batch.Size = 2
		s.Open().Write(s.Row("a", 0), s.Row("gone", 0))
		rows := []connector.Row{s.Row("a", 1), s.Row("a", 3), s.Row("b", step), s.Deletion("gone"), s.Row("a", 7)}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		crash.Store(cancel)
		s.checkpoint++
		trip(func() { _ = s.replay(ctx, rows) })
		if err := s.Open().replay(t.Context(), rows); err != nil {
			t.Fatal(err)
		}
		s.Expect([]any{"a", 7}, []any{"b", step})
	})
}

// cutAtEachStep lets a request take effect without the sink hearing of it.
func cutAtEachStep(t *testing.T, store Store) {
	s := store.New(t, sums)
	atEachStep(t, s, func(packet []byte, _, server net.Conn) bool {
		server.(*serverConn).muted.Store(true) // if the sink were cut off first, its retry would race with the request
		deliver(packet, server)
		return false
	}, func(step int, trip func(func()) bool) {
		s.Open().Write(s.Row("a", 0), s.Row("b", 0))
		trip(func() { s.Write(s.Row("a", step), s.Deletion("b")) })
		s.Expect([]any{"a", step})
	})
	if log := s.Log.String(); strings.Contains(log, "WARN") {
		t.Errorf("one cut connection is routine, but it warned:\n%s", log)
	}
}

// abandonedAttemptLoses holds a request up in the network until its sink has gone and another has written newer rows.
func abandonedAttemptLoses(t *testing.T, store Store) {
	s := store.New(t, sums)
	var giveUp atomic.Value
	held := make(chan func(), 1)
	atEachStep(t, s, func(packet []byte, sink, server net.Conn) bool {
		_ = sink.SetReadDeadline(time.Now().Add(50 * time.Millisecond))
		rest, _ := io.ReadAll(sink) // of the same request
		giveUp.Load().(context.CancelFunc)()
		held <- func() { deliver(append(packet, rest...), server) }
		_ = sink.SetReadDeadline(time.Time{})
		_, _ = io.Copy(io.Discard, sink) // the connection hangs until the sink leaves it
		return false
	}, func(step int, trip func(func()) bool) {
		s.Open().Write(s.Row("a", 0), s.Row("b", 0), s.Row("c", 0))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		giveUp.Store(cancel)
		s.checkpoint++
		var err error
		if !trip(func() { err = s.replay(ctx, []connector.Row{s.Row("a", -1), s.Row("b", -1), s.Deletion("c")}) }) {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Errorf("a write that hangs must end with its context, got %v", err)
		}
		arrive := sync.OnceFunc(<-held)
		defer time.AfterFunc(500*time.Millisecond, arrive).Stop() // newer rows may have to wait for its locks
		s.Open().Write(s.Row("a", step), s.Deletion("b"), s.Row("c", step))
		arrive()
		s.Expect([]any{"a", step}, []any{"c", step})
	})
}

func outageIsWaitedOut(t *testing.T, store Store) {
	s := store.New(t, sums)
	var down atomic.Bool
	s.Intercept(func(_ []byte, _, server net.Conn) bool {
		if down.Load() {
			server.Close()
			return false
		}
		return true
	})
	s.Open().Write(s.Row("a", 1), s.Row("b", 1))
	down.Store(true)
	written := make(chan error, 1)
	go func() { written <- s.TryWrite(s.Row("a", 2), s.Deletion("b")) }()
	status := s.Writer.(connector.Troubled)
	for status.Trouble() == "" {
		select {
		case err := <-written:
			t.Fatalf("the write ended during the outage, with no trouble reported: %v", err)
		case <-time.After(5 * time.Millisecond):
		}
	}
	down.Store(false)
	if err := <-written; err != nil || status.Trouble() != "" {
		t.Fatalf("after the outage: error %v, trouble %q", err, status.Trouble())
	}
	s.Expect([]any{"a", 2})
	if log := s.Log.String(); strings.Count(log, "level=WARN") != 1 {
		t.Errorf("want one warning, got:\n%s", log)
	}
}

func secretsStayHidden(t *testing.T, store Store) {
	s := store.New(t, sums)
	cut := s.proxy(func(_ []byte, _, server net.Conn) bool { server.Close(); return false })
	for _, address := range []string{s.Place.Address, cut} {
		s.aim(address, "wrong-s3cret")
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		err := s.openUntil(ctx)
		cancel()
		if err == nil && address == cut {
			t.Error("it opened without a server")
		}
		if shown := fmt.Sprint(err, &s.Log); strings.Contains(shown, "s3cret") {
			t.Errorf("the password shows: %s", shown)
		}
	}
}

func checkChangesNothing(t *testing.T, store Store) {
	s := store.New(t, Keyed(column{Type: connector.Text, Nullable: true}, integer))
	s.Env.DryRun = true
	if s.Open(); s.Place.Exists() {
		t.Error("checking created something")
	}
	s.Env.DryRun = false
	s.Open().Write(s.Row("a", 1))
	running := s.Writer
	s.Env.DryRun = true
	s.Open().Expect([]any{"a", 1})
	s.Writer = running // a job that runs meanwhile goes on
	s.Write(s.Row("a", 2))
	s.Expect([]any{"a", 2})
}
