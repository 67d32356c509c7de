// Package other has types that a job takes from another package.
package other

import (
	"time"

	"github.com/streamgen/streamgen/runtime/stream"
)

// Code is a named string.
type Code string

// Stamp is embedded.
type Stamp struct {
	At time.Time `json:"at"`
}

// Payment is the right side.
type Payment struct {
	Stamp
	Order *int32 `json:"order"`
	Code  Code   `json:"code"`
	Cents int64  `json:"cents" stream:"decimal=2"`
}

// Double has a value receiver, so it cannot be called on nil.
func (p Payment) Double() int64 { return 2 * p.Cents }

// IsMissing can be called on nil.
func (p *Payment) IsMissing() bool { return p == nil }

// Count counts a key's payments, and is also the row.
type Count struct {
	Code Code `json:"code"`
	N    int  `json:"n"`
}

// OnEvent counts one.
func (s *Count) OnEvent(c *stream.Context[Count], e *Payment) {
	s.Code, s.N = e.Code, s.N+1
	c.Emit(*s)
}
