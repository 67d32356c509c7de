// Package debezium reads Debezium's JSON change events into a table.
// It opens the envelope and respells a row's values, and leaves the row to a generated JSON decoder.
package debezium

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/jsonwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
)

// Kind is what a field takes, as far as that matters to how a value is respelled.
type Kind int

// The kinds of field.
const (
	Other Kind = iota
	Bool
	Integer
	Float
	Decimal // an int64 with a Scale
	Time
	Nested // a struct, slice or map
)

// A Column describes a field of the table's type.
type Column struct {
	Name   string
	Kind   Kind
	Key    bool // it is part of the table's key
	Scale  int
	Unit   time.Duration
	Layout string
}

// A Decoder turns change events into rows that enter or leave a table.
type Decoder[T any] struct {
	Columns  []Column
	Row, Key func(data []byte, v *T) (seen uint64, err error) // Key reads just the key's fields
	Keep     bool                                             // what is decoded is never overwritten

	batch  *engine.Batch
	event  envelope
	images images
	// pending is set between the halves of an update that changes the key.
	pending bool
}

// Next moves to the next row that enters or leaves.
func (d *Decoder[T]) Next(b *engine.Batch) bool {
	d.batch, d.images.columns, d.images.decimals = b, d.Columns, b.Settings().Debezium.Decimals
	b.Deleting(false)
	return d.pending || b.Next()
}

var (
	errTruncate = connector.Stop(errors.New("the table was truncated, and Kafka does not say which records of other partitions came before that. " +
		"Have Debezium take a snapshot into a new topic and read that; with --skip, the truncated rows stay in the table"))
	errNoKey = connector.Stop(errors.New("a delete has neither a record key nor the table's key in before, so its row would stay. " +
		"Make the table's key the primary key, or on PostgreSQL set REPLICA IDENTITY FULL"))
	errNotChange = errors.New("it has no op, so it is not a change event; rows that ExtractNewRecordState has flattened are read with format: json")
)

// Decode reads the current row into v, and tells the batch if it is one that leaves.
func (d *Decoder[T]) Decode(v *T) (seen uint64, err error) {
	e := &d.event
	if d.pending {
		d.pending = false
		return d.decode(e.after, v, false)
	}
	if err := e.open(d.batch.Value); err != nil {
		return 0, err
	}
	if err := d.images.useSchema(e.schema); err != nil {
		return 0, err
	}
	switch e.op {
	case `"c"`, `"r"`:
	case `"u"`:
		if d.images.hasKey(e.before) && d.images.keyDiffers(e.after) {
			seen, err = d.decode(e.before, v, true)
			d.pending = err == nil
			return seen, err
		}
	case `"d"`:
		if d.images.hasKey(e.before) {
			return d.decode(e.before, v, true)
		} else if len(d.batch.Key) == 0 {
			return 0, errNoKey
		}
		return d.tombstone()
	case `"t"`:
		return 0, errTruncate
	case `"m"`:
		return 0, connector.ErrNoRow
	case "":
		if e.isNull {
			return d.tombstone()
		} else if e.isNotice {
			return 0, connector.ErrNoRow
		}
		return 0, errNotChange
	default:
		return 0, fmt.Errorf("op is %.20s, which is none of c, r, u, d, t and m", e.op)
	}
	return d.decode(e.after, v, false)
}

func (d *Decoder[T]) tombstone() (uint64, error) {
	d.batch.Tombstone()
	return 0, connector.ErrNoRow
}

func (d *Decoder[T]) decode(image []byte, v *T, leaves bool) (uint64, error) {
	if isNull(image) {
		return 0, errors.New("the change event has no row in after")
	}
	if d.Keep {
		d.images.buffer = nil
	}
	row, err := d.images.respell(image, leaves)
	if err != nil {
		return 0, err
	}
	if d.batch.Deleting(leaves); leaves {
		return d.Key(row, v)
	}
	return d.Row(row, v)
}

// An envelope holds the parts of a change event, as JSON.
type envelope struct {
	reader jsonwire.Reader
	parts
}

type parts struct {
	op                             string
	schema, payload, before, after []byte
	isNull                         bool // a tombstone, as some converters and tools write it
	isNotice                       bool // a heartbeat, a transaction's bound or a change of schema
}

func isNull(value []byte) bool { return value == nil || string(value) == "null" }

func (e *envelope) open(record []byte) error {
	e.reader.Recycle()
	if err := e.read(record); err != nil || e.op != "" || e.payload == nil {
		return err
	}
	schema := e.schema
	err := e.read(e.payload)
	e.schema = schema
	return err
}

func (e *envelope) read(object []byte) error {
	if e.parts = (parts{isNull: string(bytes.TrimSpace(object)) == "null"}); e.isNull {
		return nil
	}
	members, stamps := 0, 0
	err := e.reader.Members(object, func(name string, value []byte) {
		switch members++; name {
		case "op":
			e.op = engine.Text(value)
		case "schema":
			e.schema = value
		case "payload":
			e.payload = value
		case "before":
			e.before = value
		case "after":
			e.after = value
		case "event_count", "tableChanges", "ddl":
			e.isNotice = true
		case "ts_ms", "ts_us", "ts_ns":
			stamps++
		}
	})
	e.isNotice = e.isNotice || stamps > 0 && stamps == members
	return err
}

// find returns the place of the column that a member's name selects, as the JSON decoder has it, or -1.
func find(columns []Column, name string) int {
	found := -1
	for i := range columns {
		if columns[i].Name == name {
			return i
		} else if found < 0 && len(name) == len(columns[i].Name) && strings.EqualFold(name, columns[i].Name) {
			found = i
		}
	}
	return found
}
