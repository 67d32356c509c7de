package redis

import (
	"context"
	"fmt"
	"slices"

	goredis "github.com/redis/go-redis/v9"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// onHashes runs a command on each key that is a hash. DEL and PEXPIRE would also destroy what is not the sink's.
const onHashes = `
for _, key in ipairs(KEYS) do
	if redis.call('TYPE', key).ok == 'hash' then redis.call(ARGV[1], key, unpack(ARGV, 2)) end
end
return 0`

// placeholder is the one field of a row whose columns are all null, as there are no empty hashes.
const placeholder = ""

// hashes is the store that keeps each row as a hash.
type hashes struct {
	*session
	settings     *config.Redis
	columns, key []connector.Column
	text         []byte // holds a batch's keys and values
}

func (h *hashes) Apply(ctx context.Context, rows []connector.Row) (err error) {
	h.text = h.text[:0]
	commands := make([]goredis.Cmder, 0, len(rows)+2)
	var deleted, expiring []any
	for _, row := range rows {
		key := h.keep(rowwire.AppendName(append(append(h.text, h.settings.Name...), ':'), row.Key, h.key))
		if len(row.Value) == 0 {
			deleted = append(deleted, key)
			continue
		}
		if commands, err = h.upsert(ctx, commands, key, row.Value); err != nil {
			return err
		}
		if h.settings.TTL > 0 {
			expiring = append(expiring, key)
		}
	}
	if len(deleted) > 0 {
		commands = append(commands, script(ctx, onHashes, deleted, "DEL"))
	}
	if len(expiring) > 0 {
		commands = append(commands, script(ctx, onHashes, expiring, "PEXPIRE", milliseconds(h.settings.TTL)))
	}
	return h.transact(ctx, commands)
}

// upsert adds the commands that set a row's values and remove its nulls.
func (h *hashes) upsert(ctx context.Context, commands []goredis.Cmder, key any, row []byte) ([]goredis.Cmder, error) {
	set := append(make([]any, 0, 2+2*len(h.columns)), "HSET", key)
	var stale []any
	for i := range h.columns {
		c := &h.columns[i]
		var v rowwire.Value
		switch v, row = rowwire.Next(row, c); {
		case v.Null:
			stale = append(stale, &c.Name)
		case c.Type == connector.Float && !v.Finite():
			return nil, &database.Rejection{Column: c.Name, Cause: fmt.Errorf("%v is not a number that readers could use", v.Float())}
		default:
			set = append(set, &c.Name, h.keep(rowwire.AppendPlain(h.text, v, c)))
		}
	}
	if len(stale) == len(h.columns) {
		set = append(set, placeholder, "")
	} else if !slices.ContainsFunc(h.columns, func(c connector.Column) bool { return !c.Nullable }) {
		stale = append(stale, placeholder)
	}
	commands = append(commands, goredis.NewIntCmd(ctx, set...))
	if len(stale) > 0 {
		commands = append(commands, goredis.NewIntCmd(ctx, append([]any{"HDEL", key}, stale...)...))
	}
	return commands, nil
}

// keep returns what has been appended to h.text.
func (h *hashes) keep(longer []byte) any {
	added := longer[len(h.text):]
	h.text = longer
	return added
}

func script(ctx context.Context, source string, keys []any, args ...any) goredis.Cmder {
	return goredis.NewIntCmd(ctx, append(append([]any{"EVAL", source, len(keys)}, keys...), args...)...)
}
