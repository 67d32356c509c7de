package console

import (
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// A Progress keeps a bar on the last line of a terminal, below whatever is written through it.
type Progress struct {
	Terminal io.Writer

	mu  sync.Mutex
	bar string
}

const (
	clearLine = "\r\x1b[K"
	// A bar that wraps cannot be redrawn, so a narrow terminal is made to cut it.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

func (p *Progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar == "" {
		return p.Terminal.Write(text)
	}
	_, err := io.WriteString(p.Terminal, clearLine+string(text)+p.bar)
	return len(text), err
}

// Show redraws the bar.
func (p *Progress) Show(r status.Report) { p.replace("", wrapOff+bar(r)+wrapOn) }

// Clear removes the bar.
func (p *Progress) Clear() { p.replace("", "") }

// Finish puts a summary of the run in the bar's place.
func (p *Progress) Finish(r status.Report) { p.replace(summary(r), "") }

func (p *Progress) replace(text, bar string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != "" {
		text = clearLine + text
	}
	p.bar = bar
	_, _ = io.WriteString(p.Terminal, text+bar) // there is nowhere to report that
}

type totals struct {
	events, invalid, late, rows int64
	done                        float64 // the share of the input, or negative if its size is unknown
	elapsed                     time.Duration
}

func total(r status.Report) totals {
	t := totals{elapsed: max(r.At.Sub(r.Started), time.Millisecond), done: -1}
	var done, size int64
	for _, s := range r.Sources {
		t.events, t.invalid = t.events+s.Rows, t.invalid+s.Invalid
		for _, p := range s.Partitions {
			done, size = done+min(p.Done, p.Size), size+p.Size
		}
	}
	if size > 0 {
		t.done = float64(done) / float64(size)
	}
	for _, s := range r.Steps {
		t.late += s.Late
	}
	for _, s := range r.Sinks {
		t.rows += s.Rows
	}
	return t
}

func (t totals) rate() string { return status.Number(int64(float64(t.events) / t.elapsed.Seconds())) }

// bar is under 80 columns.
func bar(r status.Report) string {
	const width = 16
	t := total(r)
	counts := status.Number(t.events) + " events, " + t.rate() + "/s"
	if t.done <= 0 {
		return counts
	}
	full, left := int(t.done*width), time.Duration(float64(t.elapsed)*(1-t.done)/t.done)
	return fmt.Sprintf("%s%s %3.0f%%  %s, %s left", strings.Repeat("█", full), strings.Repeat("░", width-full), math.Floor(100*t.done), counts, status.Length(left.Round(time.Second)))
}

func summary(r status.Report) string {
	t := total(r)
	return fmt.Sprintf("%s: read %s events in %s (%s/s), wrote %s rows; %s late, %s invalid\n", r.Job,
		status.Number(t.events), status.Length(t.elapsed), t.rate(), status.Number(t.rows), status.Number(t.late), status.Number(t.invalid))
}
