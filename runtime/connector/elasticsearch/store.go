package elasticsearch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/jsonwire"
	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

const (
	maxIDBytes       = 512
	typicalItemBytes = 256
	bulkPath         = "/_bulk?filter_path=errors,items.*.status,items.*.error"
)

var (
	storedVersion = regexp.MustCompile(`current version \[(\d+)\]`)
	blamedField   = regexp.MustCompile(`field(?: \[(.+?)\] of type|="(.+?)")`)
)

// A store writes batches to one index.
type store struct {
	*client
	name  string
	table connector.Table
	key   []connector.Column
	// version rises with each request, so the server refuses one that was given up and arrives after a later one.
	// It follows the clock, to rise across restarts too, and jumps past any higher one that it meets.
	version int64
}

func (s *store) Apply(ctx context.Context, rows []connector.Row) error {
	err := s.confirm(ctx)
	// While each request gets some rows in, the others are sent again alone: a busy server may never take all at once.
	for round := 0; err == nil && len(rows) > 0; round++ {
		if round > 0 && !backoff.Wait(ctx, 1) {
			return ctx.Err()
		}
		rows, err = s.bulk(ctx, rows)
	}
	if database.IsPermanent(err) {
		return fmt.Errorf("index %s: %w. The rows are kept, and the next start checks the index and the url again", s.name, err)
	}
	return err
}

// bulk sends rows, and returns those to send again. It fails if that is all of them.
func (s *store) bulk(ctx context.Context, rows []connector.Row) (again []connector.Row, err error) {
	s.version = max(s.version+1, time.Now().UnixMicro())
	body, err := s.body(rows)
	if err != nil {
		return nil, err
	}
	text, err := s.do(ctx, http.MethodPost, bulkPath, body)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Items []struct{ Index, Delete failure }
	}
	if err := json.Unmarshal(text, &answer); err != nil || len(answer.Items) != len(rows) {
		return nil, errors.New("the answer to _bulk does not account for every row")
	}
	for i := range answer.Items {
		item := &answer.Items[i].Index
		if len(rows[i].Value) == 0 {
			item = &answer.Items[i].Delete
		}
		if item.Status/100 == 2 || len(rows[i].Value) == 0 && item.Status == http.StatusNotFound && item.Cause.Type == "" {
			continue
		}
		err = s.judge(item)
		if _, passing := err.(*failure); !passing { //nolint:errorlint // a wrapped one is final
			return nil, err
		}
		again = append(again, rows[i])
	}
	if len(again) == len(rows) {
		return nil, err
	}
	return again, nil
}

// judge returns an item's failure as it is if another try may succeed.
func (s *store) judge(item *failure) error {
	if found := storedVersion.FindStringSubmatch(item.Cause.Reason); found != nil && item.Status == http.StatusConflict {
		version, _ := strconv.ParseInt(found[1], 10, 63) // out of range, it stops at a number that can still rise
		s.version = max(s.version, version)
		return item
	}
	if item.Status != http.StatusBadRequest || item.Cause.Type == "index_closed_exception" {
		return item.classify()
	}
	rejection := &database.Rejection{Cause: item}
	if found := blamedField.FindStringSubmatch(item.Cause.Reason); found != nil {
		rejection.Column = cmp.Or(found[1], found[2])
	}
	return rejection
}

// body is never reused, as net/http may still be reading it when a request has ended.
func (s *store) body(rows []connector.Row) (body []byte, err error) {
	version := fmt.Sprintf(`,"version":%d,"version_type":"external_gte"}}`+"\n", s.version)
	body = make([]byte, 0, len(rows)*typicalItemBytes)
	var id []byte
	for _, row := range rows {
		action := `{"index":{"_id":`
		if len(row.Value) == 0 {
			action = `{"delete":{"_id":`
		}
		id = s.id(id, row.Key)
		body = append(jsonwire.AppendString(append(body, action...), string(id)), version...)
		if len(row.Value) > 0 {
			if body, err = database.AppendJSONLine(body, row.Value, s.table.Columns); err != nil {
				return nil, err
			}
			body = append(body, '\n')
		}
	}
	return body, nil
}

// id is the key's name, or its hash if that cannot be an id. No name starts with \#.
func (s *store) id(buffer, key []byte) []byte {
	name := rowwire.AppendName(buffer[:0], key, s.key)
	if len(name) > 0 && len(name) <= maxIDBytes && utf8.Valid(name) {
		return name
	}
	sum := sha256.Sum256(name)
	return hex.AppendEncode(append(name[:0], `\#`...), sum[:])
}
