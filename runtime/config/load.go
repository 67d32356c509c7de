package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
)

// Values maps the path of each setting, such as sources.orders.kafka.topic, to its text.
// Lists are joined by commas, and a group with no keys, such as sinks.out.stdout, has empty text.
type Values map[string]string

// has reports whether path, or anything below it, is set.
func (v Values) has(path string) bool {
	_, ok := v[path]
	return ok || len(v.names(path)) > 0
}

// names lists the keys that are set directly below path, in order.
func (v Values) names(path string) []string {
	var names []string
	for full := range v {
		if rest, ok := strings.CutPrefix(full, path+"."); ok {
			name, _, _ := strings.Cut(rest, ".")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Uses reports whether the source or sink of that name has the connector.
func (v Values) Uses(steps *Key, name, connector string) bool {
	return v.has(Join(Join(steps.Name, name), connector))
}

// Swap replaces the connector of a source or sink with one setting of another, such as file.path.
func (v Values) Swap(steps *Key, name, setting, value string) {
	step := Join(steps.Name, name)
	for _, connector := range steps.Connectors() {
		v.Remove(Join(step, connector))
	}
	v[Join(step, setting)] = value
}

// Remove removes a setting, or a group of them.
func (v Values) Remove(path string) {
	maps.DeleteFunc(v, func(full, _ string) bool { return strings.HasPrefix(full+".", path+".") })
}

// Load builds a job's settings from the values in its spec and the overrides of this run.
// Its error joins every *Mistake that it found.
func Load(values Values, o Overrides) (*Job, error) { return loadKeys(values, o, JobKeys.Keys) }

// LoadPlaces loads only where a job keeps its state and serves its status, so it needs none of the job's secrets.
func LoadPlaces(values Values, o Overrides) (*Job, error) {
	return loadKeys(values, o, []*Key{JobKeys.Member("state"), JobKeys.Member("http")})
}

// LoadCheckpoint loads only the settings of checkpoints.
func LoadCheckpoint(values Values, o Overrides) (*Job, error) {
	return loadKeys(values, o, []*Key{JobKeys.Member("checkpoint")})
}

func loadKeys(values Values, o Overrides, keys []*Key) (*Job, error) {
	l := &loader{values: Values{}, env: o.Getenv}
	if l.env == nil {
		l.env = os.LookupEnv
	}
	maps.Copy(l.values, values)
	l.override(o)
	var job Job
	l.fillMembers(reflect.ValueOf(&job).Elem(), &Key{Keys: keys}, "")
	if len(l.mistakes) > 0 {
		return nil, errors.Join(l.mistakes...)
	}
	if pause, _ := expand(l.values["checkpoint.min_pause"], l.env.resolve); pause == "" && job.Checkpoint.URL != "" {
		job.Checkpoint.MinPause = urlMinPause
	}
	return &job, nil
}

type loader struct {
	values   Values
	env      environment
	mistakes []error
}

// report records a mistake once, though every source may meet the same bad default.
func (l *loader) report(path, cause, fix string) {
	m := &Mistake{Path: path, Cause: cause, Fix: fix}
	if !slices.ContainsFunc(l.mistakes, func(earlier error) bool { return earlier.Error() == m.Error() }) {
		l.mistakes = append(l.mistakes, m)
	}
}

func (l *loader) fillMembers(group reflect.Value, k *Key, path string) {
	for _, member := range k.Keys {
		l.fill(group.FieldByIndex(member.field.Index), member, Join(path, member.Name))
	}
}

func (l *loader) fill(field reflect.Value, k *Key, path string) {
	switch {
	case !k.IsGroup():
		l.fillValue(field, k, path)
	case k.IsNamed():
		field.Set(reflect.MakeMap(field.Type()))
		for _, name := range l.values.names(path) {
			entry := reflect.New(field.Type().Elem().Elem())
			l.fillMembers(entry.Elem(), k, Join(path, name))
			field.SetMapIndex(reflect.ValueOf(name), entry)
		}
	case !k.IsOptional():
		l.fillMembers(field, k, path)
	case l.values.has(path) || l.values.has(SharedPath(path)):
		field.Set(reflect.New(field.Type().Elem()))
		l.fillMembers(field.Elem(), k, path)
	}
}

// fillValue takes the first value that is not empty: the key's own, the top level's, or the default.
func (l *loader) fillValue(field reflect.Value, k *Key, path string) {
	shared := SharedPath(path)
	for _, from := range []struct{ path, written string }{
		{path, l.values[path]}, {shared, l.values[shared]}, {path, k.fallback},
	} {
		text, mistake := expand(from.written, l.env.resolve)
		if mistake == nil && text == "" {
			continue
		}
		var value reflect.Value
		if mistake == nil {
			value, mistake = k.parse(text, from.written)
		}
		if mistake != nil {
			l.report(from.path, mistake.Cause, mistake.Fix)
			return
		}
		field.Set(value)
		return
	}
	if k.Required {
		cause := "a value is required"
		if written := l.values[path]; written != "" {
			cause += fmt.Sprintf(", but %s is empty", written)
		}
		l.report(path, cause, fmt.Sprintf("give one in job.yaml, or with --set %s=VALUE", path))
	}
}

// SharedPath returns the top-level path that gives a source's setting its default, or else path itself.
func SharedPath(path string) string {
	parts := strings.Split(path, ".")
	if len(parts) > 2 && parts[0] == SourceKeys.Name && parts[2] == SharedKeys.Name {
		return strings.Join(parts[2:], ".")
	}
	return path
}
