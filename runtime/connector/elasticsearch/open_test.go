package elasticsearch

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A slowCluster takes longer to create an index than a start waits for a server's first answer.
type slowCluster struct{ created bool }

func (c *slowCluster) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodPut {
		select {
		case <-r.Context().Done():
			return nil, r.Context().Err()
		case <-time.After(20 * time.Second):
			c.created = true
		}
	}
	status, body := http.StatusNotFound, `{"error":{"type":"index_not_found_exception"}}`
	if c.created {
		status, body = http.StatusOK, `{"t":{"mappings":{"properties":{"k":{"type":"keyword"}}}}}`
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestSlowCreationIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := newClient(&config.Elasticsearch{URL: "http://cluster.invalid", Index: "t"})
		if err != nil {
			t.Fatal(err)
		}
		cluster := new(slowCluster)
		c.Transport.RegisterProtocol("http", cluster)
		s := &store{client: c, name: "t", table: connector.Table{Columns: []connector.Column{{Name: "k"}}, Key: []int{0}}}
		if err := s.setUp(t.Context(), connector.Env{Log: slog.New(slog.DiscardHandler)}); err != nil || !cluster.created {
			t.Errorf("created: %v, error: %v", cluster.created, err)
		}
	})
}
