package plan

import "github.com/streamgen/streamgen/gen/internal/check"

// SinkInputs names the sources and steps whose rows reach a sink with no other step in between.
func SinkInputs(s *check.Sink) (inputs []string) {
	for _, origin := range origins([]*check.Feed{s.From}) {
		inputs = append(inputs, origin.Name)
	}
	return inputs
}
