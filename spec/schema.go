package spec

import (
	"encoding/json"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/runtime/config"
)

// A shape is a JSON Schema. It says which keys there are and what a few of them take; the generator judges the values.
type shape struct {
	Dialect     string            `json:"$schema,omitempty"`
	Title       string            `json:"title,omitempty"`
	Description string            `json:"description,omitempty"`
	Properties  map[string]*shape `json:"properties,omitempty"`
	Others      any               `json:"additionalProperties,omitempty"`
	Required    []string          `json:"required,omitempty"`
	Enum        []any             `json:"enum,omitempty"`
	Examples    []string          `json:"examples,omitempty"`
	Default     string            `json:"default,omitempty"`
}

// Schema returns a JSON Schema of job.yaml, for editors. It comes from the parser's own rules.
func Schema() []byte {
	job := groupShape(jobRules, jobSettings())
	job.Dialect, job.Title = "http://json-schema.org/draft-07/schema#", "A streamgen job"
	text, _ := json.MarshalIndent(job, "", "  ") // plain data cannot fail
	return append(text, '\n')
}

// groupShape finds what each rule takes by having it read a placeholder, with a parser that notes what it asks for.
func groupShape[T any](rules []rule[T], settings *config.Key) *shape {
	group := &shape{Properties: map[string]*shape{}, Others: false}
	for _, r := range rules {
		p := newParser("", nil)
		member := &shape{}
		p.asked = member
		r.read(p, new(T), entry{value: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: "x", Line: 1, Column: 1}})
		if group.Properties[r.key] = member; r.required != "" {
			group.Required, member.Description = append(group.Required, r.key), "Required: "+r.required
		}
	}
	for _, k := range settings.Keys {
		group.Properties[k.Name] = settingShape(k)
	}
	return group
}

// settingShape only suggests values, since any of them may be a ${VAR}.
func settingShape(k *config.Key) *shape {
	if k.IsGroup() {
		return groupShape[struct{}](nil, k)
	}
	s := &shape{}
	s.Description, s.Default, s.Examples = k.Describe()
	return s
}

// choose notes the words that a key takes.
func (s *shape) choose(words []string) {
	for _, word := range words {
		if s.Enum = append(s.Enum, word); word == "true" || word == "false" {
			s.Enum = append(s.Enum, word == "true")
		}
	}
}
