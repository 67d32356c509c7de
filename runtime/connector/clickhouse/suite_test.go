package clickhouse_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/clickhouse"
	"github.com/streamgen/streamgen/runtime/connector/clickhouse/clickhousetest"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
)

var store = sinktest.Store{
	Open:        clickhouse.OpenSink,
	Unfenced:    true,
	Fresh:       func(t testing.TB, name string) sinktest.Place { return place(clickhousetest.New(t), name) },
	HostileName: "or`der'; -- {x:String}\\",
	Precision:   time.Microsecond,
	Refuses:     func(c connector.Column, v any) bool { return c.Type == connector.Time && v.(time.Time).Year() < 1900 },
}

func TestSuite(t *testing.T) { sinktest.Run(t, store) }

func place(db *clickhousetest.Database, name string) sinktest.Place {
	quote := func(name string) string { return "`" + strings.NewReplacer("`", "``", `\`, `\\`).Replace(name) + "`" }
	return sinktest.Place{
		Address: db.URL.Host,
		Settings: func(address, password string) config.Sink {
			dsn := db.URL
			if dsn.Host = address; password != "" {
				dsn.User = url.UserPassword(dsn.User.Username(), password)
			}
			return config.Sink{ClickHouse: &config.Database{DSN: config.Secret(dsn.String()), Table: name}}
		},
		Exists: func() bool { return len(db.Exec("SHOW TABLES")) > 0 },
		Read: func(table connector.Table) [][]any {
			var names []string
			for _, c := range table.Columns {
				if names = append(names, quote(c.Name)); c.Type == connector.Time {
					names[len(names)-1] = "toDateTime64(" + quote(c.Name) + ", 9, 'UTC')"
				}
			}
			return db.Exec("SELECT " + strings.Join(names, ", ") + " FROM " + quote(name) + " FINAL")
		},
	}
}

func BenchmarkWrite(b *testing.B) {
	sinktest.Compare(b, store, func(s *sinktest.Sink) func([]sinktest.Total) error {
		target, _ := url.Parse(string(s.Settings.ClickHouse.DSN))
		target.RawQuery = url.Values{"database": {target.Path[1:]}, "async_insert": {"0"}, "query": {"INSERT INTO t FORMAT RowBinary"}}.Encode()
		target.Path = "/"
		var body []byte
		var version uint64
		return func(totals []sinktest.Total) error {
			body, version = body[:0], version+1
			for _, t := range totals {
				body = append(append(body, byte(len(t.Category))), t.Category...)
				for _, word := range []uint64{uint64(t.WindowEnd), math.Float64bits(t.Amount), version} {
					body = binary.LittleEndian.AppendUint64(body, word)
				}
				body = append(body, 0)
			}
			response, err := http.Post(target.String(), "", bytes.NewReader(body))
			if err != nil {
				return err
			}
			if response.Body.Close(); response.StatusCode != http.StatusOK {
				return errors.New(response.Status)
			}
			return nil
		}
	})
}
