package elasticsearch_test

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
	"github.com/streamgen/streamgen/runtime/connector/elasticsearch"
)

var (
	server = os.Getenv("STREAMGEN_TEST_ELASTICSEARCH")
	store  = sinktest.Store{Open: elasticsearch.OpenSink, Fresh: fresh, HostileName: "a'%2f;{é}", Precision: time.Nanosecond, Refuses: refuses, Unfenced: true}
	sums   = sinktest.Keyed(connector.Column{}, connector.Column{Type: connector.Int})
)

func refuses(c connector.Column, v any) bool {
	f, _ := v.(float64)
	return math.IsNaN(f) || math.IsInf(f, 0) || c.Type == connector.Text && !utf8.ValidString(v.(string))
}

func call(t testing.TB, method, path, body string) (status int, answer []byte) {
	request, _ := http.NewRequest(method, server+"/"+strings.ReplaceAll(path, "%", "%25"), strings.NewReader(body)) //nolint:noctx // also in cleanups
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ = io.ReadAll(response.Body)
	return response.StatusCode, answer
}

func fresh(t testing.TB, name string) sinktest.Place {
	if server == "" {
		t.Skip("STREAMGEN_TEST_ELASTICSEARCH is not set")
	}
	index := strings.ToLower(rand.Text()) + name
	t.Cleanup(func() { call(t, "DELETE", index, "") })
	return sinktest.Place{
		Address: strings.TrimPrefix(server, "http://"),
		Settings: func(address, password string) config.Sink {
			return config.Sink{Elasticsearch: &config.Elasticsearch{URL: config.Secret("http://u:" + password + "@" + address), Index: index}}
		},
		Exists: func() bool { status, _ := call(t, "HEAD", index, ""); return status == http.StatusOK },
		Read: func(table connector.Table) (rows [][]any) {
			call(t, "POST", index+"/_refresh", "")
			_, answer := call(t, "GET", index+"/_search?size=10000", "")
			var found struct {
				Hits struct {
					Hits []struct {
						Source map[string]json.RawMessage `json:"_source"`
					}
				}
			}
			if err := json.Unmarshal(answer, &found); err != nil {
				t.Fatal(err)
			}
			for _, hit := range found.Hits.Hits {
				var row []any
				for _, c := range table.Columns {
					row = append(row, cell(hit.Source[c.Name], c))
				}
				rows = append(rows, row)
			}
			return rows
		},
	}
}

func cell(raw []byte, c connector.Column) any {
	if string(raw) == "null" {
		return nil
	}
	text := string(raw)
	_ = json.Unmarshal(raw, &text) // only a string changes it
	if c.Type == connector.Bytes {
		raw, _ = base64.StdEncoding.DecodeString(text)
		return string(raw)
	}
	return text
}

func TestSuite(t *testing.T) { sinktest.Run(t, store) }

func TestExistingIndex(t *testing.T) {
	s := store.New(t, sums)
	call(t, "PUT", s.Settings.Elasticsearch.Index, `{"mappings":{"properties":{"k":{"type":"text"},"v":{"type":"double"}}}}`)
	sinktest.Mentions(t, s.TryOpen(), "k is analyzed", "v is double", `"v":{"type":"long"}`)

	s = store.New(t, sinktest.Keyed(sums.Columns[1], sums.Columns[1]))
	index := s.Settings.Elasticsearch.Index
	s.Open()
	call(t, "DELETE", index, "")
	sinktest.Mentions(t, s.TryWrite(s.Row(1, 1)), "index_not_found")
	call(t, "PUT", index, `{"mappings":{"properties":{"v":{"type":"byte"}}}}`)
	call(t, "PUT", index+"/_doc/2?version_type=external&version=9000000000000000", `{"v":0}`) // from a clock far ahead
	sinktest.NeverAccepted(t, s, 1, 300, "column v")
}

func TestLongKeysStayApart(t *testing.T) {
	s, long := store.New(t, sums).Open(), strings.Repeat("é", 256)
	s.Write(s.Row(long, 1), s.Row(long+"a", 2), s.Row(long+"b", 3))
	s.Expect([]any{long, 1}, []any{long + "a", 2}, []any{long + "b", 3})
}

// The front asks for a key, refuses the first request and large ones, and then takes one item of each.
func TestBusyServerBehindTLS(t *testing.T) {
	s := store.New(t, sums).Open()
	var bulks atomic.Int32
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		lines := strings.SplitAfter(string(body), "\n")
		switch {
		case r.Header.Get("Authorization") != "ApiKey right":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodGet:
			_, answer := call(t, r.Method, r.URL.Path[1:], "")
			_, _ = w.Write(answer)
		case bulks.Add(1) == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case len(lines) > 5:
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		default:
			call(t, r.Method, r.URL.Path[1:], lines[0]+lines[1])
			_, _ = io.WriteString(w, `{"items":[{"index":{"status":201}}`+strings.Repeat(`,{"index":{"status":429}}`, len(lines)/2-1)+"]}")
		}
	}))
	defer front.Close()
	settings := s.Settings.Elasticsearch
	settings.URL, settings.APIKey = config.Secret(front.URL), "wrong"
	sinktest.Mentions(t, s.TryOpen(), "tls.ca")
	settings.TLS = &config.TLS{Enabled: true, CA: filepath.Join(t.TempDir(), "ca.pem")}
	if err := os.WriteFile(settings.TLS.CA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	sinktest.Mentions(t, s.TryOpen(), "401")
	settings.APIKey = "right"
	s.Open().Write(s.Row("a", 1), s.Row("b", 2), s.Row("c", 3), s.Row("d", 4))
	s.Expect([]any{"a", 1}, []any{"b", 2}, []any{"c", 3}, []any{"d", 4})
}

// BenchmarkWrite takes turns with a plain _bulk to an index like its own, and reports the sink's share of its speed.
func BenchmarkWrite(b *testing.B) {
	s, other := store.New(b, sums).Open(), store.New(b, sums).Open().Settings.Elasticsearch.Index
	var sink, loop time.Duration
	n := 0
	for b.Loop() {
		var all []connector.Row
		var body []byte
		for range 1000 {
			n++
			all = append(all, s.Row("key"+strconv.Itoa(n), n))
			body = fmt.Appendf(body, "{\"index\":{\"_id\":\"key%d\"}}\n{\"k\":\"key%[1]d\",\"v\":%[1]d}\n", n)
		}
		start := time.Now()
		s.Write(all...)
		middle := time.Now()
		if _, answer := call(b, "POST", other+"/_bulk?filter_path=errors", string(body)); !bytes.Contains(answer, []byte("false")) {
			b.Fatalf("%s", answer)
		}
		sink, loop = sink+middle.Sub(start), loop+time.Since(middle)
	}
	b.ReportMetric(float64(n)/sink.Seconds(), "rows/s")
	b.ReportMetric(100*loop.Seconds()/sink.Seconds(), "%loop")
}
