package debezium

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/jsonwire"
	"github.com/streamgen/streamgen/runtime/codec/scalar"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
)

// images rewrites the row in before or after as the plain JSON that its type would have.
type images struct {
	columns  []Column
	decimals string    // the source's setting
	meanings []meaning // by column; nil without a schema
	schemas  map[string][]meaning

	reader      jsonwire.Reader
	values, old [][]byte // by column
	buffer      []byte
	number      unscaled
}

// read finds the values of the columns.
func (m *images) read(image []byte) error {
	m.values = slices.Grow(m.values[:0], len(m.columns))[:len(m.columns)]
	clear(m.values)
	m.reader.Recycle()
	return m.reader.Members(image, func(name string, value []byte) {
		if i := find(m.columns, name); i >= 0 {
			m.values[i] = value
		}
	})
}

// hasKey reports whether an image holds the table's key, which keyDiffers then compares with.
func (m *images) hasKey(image []byte) bool {
	if isNull(image) || m.read(image) != nil {
		return false
	}
	m.old, m.values = m.values, m.old
	for i, value := range m.old {
		if m.columns[i].Key && isNull(value) {
			return false
		}
	}
	return true
}

func (m *images) keyDiffers(image []byte) bool {
	if isNull(image) || m.read(image) != nil {
		return false
	}
	for i, value := range m.values {
		if m.columns[i].Key && !bytes.Equal(value, m.old[i]) {
			return true
		}
	}
	return false
}

// respell returns an image with only the columns of the type, or of its key.
func (m *images) respell(image []byte, keyOnly bool) (b []byte, err error) {
	if err := m.read(image); err != nil {
		return nil, err
	}
	b = m.buffer[:0]
	for i, value := range m.values {
		c, is := &m.columns[i], meaning{}
		if isNull(value) || keyOnly && !c.Key {
			continue
		}
		if m.meanings != nil {
			is = m.meanings[i]
		}
		b = append(jsonwire.AppendString(append(b, ','), c.Name), ':')
		if b, err = m.appendValue(b, value, c, is); err != nil {
			return nil, jsonwire.InField(c.Name, fmt.Errorf("%.60s %w", value, err))
		}
	}
	m.buffer = slices.Grow(jsonwire.CloseObject(b, 0), jsonwire.Padding)
	return m.buffer, nil
}

var errUnavailable = connector.Stop(errors.New("stands for a large value that the database left out because it did not change, so the row is incomplete. " +
	"On PostgreSQL set REPLICA IDENTITY FULL, or use Debezium's reselect post-processor, and take a new snapshot; or remove the field from the type"))

// isUnavailable reports whether a value is Debezium's placeholder: as text, as base64, or as the only thing in an array or a map.
func isUnavailable(value []byte) bool {
	const text, base64 = `"__debezium_unavailable_value"`, `"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="`
	const numbers, uuids = `95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]`, `"b68a35a7-17ad-35b3-af2a-ae46edb4545a"]`
	if len(value) < len(text) {
		return false
	}
	s := engine.Text(value)
	if s[0] == '[' || s[0] == '{' {
		s = s[1:]
	} else if strings.HasPrefix(s, `"{\"__debezium_unavailable_value\":`) { // an hstore as JSON text
		return true
	}
	return strings.HasPrefix(s, text) || strings.HasPrefix(s, base64) || s == numbers || s == uuids
}

func (m *images) appendValue(b, value []byte, c *Column, is meaning) ([]byte, error) {
	isNumeric := c.Kind == Integer || c.Kind == Float || c.Kind == Decimal
	switch raw := engine.Text(value); {
	case isUnavailable(value):
		return b, errUnavailable
	case c.Kind == Time || c.Unit != 0:
		return m.appendTime(b, value, c, is)
	case isNumeric:
		return m.appendNumber(b, value, c, is)
	case is.isDecimal && raw[0] == '"':
		b, err := m.appendNumber(append(b, '"'), value, c, is)
		return append(b, '"'), err
	case c.Kind == Bool && raw == "0": // MySQL's BOOLEAN is a TINYINT
		return append(b, "false"...), nil
	case c.Kind == Bool && raw == "1":
		return append(b, "true"...), nil
	case c.Kind == Nested && raw[0] == '"': // a JSON column comes as text
		text, _ := m.reader.Text(value)
		if inner := strings.TrimSpace(text); m.reader.Finish(m.reader.Skip(m.reader.BeginValue([]byte(inner)))) == nil {
			return append(b, inner...), nil
		}
	}
	return append(b, value...), nil
}

// appendTime writes an instant as the field's tag expects it. What it cannot place, it leaves to the JSON decoder.
func (m *images) appendTime(b, value []byte, c *Column, is meaning) ([]byte, error) {
	if !is.known && c.Layout != "" && !strings.Contains(c.Layout, "04") {
		is.unit = day // a layout with no minutes is that of a date
	}
	var t time.Time
	var ok bool
	if text, isText := m.reader.Text(value); isText && (c.Unit != 0 || c.Layout != "") {
		t, ok = scalar.ParseISO(text, time.UTC)
		ok = ok && c.Unit != 0
	} else if !isText && is.unit != 0 {
		n, err := scalar.ParseInt(engine.Text(value), 64)
		if err != nil {
			return b, err
		}
		if t, ok = instant(n, is.unit); !ok {
			return b, errors.New("is outside the years 0 to 9999, as PostgreSQL's infinity is; read such a column as an int64 with no unit")
		}
	}
	switch {
	case !ok:
		return append(b, value...), nil
	case c.Unit != 0 && c.Kind == Integer:
		return scalar.AppendEpoch(b, t.Truncate(c.Unit), c.Unit), nil
	case c.Unit != 0:
		return scalar.AppendEpoch(b, t, c.Unit), nil
	case c.Layout != "":
		return jsonwire.AppendLayout(b, t, c.Layout, time.UTC), nil
	}
	// Such a column has no zone: Debezium counts as if it were in UTC. Written with none, it is read in the field's.
	return append(t.AppendFormat(append(b, '"'), "2006-01-02T15:04:05.999999999"), '"'), nil
}

func instant(n int64, unit time.Duration) (t time.Time, ok bool) {
	if unit == day {
		t, ok = time.Unix(n*int64(day/time.Second), 0), int64(int32(n)) == n
	} else {
		perSecond := int64(time.Second / unit)
		t, ok = time.Unix(n/perSecond, n%perSecond*int64(unit)), true
	}
	t = t.UTC()
	return t, ok && t.Year() >= 0 && t.Year() <= 9999
}
