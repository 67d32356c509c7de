package redis

import (
	"context"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/streamgen/streamgen/runtime/connector/database"
)

const scanKeys = 1000

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// List yields all of the sink's hashes, as nothing indexes them by window.
func (h *hashes) List(ctx context.Context, _ database.Between, yield func([]*string)) error {
	var fields []string
	for _, c := range h.key {
		fields = append(fields, c.Name)
	}
	return h.use(ctx, func(client *goredis.Client) error {
		for cursor := uint64(0); ; {
			keys, next, err := client.ScanType(ctx, cursor, globEscaper.Replace(h.settings.Name)+":*", scanKeys, "hash").Result()
			if err != nil {
				return err
			}
			pipeline := client.Pipeline()
			for _, key := range keys {
				pipeline.HMGet(ctx, key, fields...)
			}
			answers, err := pipeline.Exec(ctx)
			if err != nil {
				return err
			}
			for _, answer := range answers {
				cells := make([]*string, len(fields))
				for i, value := range answer.(*goredis.SliceCmd).Val() {
					if text, ok := value.(string); ok {
						cells[i] = &text
					}
				}
				yield(cells)
			}
			if cursor = next; cursor == 0 {
				return nil
			}
		}
	})
}
