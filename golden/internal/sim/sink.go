package sim

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
	"github.com/streamgen/streamgen/runtime/state"
)

// openSink stands in for a database or a topic where the job names one, and else for a file.
func (w *World) openSink(_ context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := sink{World: w, name: env.Name, own: env.Name}
	if env.Shard != nil {
		s.own = shardsOwn(env.Name, env.Shard.Number)
	}
	switch {
	case settings.MySQL != nil:
		if w.schemas[env.Name] = env.Table; w.Tables[env.Name] == nil {
			w.Tables[env.Name] = map[string]connector.Row{}
		}
		if env.Replaced != nil {
			return database.NewWriter(store{table{s}}, settings, env), nil
		}
		return table{s}, nil
	case settings.Kafka != nil:
		return topic{s}, nil
	}
	switch length, _ := strconv.Atoi(string(env.Resume)); {
	case w.reshaped:
	case length < 0 || length > len(w.Output[s.own]):
		return nil, errors.New("the file is shorter than the checkpoint says")
	default:
		w.Output[s.own] = w.Output[s.own][:length]
	}
	return file{s}, nil
}

// Lines returns what a sink holds as lines of JSON.
func (w *World) Lines(sink string) (lines []byte) {
	if w.Tables[sink] == nil {
		lines = slices.Clip(w.Output[sink])
		for shard := range state.Groups {
			lines = append(lines, w.Output[shardsOwn(sink, shard)]...)
		}
		return lines
	}
	for _, key := range slices.Sorted(maps.Keys(w.Tables[sink])) {
		lines = append(rowwire.AppendObject(lines, w.Tables[sink][key].Value, w.schemas[sink].Columns), '\n')
	}
	return lines
}

type sink struct {
	*World
	name string
	own  string // that of a shard's part, which rolls back by itself
}

func (sink) Close() error { return nil }

type file struct{ sink }

func (f file) Append(lines []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Output[f.own] = append(f.Output[f.own], lines...)
	return nil
}

func (f file) Position() []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return []byte(strconv.Itoa(len(f.Output[f.own])))
}

func (file) Sync() error { return nil }

type table struct{ sink }

func (table) Traits() connector.Traits { return connector.Traits{Database: true} }

func (t table) Write(_ context.Context, _ uint64, rows connector.Rows) error {
	for row := range rows.All() {
		t.apply(row)
	}
	return nil
}

func (t table) apply(row connector.Row) {
	if t.Tables[t.name][string(row.Key)] = row; len(row.Value) == 0 {
		delete(t.Tables[t.name], string(row.Key))
	}
}

type topic struct{ sink }

func (topic) Traits() connector.Traits { return connector.Traits{} }

func (t topic) Write(_ context.Context, checkpoint uint64, rows connector.Rows) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if checkpoint <= t.committed[t.own] {
		return nil
	}
	t.committed[t.own] = checkpoint
	for row := range rows.All() {
		t.Output[t.name] = append(append(t.Output[t.name], row.Value...), '\n')
	}
	return nil
}
