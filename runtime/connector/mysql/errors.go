package mysql

import (
	"errors"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/streamgen/streamgen/runtime/connector/database"
)

// The server's errors whose SQLSTATE does not say how to treat them.
const (
	autoIncrementRange     = 167
	rowTooLarge            = 1118
	packetTooLarge         = 1153
	tooManyUserConnections = 1203
	userLimitReached       = 1226
	dataTruncated          = 1265
	mixedCollations        = 1267
	noDefault              = 1364
	incorrectValue         = 1366
	autoIncrementFailed    = 1467
	noPartition            = 1526
	outOfRange             = 1690
	checkViolated          = 3819
	cannotConvert          = 3988
)

// overflow is added to an AUTO_INCREMENT column to make an upsert fail.
const overflow = "18446744073709551615"

// classify marks the errors that no retry mends. Outages, deadlocks, lock timeouts and read-only servers are left as they are.
func classify(err error) error {
	if errors.Is(err, driver.ErrPktTooLarge) {
		return &database.Rejection{Cause: errors.New("the row is larger than the server's max_allowed_packet")}
	}
	answer, ok := errors.AsType[*driver.MySQLError](err)
	if !ok {
		return err
	}
	overflowed := answer.Number == outOfRange && strings.Contains(answer.Message, overflow)
	if overflowed || answer.Number == autoIncrementFailed || answer.Number == autoIncrementRange {
		return &database.Permanent{Cause: errors.New("its AUTO_INCREMENT column is used up: widen it to BIGINT")}
	}
	switch answer.Number {
	case tooManyUserConnections, userLimitReached:
		return err
	case rowTooLarge, packetTooLarge, dataTruncated, mixedCollations, incorrectValue, noPartition, checkViolated, cannotConvert:
		return &database.Rejection{Cause: err}
	}
	switch class := string(answer.SQLState[:2]); {
	case slices.Contains([]string{"22", "23", "45"}, class): // bad data, a constraint, a trigger's SIGNAL
		return &database.Rejection{Cause: err}
	case class == "28" || class == "42" || answer.Number == noDefault: // the login; rights, or something missing
		return &database.Permanent{Cause: err}
	}
	return err
}
