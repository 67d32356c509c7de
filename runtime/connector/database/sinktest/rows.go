package sinktest

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

// Keyed is a table of two columns, k and v, whose key is k.
func Keyed(k, v connector.Column) connector.Table {
	k.Name, v.Name = "k", "v"
	return connector.Table{Columns: []connector.Column{k, v}, Key: []int{0}}
}

// Row encodes a value for each column.
func Row(table connector.Table, values ...any) (row connector.Row) {
	for i, v := range values {
		row.Value = appendValue(row.Value, table.Columns[i], v)
	}
	for _, i := range table.Key {
		row.Key = appendValue(row.Key, table.Columns[i], values[i])
	}
	return row
}

// Rows lays rows out as a checkpoint holds them.
func Rows(rows ...connector.Row) connector.Rows {
	var chunk []byte
	for _, row := range rows {
		chunk = connector.AppendRow(chunk, row)
	}
	return connector.Rows{chunk}
}

func appendValue(b []byte, c connector.Column, v any) []byte {
	if c.Nullable {
		b = rowwire.AppendBool(b, v != nil)
	}
	switch v := v.(type) {
	case string:
		return rowwire.AppendText(b, v)
	case bool:
		return rowwire.AppendBool(b, v)
	case int:
		return rowwire.AppendInt(b, int64(v))
	case uint64:
		return rowwire.AppendUint(b, v)
	case float64:
		return rowwire.AppendFloat(b, v)
	case time.Time:
		return rowwire.AppendTime(b, v)
	}
	return b
}

// parse turns the text of a cell into a value.
func parse(c connector.Column, text string) (any, error) {
	switch c.Type {
	case connector.Bool:
		return strconv.ParseBool(text)
	case connector.Int, connector.Decimal:
		units, ok := new(big.Rat).SetString(fmt.Sprint(text, "e", c.Scale))
		if !ok {
			return nil, fmt.Errorf("%q is not a plain number", text)
		}
		return strconv.Atoi(units.RatString())
	case connector.Uint:
		return strconv.ParseUint(text, 10, 64)
	case connector.Float:
		return strconv.ParseFloat(text, 64)
	case connector.Time:
		if strings.Contains(text, "T") {
			return time.Parse(time.RFC3339, text)
		}
		return time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], text)
	}
	return text, nil
}

// show prints values so that equal rows, and no others, give equal lines.
func show(values []any) string {
	cells := make([]string, len(values))
	for i, v := range values {
		if t, ok := v.(time.Time); ok {
			v = t.UTC().Format(time.RFC3339Nano)
		}
		cells[i] = fmt.Sprintf("%#v", v)
	}
	return strings.Join(cells, " | ")
}
