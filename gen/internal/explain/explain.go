// Package explain writes a job's plan for people to read.
package explain

import (
	"fmt"
	"go/types"
	"strings"
	"time"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec"
)

// Text describes the sources, the streams upstream first, and the sinks.
func Text(p *plan.Plan) string {
	w := &writer{Plan: p, settings: p.Spec.Values()}
	fmt.Fprintf(&w.text, "job %s\n", p.Spec.Name.Value)
	for _, s := range p.Sources {
		w.source(s)
	}
	steps := p.Steps
	for _, s := range p.Streams {
		if s.IsStep() {
			w.step(steps[0])
			steps = steps[1:]
		} else {
			w.stream(s)
		}
	}
	for _, s := range p.Sinks {
		w.sink(s)
	}
	return w.text.String()
}

type writer struct {
	*plan.Plan
	settings config.Values
	text     strings.Builder
}

func (w *writer) heading(kind, name, what string) {
	fmt.Fprintf(&w.text, "\n%s %s: %s\n", kind, name, oneLine(what))
}

// fact writes a line under the heading, unless there is nothing to say.
func (w *writer) fact(label, text string) {
	if text != "" {
		fmt.Fprintf(&w.text, "  %-10s %s\n", label, oneLine(text))
	}
}

func oneLine(text string) string {
	return strings.Join(each(strings.Split(strings.TrimSpace(text), "\n"), strings.TrimSpace), " ")
}

func (w *writer) stream(s *check.Stream) {
	what := "no state and no shuffle"
	if s.Flatten != nil {
		what = "a row for each element of " + s.Flatten.Source + ", with " + what
	}
	w.heading("stream", s.Out.Name, what)
	w.input(s)
	w.output(s)
}

func (w *writer) was(past spec.Past) { w.fact("was", strings.Join(past.Names(), ", ")) }

func (w *writer) input(s *check.Stream) {
	w.was(s.Spec.Was)
	w.fact("from", list(s.From, func(f *check.Feed) string { return f.Name }))
	w.fact("where", source(s.Where))
}

func (w *writer) output(s *check.Stream) {
	w.fact("having", source(s.Having))
	rows := w.typeName(s.Out.Type)
	if s.Out.Deletes() {
		rows += "; a row replaces the earlier one of its key, and may be deleted"
	} else if s.Out.IsUpdating() {
		rows += "; a row replaces the earlier one of its key"
	}
	w.fact("rows", rows)
}

// aside says where a feed of late, invalid or failed records goes.
func (w *writer) aside(label string, f *check.Feed) {
	if f != nil && f.IsRead() {
		w.fact(label, "to "+f.Name)
	} else if f != nil {
		w.fact(label, "kept in a file, since nothing reads "+f.Name)
	}
}

// fused lists the streams that run in the loop that makes the feeds' rows.
func (w *writer) fused(feeds ...*check.Feed) {
	reached := map[*check.Feed]bool{}
	for _, f := range feeds {
		reached[f] = true
	}
	var names []string
	for _, s := range w.Streams {
		for _, f := range s.From {
			if reached[f] && !reached[s.Out] && !s.IsStep() {
				reached[s.Out], names = true, append(names, s.Out.Name)
			}
		}
	}
	w.fact("fused", strings.Join(names, ", "))
}

func (w *writer) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == w.Package {
			return ""
		}
		return p.Name()
	})
}

func source(e *check.Expr) string {
	if e == nil {
		return ""
	}
	return e.Source
}

func each[T any](items []T, spell func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, spell(item))
	}
	return texts
}

func list[T any](items []T, spell func(T) string) string {
	return strings.Join(each(items, spell), ", ")
}

// duration spells d as a spec would.
func duration(d time.Duration) string {
	const day = 24 * time.Hour
	if d != 0 && d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	text := d.String()
	if d != 0 && d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if d != 0 && d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
