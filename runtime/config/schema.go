package config

import (
	"reflect"
	"slices"
	"strings"
)

// A Key describes one setting, or a group of them.
type Key struct {
	Name      string
	Required  bool
	Connector bool   // exactly one such key of a group is set
	Keys      []*Key // a group's members; under sources and sinks, those of each named entry

	field    reflect.StructField
	options  []string
	format   *format // nil for a group
	fallback string
	choices  []string
}

// The keys of a job, and of each of its sources and sinks.
var (
	JobKeys    = describe(reflect.StructField{Type: reflect.TypeFor[Job]()})
	SourceKeys = JobKeys.Member("sources")
	SinkKeys   = JobKeys.Member("sinks")
	// SharedKeys may also be written at the top level, as defaults for all sources.
	SharedKeys = SourceKeys.Member("watermark")
)

func describe(field reflect.StructField) *Key {
	words := strings.Split(field.Tag.Get("config"), ",")
	k := &Key{Name: words[0], field: field, options: words[1:], fallback: field.Tag.Get("default")}
	k.Required, k.Connector = k.has("required"), k.has("connector")
	if choices, ok := field.Tag.Lookup("oneof"); ok {
		k.choices = strings.Split(choices, ",")
	}
	if f, ok := formats[field.Type]; ok {
		k.format = &f
		return k
	}
	group := field.Type
	for group.Kind() == reflect.Map || group.Kind() == reflect.Pointer {
		group = group.Elem()
	}
	for _, member := range reflect.VisibleFields(group) {
		if member.Tag.Get("config") != "" {
			k.Keys = append(k.Keys, describe(member))
		}
	}
	return k
}

func (k *Key) has(option string) bool { return slices.Contains(k.options, option) }

// IsGroup reports whether the key holds other keys rather than a value.
func (k *Key) IsGroup() bool { return k.format == nil }

// IsList reports whether the key takes several values.
func (k *Key) IsList() bool { return k.field.Type.Kind() == reflect.Slice }

// IsOptional reports whether the key is a group whose required members matter only once it is written.
func (k *Key) IsOptional() bool { return k.field.Type.Kind() == reflect.Pointer }

// IsNamed reports whether the key holds groups under names of the user's choice.
func (k *Key) IsNamed() bool { return k.field.Type.Kind() == reflect.Map }

// Describe returns what kind of value a setting takes, its default, and the words that it may be.
func (k *Key) Describe() (kind, fallback string, words []string) {
	if words = k.choices; k.has("off") {
		words = []string{"off"}
	}
	return k.format.noun, k.fallback, words
}

// Member returns the group's key of that name, or nil.
func (k *Key) Member(name string) *Key {
	for _, member := range k.Keys {
		if member.Name == name {
			return member
		}
	}
	return nil
}

// Short returns the group's key that takes a value written in place of the group, or nil.
func (k *Key) Short() *Key {
	for _, member := range k.Keys {
		if member.has("short") {
			return member
		}
	}
	return nil
}

// Names lists the group's keys.
func (k *Key) Names() []string {
	return k.namesWhere(func(*Key) bool { return true })
}

// Connectors lists the group's keys of which exactly one must be set.
func (k *Key) Connectors() []string {
	return k.namesWhere(func(member *Key) bool { return member.Connector })
}

func (k *Key) namesWhere(keep func(*Key) bool) []string {
	var names []string
	for _, member := range k.Keys {
		if keep(member) {
			names = append(names, member.Name)
		}
	}
	return names
}

// Check judges a value as far as is possible before run time: it reads no variable and no file.
// It returns nil for a good one.
func (k *Key) Check(text string) *Mistake {
	deferred := false
	expanded, mistake := expand(text, func(reference) (string, *Mistake) {
		deferred = true
		return "", nil
	})
	if mistake == nil && !deferred {
		_, mistake = k.parse(expanded, text)
	}
	return mistake
}

// A Mistake is a setting that cannot be used. It never quotes what a reference expanded to.
type Mistake struct {
	Path       string // the setting or flag; empty from Check
	Cause, Fix string
}

func (m *Mistake) Error() string {
	text := m.Path + ": " + m.Cause
	if m.Fix != "" {
		text += "\n  " + m.Fix
	}
	return text
}

// Join returns the path of a key within a group. The job's own path is empty.
func Join(group, name string) string {
	if group == "" {
		return name
	}
	return group + "." + name
}
