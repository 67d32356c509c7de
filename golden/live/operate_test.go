package live

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

func TestCheckFindsMistakesAndChangesNothing(t *testing.T) {
	w := newSums(t, 1)
	w.untouched(".", func() { w.command("check").succeeds() })
	if tables := w.db.Rows("SHOW TABLES"); len(tables) > 0 {
		t.Errorf("check created %v", tables)
	}
	w.expect(w.offsets())
	w.command("check", "--set=sources.orders.kafka.topic="+w.topic+"-missing").refuses(w.topic + "-missing")
	w.db.Exec("CREATE TABLE keyless (category VARBINARY(255), window_end BIGINT, amount BIGINT)")
	w.command("check", "--set=sinks.minutes_table.mysql.table=keyless").refuses("ALTER TABLE")

	w.begin().stop()
	w.untouched(".", func() { w.command("check").succeeds() })
	job := w.run()
	w.send(0, "80:4 130:0")
	job.await(w.table("minutes"), "a|60|1", "a|120|6")
	w.command("check").succeeds()
	w.send(0, "190:0")
	job.await(w.file("minutes"), "a|60|1", "a|120|6", "a|180|0")
}

func TestRunningJobIsHealthyAndReady(t *testing.T) {
	w := newSums(t, 1)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	check(listener.Close())
	job := w.command("run", "--http", address)
	for _, path := range []string{"/healthz", "/readyz"} {
		job.until(func() string {
			response, err := (&http.Client{Timeout: patience}).Get("http://" + address + path)
			if err != nil {
				return err.Error()
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return path + ": " + response.Status
			}
			return ""
		})
	}
	job.stop()
}

func TestRestartWaitsForServers(t *testing.T) {
	w := newSums(t, 1)
	w.begin().stop()
	down := must(net.Listen("tcp", "127.0.0.1:0"))
	defer down.Close()
	go func() {
		for conn, err := down.Accept(); err == nil; conn, err = down.Accept() {
			conn.Close()
		}
	}()
	dsn := must(mysql.ParseDSN(w.db.DSN))
	dsn.Passwd += "-wrong"
	w.run("--set=sinks.minutes_table.mysql.dsn=" + dsn.FormatDSN()).refuses("Access denied")
	dsn.Addr = down.Addr().String()
	for line, setting := range map[string]string{
		"waiting for Kafka":        "sources.orders.kafka.brokers=" + dsn.Addr,
		"waiting for the database": "sinks.minutes_table.mysql.dsn=" + dsn.FormatDSN(),
	} {
		job := w.run("--set", setting)
		job.until(func() string {
			if !strings.Contains(job.log(), line) {
				return "the job did not say " + line
			}
			return ""
		})
		job.stop()
	}
}

func TestPasswordIsNeverShown(t *testing.T) {
	w := newSums(t, 1)
	dsn := must(mysql.ParseDSN(w.db.DSN))
	if dsn.Passwd == "" {
		t.Skip("the server has no password")
	}
	texts := []string{w.begin().stop().log(), w.command("check").succeeds().log()}
	dsn.Passwd += "-wrong"
	for _, mistake := range []string{dsn.FormatDSN(), dsn.User + ":" + dsn.Passwd + "@tcp(" + dsn.Addr} {
		w.env = []string{"DSN=" + mistake}
		texts = append(texts, w.command("check").refuses("minutes_table").log(), w.run().refuses("minutes_table").log())
	}
	for _, content := range w.contents(".") {
		texts = append(texts, content)
	}
	for _, text := range texts {
		if strings.Contains(text, strings.TrimSuffix(dsn.Passwd, "-wrong")) {
			t.Errorf("the password is in %.2000q", text)
		}
	}
}

// BenchmarkRestart times a killed job from its start until it has passed on a record that was waiting.
func BenchmarkRestart(b *testing.B) {
	w := newWorld(b, kafkatest.Real(b), mysqltest.New(b), "sums", 1)
	job := w.begin()
	var late []string
	for b.Loop() {
		b.StopTimer()
		job.kill()
		event := fmt.Sprint("20:", len(late))
		w.send(0, event)
		late = append(late, orders(event)...)
		b.StartTimer()
		job = w.run()
		job.await(w.late(), late...)
	}
}
