// Package sinktest is the suite that every database sink passes against its real store.
package sinktest

import (
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A Store adapts one kind of database to the suite.
//
// A value is nil, or by its column's type a string (Text, Bytes, JSON), bool, int (Int, and Decimal in units of
// its last digit), uint64, float64 or time.Time.
type Store struct {
	Open connector.OpenSink
	// Fresh returns a place that holds nothing and is removed when the test ends. Its name is, or ends with, name.
	// It skips the test if there is no server.
	Fresh func(t testing.TB, name string) Place
	// HostileName is the most awkward name that the store allows a table, with its own quotes and separators.
	HostileName string
	// Precision is the smallest step between the times that the store keeps.
	Precision time.Duration
	// Refuses reports whether the store has no way to hold v. The suite then requires that the row is rejected.
	// It may be nil.
	Refuses func(c connector.Column, v any) bool
	// Unfenced is set if the store cannot keep a stale holder of a shard out. The suite then requires that shards are refused.
	Unfenced bool
}

// A Place is where one sink keeps its rows: a table, an index or a prefix of keys.
type Place struct {
	// Address is the server's HOST:PORT. What is sent to it must not be encrypted.
	Address string
	// Settings names the place as reached through address, with the right password if password is empty.
	Settings func(address, password string) config.Sink
	// Read returns the rows in any order, as a user's query finds them, each with a cell for every column.
	// A cell is nil or a string: the bytes themselves, or a number, boolean or time (in UTC, or RFC 3339) as text.
	Read func(table connector.Table) [][]any
	// Exists reports whether anything has been made for the place.
	Exists func() bool
}

// Run runs the suite.
func Run(t *testing.T, store Store) {
	tests := map[string]func(*testing.T, Store){
		"values":            valuesAreExact,
		"many rows":         manyRowsRoundTrip,
		"hostile names":     namesStayText,
		"composite keys":    keyPartsStayApart,
		"only a key":        tableOfOnlyAKey,
		"last row wins":     lastRowOfAKeyWins,
		"updates":           rowsAreReplacedWhole,
		"crash and replay":  crashAtEachStep,
		"cut connections":   cutAtEachStep,
		"outage":            outageIsWaitedOut,
		"abandoned attempt": abandonedAttemptLoses,
		"backfill":          sweepDeletesOnlyWhatIsGone,
		"secrets":           secretsStayHidden,
		"check":             checkChangesNothing,
	}
	if store.Unfenced {
		tests["no shards"] = shardsAreRefused
	} else {
		tests["stale holder"], tests["frozen holder"], tests["many shards"] = staleHolderIsFenced, frozenHolderIsPassed, shardsOpenAtOnce
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, store)
		})
	}
}

func (s Store) refuses(c connector.Column, v any) bool {
	return v != nil && s.Refuses != nil && s.Refuses(c, v)
}
