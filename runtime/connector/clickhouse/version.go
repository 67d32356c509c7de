package clickhouse

import (
	"context"
	"errors"
	"fmt"
)

// versionGap is how far above the table's highest version a run starts. One step clears an insert that the last run
// gave up and that may yet arrive; the rest is for batches of deletions that a cleanup has removed.
const versionGap = 1 << 20

// firstVersion needs no clock: each batch that the server confirms raises the version by one, and the table remembers.
// Only a replica may not have the latest rows yet, so there the server's clock is a floor too.
func firstVersion(ctx context.Context, c *client, t target, found *table) (uint64, error) {
	highest, err := selectOne[struct {
		Version, Now uint64 `json:",string"`
	}](ctx, c, fmt.Sprintf("SELECT toString(max(stored.%s)) AS Version, toString(toUnixTimestamp64Nano(now64(9))) AS Now FROM %s AS stored",
		quote(found.version), t.quoted()))
	switch {
	case err != nil:
		return 0, err
	case highest.Version >= 1<<63:
		return 0, errors.New("it is 2^63 or more, which leaves no room above it: delete the rows that have such versions")
	case found.replicated:
		return max(highest.Version+versionGap, highest.Now), nil
	}
	return highest.Version + versionGap, nil
}
