package elasticsearch

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

const (
	scrollRows = 1000
	scrollTime = "1m"
)

// A page is one answer of a scrolled search.
type page struct {
	ID       string               `json:"_scroll_id"`
	TimedOut bool                 `json:"timed_out"`
	Shards   struct{ Failed int } `json:"_shards"`
	Hits     struct {
		Hits []struct {
			Source map[string]json.RawMessage `json:"_source"`
		}
	}
}

// List refreshes the index first, since a search finds only what came before a refresh.
func (s *store) List(ctx context.Context, within database.Between, yield func([]*string)) error {
	if _, err := s.do(ctx, http.MethodPost, "/_refresh", nil); err != nil {
		return err
	}
	window := &s.table.Columns[within.Column]
	bounds := object{"gte": string(rowwire.AppendPlain(nil, within.First, window)), "lte": string(rowwire.AppendPlain(nil, within.Last, window))}
	server := *s.client // a scroll belongs to no index
	server.index = s.index[:strings.LastIndex(s.index, "/")]
	found, err := s.search(ctx, "/_search?scroll="+scrollTime, object{"size": scrollRows, "sort": "_doc", "query": object{"range": object{window.Name: bounds}}})
	for ; err == nil && len(found.Hits.Hits) > 0; found, err = server.search(ctx, "/_search/scroll", object{"scroll": scrollTime, "scroll_id": found.ID}) {
		for _, hit := range found.Hits.Hits {
			cells := make([]*string, len(s.key))
			for i, c := range s.key {
				cells[i] = cell(hit.Source[c.Name], c)
			}
			yield(cells)
		}
	}
	return err // the scroll expires by itself
}

func (c *client) search(ctx context.Context, path string, request object) (found page, err error) {
	body, _ := json.Marshal(request) // plain data cannot fail
	answer, err := c.do(ctx, http.MethodPost, path, body)
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if err == nil && (found.TimedOut || found.Shards.Failed > 0) {
		err = errors.New("some shards did not answer the search")
	}
	return found, err
}

// cell returns a document's value as text, or nil if it has none.
func cell(value json.RawMessage, c connector.Column) (text *string) {
	var data []byte
	switch {
	case value == nil || string(value) == "null":
		return nil
	case c.Type == connector.Bytes && json.Unmarshal(value, &data) == nil:
		return new(string(data))
	case json.Unmarshal(value, &text) == nil:
		return text
	}
	return new(string(value))
}
