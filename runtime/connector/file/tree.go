package file

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
)

// heldBytes is how much text a tree gathers before it writes.
const heldBytes = 8 << 20

// A tree writes several files. It gathers lines by file and opens one file at a time, so there can be any number.
//
// Files that roll grow as parts in the sink's own folder, and get their names once a checkpoint has them whole.
// Others grow in place, after their sizes have gone into the undo log of the epoch, which begins with a checkpoint.
type tree struct {
	*folder
	treeMark
	roll        config.Roll
	compression *compression
	header      []byte
	state       string

	leaves  map[string]*leaf // by route: the open parts, or the files in place that have lines waiting
	waiting []*leaf
	held    int
	clock   flushClock

	made    map[string]bool // the files in place that the ledger lists
	written map[string]bool // in this epoch
	changed bool            // likewise

	// Prepare hands these to Sync and Committed.
	position []byte
	unsynced []string
	whole    []*leaf
	obsolete string
}

// A leaf is a file that is being written.
type leaf struct {
	Route  []byte
	Number uint64 // of a part
	Since  time.Time
	Text   int64 // its size before compression, with the lines that wait
	Size   int64

	lines []byte
}

func (t *tree) Fields() []config.PathField { return t.Pattern.fields }

func (t *tree) Append(lines []byte) error { return t.Route(nil, lines) }

func (t *tree) Route(route, line []byte) error {
	l := t.leaves[string(route)]
	if l != nil && l.Text+int64(len(line)) > int64(t.roll.Size) {
		t.finish(l)
		l = nil
	}
	if l == nil {
		l = &leaf{Route: slices.Clone(route), Since: t.clock.now, Text: int64(len(t.header))}
		if t.leaves[string(route)] = l; t.Pattern.Rolls {
			t.Parts++
			l.Number = t.Parts
		}
	}
	if l.lines == nil {
		t.waiting, t.held = append(t.waiting, l), t.held+len(route)+256 // roughly what a leaf takes
	}
	l.lines, l.Text, t.held = append(l.lines, line...), l.Text+int64(len(line)), t.held+len(line)
	if t.held >= heldBytes {
		return t.flush()
	}
	return nil
}

func (t *tree) finish(l *leaf) {
	delete(t.leaves, string(l.Route))
	t.Whole, t.changed = append(t.Whole, l), true
}

// finishDue finishes the parts that have been open for so long, oldest first.
func (t *tree) finishDue(age time.Duration) {
	var due []*leaf
	for _, l := range t.leaves {
		if l.Since.IsZero() || l.Since.After(t.clock.now) { // there had been no tick, or the clock has jumped back
			l.Since = t.clock.now
		}
		if t.Pattern.Rolls && t.clock.now.Sub(l.Since) >= age {
			due = append(due, l)
		}
	}
	for _, l := range sortedLeaves(slices.Values(due)) {
		t.finish(l)
	}
}

func (t *tree) flush() error {
	waiting := t.waiting
	t.waiting, t.held, t.changed = nil, 0, t.changed || len(waiting) > 0
	if !t.Pattern.Rolls {
		clear(t.leaves)
		return t.writeInPlace(waiting)
	}
	for _, l := range waiting {
		if err := t.encode(l); err != nil {
			return err
		}
		if err := t.write(t.part(l), l); err != nil {
			return err
		}
	}
	if t.durable {
		return nil
	}
	whole := t.Whole
	t.Whole = nil
	return t.publish(whole)
}

// encode turns a leaf's lines into the bytes that its file gets.
func (t *tree) encode(l *leaf) (err error) {
	if l.Size <= 0 && t.header != nil {
		l.lines = slices.Concat(t.header, l.lines)
	}
	l.lines, err = t.compression.pack(l.lines)
	return err
}

func (t *tree) write(name string, l *leaf) error {
	data := l.lines
	if l.lines, l.Size = nil, l.Size+int64(len(data)); t.durable {
		t.written[name] = true
	}
	return t.append(name, data)
}

func (t *tree) writeInPlace(leaves []*leaf) error {
	var made, undo []note
	names := make([]string, len(leaves))
	for i, l := range leaves {
		name := t.Pattern.name(l.Route, 0)
		if names[i] = name; t.made[name] {
			l.Size = t.size(name)
		}
		if err := t.encode(l); err != nil {
			return err
		}
		if l.Size <= 0 {
			if err := t.makeWay(name); err != nil {
				return fmt.Errorf("in %s: %w", t.Name(), err)
			}
			made, t.made[name] = append(made, noteOfStart(name, l.lines)), true
		} else if t.durable && !t.written[name] {
			undo = append(undo, note{Name: name, Size: l.Size})
		}
	}
	if err := errors.Join(t.record(ledgerName, made), t.record(t.undoLog(t.Epoch), undo)); err != nil {
		return err
	}
	for i, l := range leaves {
		if err := t.write(names[i], l); err != nil {
			return err
		}
	}
	return nil
}

func partName(l *leaf) string { return fmt.Sprintf("%08d.part", l.Number) }

func (t *tree) part(l *leaf) string { return t.own + "/" + partName(l) }

// publish gives whole parts their names, unless they have them already.
func (t *tree) publish(whole []*leaf) error {
	var parts, names []string
	var made []note
	for _, l := range whole {
		if part, name := t.part(l), t.Pattern.name(l.Route, l.Number); t.has(part) {
			if err := t.makeWay(name); err != nil {
				return fmt.Errorf("in %s: %w", t.Name(), err)
			}
			parts, names, made = append(parts, part), append(names, name), append(made, t.noteOf(part, name, l.Size))
		}
	}
	if err := t.record(ledgerName, made); err != nil {
		return err
	}
	for i, part := range parts {
		if err := t.Rename(part, names[i]); err != nil {
			return err
		}
	}
	return t.sync(names)
}

// Tick implements connector.Holder.
func (t *tree) Tick(now time.Time) (changed bool, err error) {
	due := t.clock.tick(now, t.compression)
	if t.roll.Every != math.MaxInt64 {
		t.finishDue(t.roll.Every)
	}
	if due || len(t.Whole) > 0 {
		err = t.flush()
	}
	return len(t.Whole) > 0, err
}

// Prepare implements connector.Holder.
func (t *tree) Prepare(ended bool) (err error) {
	if ended {
		t.finishDue(0)
	}
	if err := t.flush(); err != nil || !t.durable || !t.changed {
		return err
	}
	t.obsolete = t.undoLog(t.Epoch)
	t.Epoch++
	log := t.own + "/" + t.undoLog(t.Epoch)
	if err := t.append(log, nil); err != nil {
		return err
	}
	t.Open, t.Ledger = sortedLeaves(maps.Values(t.leaves)), max(t.size(t.own+"/"+ledgerName), 0)
	t.position, err = json.Marshal(t.treeMark)
	t.unsynced, t.whole = append(slices.Collect(maps.Keys(t.written)), log), t.Whole
	t.Whole, t.written, t.changed = nil, map[string]bool{}, false
	return err
}

func (t *tree) Position() []byte { return t.position }

func (t *tree) Sync() error {
	unsynced := t.unsynced
	t.unsynced = nil
	return t.sync(unsynced)
}

// Committed implements connector.Holder.
func (t *tree) Committed() error {
	whole, obsolete := t.whole, t.obsolete
	if t.whole, t.obsolete = nil, ""; obsolete != "" && t.has(t.own+"/"+obsolete) {
		if err := t.Remove(t.own + "/" + obsolete); err != nil {
			return err
		}
	}
	return t.publish(whole)
}

func (t *tree) Close() (err error) {
	if !t.durable { // else what no checkpoint has would be taken back anyway
		err = t.flush()
	}
	return errors.Join(err, t.close())
}
