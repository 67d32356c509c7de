package file

import (
	"errors"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// packBytes is how much text is compressed at a time.
const packBytes = 1 << 20

// A flushClock says when lines have been held for long enough. Compression gains from a longer wait.
type flushClock struct{ now, flushed time.Time }

func (c *flushClock) tick(now time.Time, compression *compression) (due bool) {
	wait := time.Second
	if compression != nil {
		wait = 10 * time.Second
	}
	if c.now = now; c.flushed.IsZero() {
		c.flushed = now
	}
	if due = now.Sub(c.flushed).Abs() >= wait; due {
		c.flushed = now
	}
	return due
}

// A packed compresses one file. Each checkpoint falls between two members or frames, so the file can be cut there.
type packed struct {
	connector.Appender
	compression *compression
	lines       []byte
	empty       bool // the file is, and so is not valid yet
	clock       flushClock
}

func (p *packed) Append(lines []byte) error {
	if p.lines = append(p.lines, lines...); len(p.lines) >= packBytes {
		return p.flush()
	}
	return nil
}

func (p *packed) flush() error {
	if len(p.lines) == 0 && !p.empty {
		return nil
	}
	data, err := p.compression.pack(p.lines)
	if p.lines, p.empty = p.lines[:0], false; err != nil {
		return err
	}
	return p.Appender.Append(data)
}

// Tick implements connector.Holder.
func (p *packed) Tick(now time.Time) (changed bool, err error) {
	if p.clock.tick(now, p.compression) {
		err = p.flush()
	}
	return false, err
}

// Prepare implements connector.Holder.
func (p *packed) Prepare(bool) error { return p.flush() }

// Committed implements connector.Holder.
func (p *packed) Committed() error { return nil }

func (p *packed) Close() error { return errors.Join(p.flush(), p.Appender.Close()) }
