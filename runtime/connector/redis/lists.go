package redis

import (
	"bytes"
	"context"
	"slices"

	goredis "github.com/redis/go-redis/v9"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// replaceList takes a list and its mark, then the window, the expiry and the rows. It leaves a newer window's list alone.
// The mark outlives a list that is emptied. LLEN comes first to fail on a key of another type.
const replaceList = `
redis.call('LLEN', KEYS[1])
local shown = redis.call('GET', KEYS[2])
if shown and shown > ARGV[1] then return 0 end
redis.call('SET', KEYS[2], ARGV[1])
redis.call('DEL', KEYS[1])
for i = 3, #ARGV, 1000 do redis.call('RPUSH', KEYS[1], unpack(ARGV, i, math.min(i + 999, #ARGV))) end
if ARGV[2] ~= '0' then
	redis.call('PEXPIRE', KEYS[1], ARGV[2])
	redis.call('PEXPIRE', KEYS[2], ARGV[2])
end
return 1`

// markVersion starts a mark, which goes on with a time in markLayout. Marks sort as their times do.
const (
	markVersion = "v1 "
	markLayout  = "2006-01-02T15:04:05.000000000Z"
)

// listTable has one row for each list, so that a batch never splits one.
func listTable(per []connector.Column) connector.Table {
	table := connector.Table{Columns: slices.Concat(per, []connector.Column{
		{Name: "window", Type: connector.Time},
		{Name: "rows", Type: connector.Text}, // each a line of JSON
	})}
	for i := range per {
		table.Key = append(table.Key, i)
	}
	return table
}

// lists is the store of a listTable.
type lists struct {
	*session
	settings *config.Redis
	columns  []connector.Column
}

func (l *lists) Apply(ctx context.Context, rows []connector.Row) error {
	per := l.columns[:len(l.columns)-2]
	var commands []goredis.Cmder
	for _, row := range rows {
		var group string
		if len(per) > 0 {
			group = ":" + string(rowwire.AppendName(nil, row.Key, per))
		}
		window, rest := rowwire.Next(row.Value[len(row.Key):], &l.columns[len(per)])
		lines, _ := rowwire.Next(rest, &l.columns[len(per)+1])
		args := []any{markVersion + window.Time().Format(markLayout), milliseconds(l.settings.TTL)}
		for line := range bytes.Lines(lines.Bytes) {
			args = append(args, line[:len(line)-1])
		}
		commands = append(commands, script(ctx, replaceList, []any{l.settings.Name + group, l.settings.Name + "#window" + group}, args...))
	}
	return l.transact(ctx, commands)
}
