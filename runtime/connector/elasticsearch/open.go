// Package elasticsearch keeps a job's rows as the documents of an index of Elasticsearch or OpenSearch.
package elasticsearch

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

const indexMissing = "index_not_found_exception"

// OpenSink connects, creates the index or fields that are missing, and refuses a mapping that would merge or change values.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	if err := database.Unfenced(env.Env, "the server cannot make a write depend on who holds a shard, and forgets the versions of deleted documents"); err != nil {
		return nil, err
	}
	if len(env.Table.Key) == 0 {
		return nil, database.ErrNoKey
	}
	c, err := newClient(settings.Elasticsearch)
	if err != nil {
		return nil, err
	}
	s := &store{client: c, name: settings.Elasticsearch.Index, table: env.Table, key: rowwire.KeyColumns(env.Table)}
	if err := s.setUp(ctx, env.Env); err != nil {
		c.Close()
		return nil, err
	}
	return database.NewWriter(s, settings, env), nil
}

func (s *store) setUp(ctx context.Context, env connector.Env) error {
	var unmapped []connector.Column
	err := database.Reach(ctx, env, func(ctx context.Context) (err error) {
		unmapped, err = s.inspect(ctx)
		return err
	})
	if err != nil && !database.IsPermanent(err) {
		return fmt.Errorf("cannot reach the server at %s: %w; check the url, and that the server is running", s.host, err)
	}
	if missing := failedAs(err, indexMissing); missing || len(unmapped) > 0 {
		err = s.complete(ctx, env, missing, unmapped)
	}
	if err != nil {
		return fmt.Errorf("index %s at %s: %w", s.name, s.host, err)
	}
	return nil
}

// complete creates the index if it is missing, or else the unmapped fields. A busy cluster takes longer over that than over a greeting.
func (s *store) complete(ctx context.Context, env connector.Env, missing bool, unmapped []connector.Column) (err error) {
	ctx, cancel := context.WithTimeout(ctx, database.SetupTimeout)
	defer cancel()
	switch {
	case env.DryRun:
		env.Log.Info("the index or some of its fields are missing, and a run will create them", "sink", env.Name, "index", s.name)
		return nil
	case missing:
		// A delete's version is what stops an older write that arrives late, and by default it is kept for only a minute.
		err = s.put(ctx, "", object{"settings": object{"index.gc_deletes": "15m"}, "mappings": mappingOf(s.table, s.table.Columns)})
	default:
		err = s.put(ctx, "/_mapping", mappingOf(s.table, unmapped))
	}
	if err != nil && !failedAs(err, "resource_already_exists_exception") {
		return fmt.Errorf("creating its mapping: %w", err)
	}
	env.Log.Info("created the index's mapping", "sink", env.Name, "index", s.name)
	return s.confirm(ctx) // a template may have had its say
}

func (s *store) put(ctx context.Context, path string, body object) error {
	text, err := json.Marshal(body)
	if err == nil {
		_, err = s.do(ctx, http.MethodPut, path, text)
	}
	return err
}

// inspect audits the index's mapping, and returns the columns that it lacks.
func (s *store) inspect(ctx context.Context) (unmapped []connector.Column, err error) {
	answer, err := s.do(ctx, http.MethodGet, "/_mapping", nil)
	if err != nil {
		return nil, err
	}
	if unmapped, err = audit(answer, s.table); err != nil {
		return nil, &database.Permanent{Cause: err}
	}
	return unmapped, nil
}

// confirm requires a complete mapping. Without one, _bulk would make up an index and guess its types.
func (s *store) confirm(ctx context.Context) error {
	unmapped, err := s.inspect(ctx)
	if len(unmapped) > 0 {
		return &database.Permanent{Cause: fmt.Errorf("its mapping has no field %s", unmapped[0].Name)}
	}
	return err
}
