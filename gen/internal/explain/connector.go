package explain

import (
	"cmp"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/modelgen"
	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec/diag"
)

// setting returns a value as the spec has it, with its references unread.
func (w *writer) setting(path string) string {
	return diag.Redact(cmp.Or(w.settings[path], w.settings[config.SharedPath(path)]))
}

// place names a connector and what it reads or writes. It never shows how to reach or log in to a service.
func (w *writer) place(path, connector string) string {
	for _, key := range []string{"topic", "table", "name", "index", "path"} {
		if value := w.setting(path + "." + connector + "." + key); value != "" {
			return connector + " " + key + " " + value
		}
	}
	return connector
}

func (w *writer) source(s *check.Source) {
	path := "sources." + s.Out.Name
	w.heading("source", s.Out.Name, w.typeName(s.Out.Type)+" from "+w.place(path, s.Spec.Connector.Value))
	w.was(s.Spec.Was)
	w.schemas(path, s.Spec.Format.Value, "each record names its schema in the registry")
	switch {
	case len(s.Table) > 0:
		w.fact("table", "the current rows by "+list(s.Table, check.Path.String)+", read to the end before any event is joined")
	case s.Spec.IsProctime():
		w.fact("time", "the clock, when an event is read")
		w.fact("watermark", "the clock")
	default:
		w.fact("time", cmp.Or(s.Spec.Time.Value, "the one given to SendAt"))
		w.fact("watermark", strings.Join(w.options(path+".watermark", "", config.SharedKeys), ", "))
	}
	if s.Spec.Connector.Value == "go" {
		w.fact("guarantee", "at most once: a crash loses what was sent since the last checkpoint")
	}
	w.aside("invalid", s.Invalid)
	w.fused(s.Out, s.Invalid)
}

// schemas says where the schemas of Avro or Protobuf records come from.
func (w *writer) schemas(path, format, registered string) {
	switch {
	case format == "csv", format == "debezium":
		w.fact("format", format)
	case !modelgen.Handles(format):
	case w.setting(path+".kafka.registry.url") != "":
		w.fact("schema", format+"; "+registered)
	default:
		w.fact("schema", format+"; bare records, by "+cmp.Or(w.setting(path+".kafka.schema.path"), "the struct's own schema"))
	}
}

// options lists the settings of a group that the spec gives.
func (w *writer) options(path, prefix string, group *config.Key) (given []string) {
	for _, k := range group.Keys {
		name := config.Join(prefix, k.Name)
		if value := w.setting(path + "." + name); value != "" {
			given = append(given, name+" "+value)
		}
		given = append(given, w.options(path, name, k)...)
	}
	return given
}

func (w *writer) sink(s *check.Sink) {
	path := "sinks." + s.Spec.Name.Value
	w.heading("sink", s.Spec.Name.Value, w.place(path, s.Spec.Connector.Value))
	w.was(s.Spec.Was)
	w.fact("from", s.From.Name)
	w.schemas(path, s.Spec.Format.Value, "the struct's schema is registered as "+w.setting(path+".kafka.topic")+"-value")
	w.fact("key", cmp.Or(list(s.Key, func(f *shape.Field) string {
		if s.IsDatabase() {
			return f.Column
		}
		return f.Name
	}), "none"))
	w.fact("guarantee", w.guarantee(path, s))
	if w.setting(path+".on_error") == "skip" {
		w.fact("on_error", "a row that the store will never accept is kept in a file")
	}
}

func (w *writer) rolls(path string) bool {
	_, bare := w.settings[path+".file.roll"]
	return bare || w.setting(path+".file.roll.size")+w.setting(path+".file.roll.every") != ""
}

func (w *writer) guarantee(path string, s *check.Sink) string {
	switch connector, delivery := s.Spec.Connector.Value, w.setting(path+".kafka.delivery"); {
	case s.IsDatabase():
		return "exactly once: rows are stored in a checkpoint, then upserted by key"
	case delivery == "at-least-once":
		return "at least once: rows go out at once"
	case strings.Contains(delivery, "${"):
		return "as " + delivery + " says when the job starts"
	case connector == "kafka":
		return "exactly once for read_committed consumers: one transaction for each checkpoint"
	case connector == "file" && w.setting(path+".file.path") != "-" && w.rolls(path):
		return "exactly once: a file gets its name once a checkpoint has all of it"
	case connector == "file" && w.setting(path+".file.path") != "-":
		return "exactly once: a restart cuts the file back to the checkpoint"
	}
	return "at least once: a restart repeats the rows since the last checkpoint"
}
