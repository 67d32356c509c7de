// Package stream holds the types that a job's own Go code meets.
package stream

import "time"

// Window is the type of window in expressions. It holds the times from Start up to, but not including, End.
type Window struct{ Start, End time.Time }

// Invalid is a row of SOURCE.invalid: a record that could not be used.
type Invalid struct {
	Reason    string `json:"reason"`
	Topic     string `json:"topic"` // or the file's path
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"` // in a file, the line counted from 0
	Raw       string `json:"raw"`
	// Bytes repeats Raw when that is not UTF-8, which JSON text cannot hold.
	Bytes []byte `json:"bytes,omitempty"`
}
