package check

import (
	"go/types"

	"github.com/streamgen/streamgen/gen/internal/modelgen"
	"github.com/streamgen/streamgen/spec"
)

// schemed checks that Avro and Protobuf go with the connector and the type, and that no other format has their settings.
func (c *checker) schemed(name, format, connector spec.Text, t types.Type, reading bool) {
	path := map[bool]string{true: "sources.", false: "sinks."}[reading] + name.Value + ".kafka."
	values := c.job.Spec.Values()
	switch {
	case !modelgen.Handles(format.Value):
		if values[path+"registry.url"]+values[path+"schema.path"] != "" {
			c.report(name, "kafka.registry and kafka.schema are for Avro and Protobuf", "add format: avro or format: protobuf, or remove them")
		}
	case connector.Value != "kafka":
		c.report(format, format.Value+" is only for Kafka", "use json or csv for files, and no format elsewhere")
	case t != nil:
		modelgen.Check(c.job.Shapes.Of(t), format.Value, reading, func(cause, fix string) { c.report(format, cause, fix) })
	}
}
