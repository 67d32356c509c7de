// Package console is what a job shows on standard error and in its status command: logs, progress and reports as text.
package console

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// listedPartitions is how many of a source's are shown, those with the lowest watermarks.
const listedPartitions = 16

// Describe spells a report. It shows no record.
func Describe(r status.Report) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		for i := range cells {
			cells[i] = plain(cells[i])
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // a Builder takes anything
	}
	line(fmt.Sprintf("%s: %s, up %s", r.Job, r.Phase, status.Length(r.At.Sub(r.Started))))
	line(r.Summary)
	for _, a := range r.Alerts {
		if a.Firing {
			line()
			line(fmt.Sprintf("ALERT %s, for %s: %s", a.Name, status.Length(r.At.Sub(a.Since)), a.Text))
		}
	}
	for _, f := range r.Findings {
		line()
		line(fmt.Sprintf("%s (%s): %s", f.Level, f.Code, f.Text))
		line("  " + f.Advice)
	}
	if r.Cluster != nil {
		describeCluster(r.Cluster, line)
	}
	if len(r.Sources) > 0 {
		describeGraph(r, line)
		describePartitions(r, line)
	}
	if r.SpilledBytes > 0 {
		line()
		line(fmt.Sprintf("state beyond state.memory (%s) takes %s of disk", size(r.MemoryBytes), size(r.SpilledBytes)))
	}
	if c := r.Checkpoints.Recent; len(c) > 0 {
		line()
		line(fmt.Sprintf("checkpoint %d: %s ago, %s in %s", c[0].Number, status.Length(r.At.Sub(c[0].Finished)), size(c[0].Bytes), status.Length(c[0].Duration.Duration())))
	}
	_ = table.Flush()
	return b.String()
}

func describeCluster(c *status.Cluster, line func(...string)) {
	line()
	line(fmt.Sprintf("instance %s, one of %d in cluster %s, owns %d of %d shards", c.Instance, c.Instances, c.ID, len(c.Owned), c.Shards))
	if len(c.Owned) > 0 {
		line("SHARD", "PHASE", "EPOCH", "CHECKPOINT", "KEY GROUPS", "PARTITIONS")
	}
	for _, s := range c.Owned {
		line(strconv.Itoa(s.Number), string(s.Phase), strconv.FormatUint(s.Epoch, 10), strconv.FormatUint(s.Checkpoint, 10),
			fmt.Sprintf("%d-%d", s.FirstGroup, s.LastGroup), cmp.Or(strings.Join(s.Partitions, ", "), "-"))
	}
}

func describeGraph(r status.Report, line func(...string)) {
	line()
	line("NAME", "KIND", "ROWS", "A SECOND", "BUSY", "BACKPRESSURE", "NOTES")
	node := func(n status.Node, note string) {
		line(n.Name, n.Kind, status.Number(n.Rows), status.Number(int64(n.Rate)), fmt.Sprintf("%.0f%%", 100*n.Load), string(n.Pressure), note)
	}
	for _, s := range r.Sources {
		node(s.Node, status.Number(s.Invalid)+" invalid")
	}
	for _, s := range r.Steps {
		note := status.Number(s.Late) + " late, "
		if s.Kind == "lookup" { // which calls nothing late
			note = status.Number(s.Backlog) + " waiting, " + status.Number(s.Failed) + " failed, "
		}
		node(s.Node, note+size(s.StateBytes)+" of state")
	}
	for _, s := range r.Sinks {
		if s.LastWrite.IsZero() {
			node(s.Node, "not written to yet")
		} else {
			node(s.Node, "written "+status.Length(r.At.Sub(s.LastWrite))+" ago")
		}
	}
}

func describePartitions(r status.Report, line func(...string)) {
	line()
	line("PARTITION", "STATE", "OFFSET", "LAG", "WATERMARK")
	for _, s := range r.Sources {
		lowest := slices.SortedStableFunc(slices.Values(s.Partitions), func(a, b status.Partition) int {
			if (a.State == status.Finished) != (b.State == status.Finished) {
				return b.Watermark.Compare(a.Watermark) // one that has finished has none
			}
			return a.Watermark.Compare(b.Watermark)
		})
		for _, p := range lowest[:min(len(lowest), listedPartitions)] {
			lag := "-"
			if p.Lag >= 0 {
				lag = status.Number(p.Lag)
			}
			line(p.Name, string(p.State), status.Number(p.Offset), lag, instant(p.Watermark))
		}
		if more := len(lowest) - listedPartitions; more > 0 {
			line(fmt.Sprintf("and %d more of %s", more, s.Name), "", "", "", "")
		}
		if e := s.Elsewhere; e != nil {
			line(fmt.Sprintf("%s in shard %d", s.Name, e.Shard), "elsewhere", "-", "-", instant(e.Watermark))
		}
	}
}

func instant(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format(time.RFC3339)
}

// plain keeps a name or a server's message from steering the terminal.
func plain(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsPrint(c) {
			return c
		}
		return ' '
	}, text)
}

func size(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", (bytes+1023)>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
