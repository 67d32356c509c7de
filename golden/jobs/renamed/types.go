// Package renamed is a later version of the job in package original.
package renamed

import "github.com/streamgen/streamgen/golden/jobs/original"

//go:generate go tool streamgen generate

// Event is the input, and every row.
type Event = original.Event
