package mysql

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/streamgen/streamgen/runtime/config"
)

// errDSN stands in for the driver's errors, which quote parts of the DSN.
var errDSN = errors.New("the dsn is not valid (it is not shown, as it may hold a password): " +
	"write USER:PASSWORD@tcp(HOST:3306)/DATABASE, with any options after a ? and their values URL-encoded")

// session is set after the DSN's own variables, and so overrides them and the server's.
var session = [][2]string{
	{"sql_mode", "'STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"},
	{"time_zone", "'+00:00'"},
	{"character_set_client", "utf8mb4"},
	{"character_set_connection", "utf8mb4"},
	{"character_set_results", "utf8mb4"},
	{"autocommit", "1"},
	{"completion_type", "0"},
	{"unique_checks", "1"},
	// The server gives up on a lock before we give up on the server, so the log has the cause.
	{"innodb_lock_wait_timeout", "10"},
	{"lock_wait_timeout", "10"},
	// A transaction whose connection was silently cut holds its locks this long.
	{"wait_timeout", "30"},
}

// maxIdle is below the session's wait_timeout, and below the time after which firewalls forget a connection.
const maxIdle = 20 * time.Second

// badOption matches strict, on which the driver panics, and a password, which it would set as a variable for the server to quote.
var badOption = regexp.MustCompile(`(?i)[?&](strict|password|passwd|pwd)=`)

func parseDSN(dsn config.Secret) (*driver.Config, error) {
	if options := dsn[strings.LastIndexByte(string(dsn), '/')+1:]; badOption.MatchString(string(options)) {
		return nil, errDSN
	}
	cfg, err := driver.ParseDSN(string(dsn))
	// In a DSN that lacks a part, pieces of the password can be taken for the network, address or database.
	if err != nil || !slices.Contains([]string{"tcp", "tcp4", "tcp6", "unix"}, cfg.Net) || strings.Contains(cfg.Addr+cfg.DBName, "@") {
		return nil, errDSN
	}
	return cfg, nil
}

// newPool does not connect yet.
func newPool(cfg *driver.Config, inShard bool) (*sql.DB, error) {
	cfg.Logger = &driver.NopLogger{} // what matters also comes back as an error
	cfg.MaxAllowedPacket = 0         // ask the server
	cfg.CheckConnLiveness = true
	cfg.RejectReadOnly = false // it hides the cause, and any failure drops the connection anyway
	options := []driver.Option{driver.Charset("utf8mb4", "")}
	variables, idle := session, maxIdle
	if inShard {
		variables, idle = slices.Concat(session, shardSession), maxShardIdle
	}
	for _, variable := range variables {
		options = append(options, driver.AddParam(variable[0], variable[1]))
	}
	if err := cfg.Apply(options...); err != nil {
		return nil, fmt.Errorf("setting up the session: %w", err)
	}
	connector, err := driver.NewConnector(cfg)
	if err != nil {
		return nil, errDSN
	}
	db := sql.OpenDB(connector)
	db.SetConnMaxIdleTime(idle)
	return db, nil
}
