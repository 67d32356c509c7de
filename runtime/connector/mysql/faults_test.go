package mysql_test

import (
	"bytes"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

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
			f.t.Fatalf("still waiting; the log is:\n%s", &f.Log)
		}
	}
}

func TestClosedIdleConnectionIsReopenedQuietly(t *testing.T) {
	f := setUp(t, sums).open()
	f.Write(f.Row("a", 1))
	f.Exec("KILL " + f.Rows("SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id != CONNECTION_ID()")[0])
	f.awaitConnections(0)
	f.Write(f.Row("b", 2))
	f.expect("SELECT k FROM t ORDER BY k", "a", "b")
	if log := f.Log.String(); strings.Contains(log, "WARN") {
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
	f.Intercept(func(packet []byte, _, _ net.Conn) bool {
		// The same length, so that the packet's header holds.
		const writable = "innodb_lock_wait_timeout = 10"
		if at := bytes.Index(packet, []byte(writable)); at >= 0 && demotions.Add(1) <= 2 {
			copy(packet[at:], readOnly+strings.Repeat(" ", len(writable)-len(readOnly)))
		}
		return true
	})
	f.Exec("CREATE TABLE t (k VARBINARY(9) PRIMARY KEY, v INT)")
	f.open().Write(f.Row("a", 1))
	f.expect("SELECT k FROM t", "a")
	if log := f.Log.String(); !strings.Contains(log, "READ ONLY") {
		t.Errorf("the log lacks the cause:\n%s", log)
	}
}

func TestDeadlockIsRetried(t *testing.T) {
	f := setUp(t, sums).open()
	f.Write(f.Row("a", 0), f.Row("b", 0), f.Row("c", 0), f.Row("d", 0), f.Row("e", 0))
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
	go func() { written <- f.TryWrite(f.Row("a", 1), f.Row("b", 1)) }()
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
	f.Env.Skip = func(line []byte) error { t.Errorf("skipped %s", line); return nil }
	f.open().Exec("DROP TABLE t")
	mentions(t, f.TryWrite(f.Row("a", 1)), "doesn't exist", "next start")
}
