package check

import (
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec"
)

// csvRow refuses a type whose own JSON methods CSV would pass by, or that has no columns.
func (c *checker) csvRow(format spec.Text, t types.Type, isRead bool) {
	if format.Value != "csv" || t == nil {
		return
	}
	if wire := c.job.Shapes.Of(t); isRead && wire.Unmarshaler || !isRead && wire.Marshaler {
		c.report(format, c.typeName(t)+" has its own JSON or text method, but CSV goes field by field", "use a struct without the method, or format: json")
	} else if !slices.ContainsFunc(wire.Fields, func(f *shape.Field) bool { return !f.Hidden }) {
		c.report(format, c.typeName(t)+" has no field that could be a column", "export its fields")
	}
}
