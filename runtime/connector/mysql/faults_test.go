package mysql_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/streamgen/streamgen/runtime/connector"
)

// intercept puts a proxy before the server. It passes each packet from the sink on, unless hook returns false:
// then the sink is cut off, and the connection to the server is the hook's.
func (f *fixture) intercept(hook func(packet []byte, sink, server net.Conn) bool) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { listener.Close() })
	var address string
	f.change(func(c *driver.Config) { address, c.Addr = c.Addr, listener.Addr().String() })
	serve := func(sink net.Conn) {
		defer sink.Close()
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(sink, server)
			sink.Close()
		}()
		buffer := make([]byte, 1<<16)
		for err == nil {
			var n int
			if n, err = sink.Read(buffer); err == nil {
				if !hook(buffer[:n], sink, server) {
					return
				}
				_, err = server.Write(buffer[:n])
			}
		}
		server.Close()
	}
	go func() {
		for {
			sink, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(sink)
		}
	}()
}

func TestCutConnections(t *testing.T) {
	for _, statement := range []string{"BEGIN", "INSERT", "DELETE", "COMMIT"} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, sums)
			var cuts atomic.Int32
			f.intercept(func(packet []byte, sink, server net.Conn) bool {
				if !bytes.Contains(packet, []byte(statement)) || cuts.Add(-1) < 0 {
					return true
				}
				sink.Close()
				_, _ = server.Write(packet) // it takes effect, but the sink never hears
				server.Close()
				return false
			})
			f.open().write(f.row("a", 1), f.row("b", 1))
			cuts.Store(3)
			f.write(f.row("a", 2), f.deletion("b"))
			f.expect("SELECT k, v FROM t", "a|2")
			if log := f.log.String(); strings.Count(log, "level=WARN") != 1 {
				t.Errorf("want one warning, got:\n%s", log)
			}
		})
	}
}

func TestStatementThatArrivesLateHasNoEffect(t *testing.T) {
	f := setUp(t, sums)
	release := make(chan func(), 1)
	var held atomic.Bool
	f.intercept(func(packet []byte, _, server net.Conn) bool {
		if !bytes.Contains(packet, []byte("('a',1)")) || held.Swap(true) {
			return true
		}
		release <- func() { _, _ = server.Write(packet); server.Close() }
		return false
	})
	f.open().write(f.row("a", 1))
	f.write(f.row("a", 2))
	(<-release)()
	f.awaitConnections(1)
	f.expect("SELECT v FROM t", "2")
}

func TestHungCommitEndsWithTheContext(t *testing.T) {
	f := setUp(t, sums)
	ctx, cancel := context.WithCancel(t.Context())
	f.intercept(func(packet []byte, sink, server net.Conn) bool {
		if !bytes.Contains(packet, []byte("COMMIT")) {
			return true
		}
		cancel()
		_, _ = io.Copy(io.Discard, sink)
		server.Close()
		return false
	})
	err := f.open().writer.Write(ctx, 1, connector.Rows{connector.AppendRow(nil, f.row("a", 1))})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// awaitConnections waits until the sink has that many.
func (f *fixture) awaitConnections(n int) {
	f.t.Helper()
	f.await(func() bool {
		return len(f.Rows("SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id != CONNECTION_ID()")) == n
	})
}

func (f *fixture) await(done func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(150 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("still waiting; the log is:\n%s", &f.log)
		}
	}
}

func TestClosedIdleConnectionIsReopenedQuietly(t *testing.T) {
	f := setUp(t, sums).open()
	f.write(f.row("a", 1))
	f.Exec("KILL " + f.Rows("SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id != CONNECTION_ID()")[0])
	f.awaitConnections(0)
	f.write(f.row("b", 2))
	f.expect("SELECT k FROM t ORDER BY k", "a", "b")
	if log := f.log.String(); strings.Contains(log, "WARN") {
		t.Errorf("it warned:\n%s", log)
	}
}

func TestReadOnlyServerIsLeftForANewConnection(t *testing.T) {
	f := setUp(t, sums)
	readOnly := "transaction_read_only = 1"
	if strings.Contains(f.Rows("SELECT VERSION()")[0], "MariaDB") {
		readOnly = "tx_read_only = 1"
	}
	var demotions atomic.Int32
	f.intercept(func(packet []byte, _, _ net.Conn) bool {
		// The same length, so that the packet's header holds.
		const writable = "innodb_lock_wait_timeout = 10"
		if at := bytes.Index(packet, []byte(writable)); at >= 0 && demotions.Add(1) <= 2 {
			copy(packet[at:], readOnly+strings.Repeat(" ", len(writable)-len(readOnly)))
		}
		return true
	})
	f.Exec("CREATE TABLE t (k VARBINARY(9) PRIMARY KEY, v INT)")
	f.open().write(f.row("a", 1))
	f.expect("SELECT k FROM t", "a")
	if log := f.log.String(); !strings.Contains(log, "READ ONLY") {
		t.Errorf("the log lacks the cause:\n%s", log)
	}
}

func TestDeadlockIsRetried(t *testing.T) {
	f := setUp(t, sums).open()
	f.write(f.row("a", 0), f.row("b", 0), f.row("c", 0), f.row("d", 0), f.row("e", 0))
	other, err := f.DB.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = other.Rollback() }()
	update := func(keys ...string) {
		for _, key := range keys {
			if _, err := other.Exec("UPDATE t SET v = 9 WHERE k = ?", key); err != nil {
				t.Fatal(err)
			}
		}
	}
	update("b", "c", "d", "e") // the larger transaction survives
	written := make(chan error, 1)
	go func() { written <- f.tryWrite(f.row("a", 1), f.row("b", 1)) }()
	f.await(func() bool {
		return len(f.Rows("SELECT 1 FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT' AND INSTR(trx_query, DATABASE())")) > 0
	})
	update("a")
	if err := errors.Join(other.Commit(), <-written); err != nil {
		t.Fatal(err)
	}
	f.expect("SELECT k, v FROM t WHERE k < 'd' ORDER BY k", "a|1", "b|1", "c|9")
}

func TestDroppedTableStopsAndSkipsNothing(t *testing.T) {
	f := setUp(t, sums)
	f.env.Skip = func(line []byte) error { t.Errorf("skipped %s", line); return nil }
	f.open().Exec("DROP TABLE t")
	mentions(t, f.tryWrite(f.row("a", 1)), "doesn't exist", "next start")
}
