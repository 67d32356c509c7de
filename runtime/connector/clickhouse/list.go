package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// listRows keeps an answer below maxAnswer.
const listRows = 10_000

// List reads in pages, which hold still since nothing else writes to the range. Cells travel as base64, as JSON has no bytes.
func (s *store) List(ctx context.Context, within database.Between, yield func([]*string)) error {
	var cells, order []string
	for _, i := range s.target.Key {
		cells, order = append(cells, "base64Encode(toString("+s.fields[i].inUTC()+"))"), append(order, "stored."+quote(s.fields[i].Name))
	}
	window := s.fields[within.Column]
	query := fmt.Sprintf("SELECT [%s] AS _cells FROM %s AS stored FINAL WHERE stored.%s = 0 AND %s BETWEEN %s AND %s ORDER BY %s",
		strings.Join(cells, ", "), s.target.quoted(), quote(s.found.deleted), window.inUTC(), window.bound(within.First), window.bound(within.Last), strings.Join(order, ", "))
	for offset := 0; ; offset += listRows {
		rows, err := selectAll[struct {
			Cells []*[]byte `json:"_cells"`
		}](ctx, s.client, fmt.Sprintf("%s LIMIT %d OFFSET %d", query, listRows, offset))
		for _, row := range rows {
			key := make([]*string, len(row.Cells))
			for i, cell := range row.Cells {
				if cell != nil {
					key[i] = new(string(*cell))
				}
			}
			yield(key)
		}
		if err != nil || len(rows) < listRows {
			return err
		}
	}
}

// inUTC is the stored column, with a time of any type and zone made alike.
func (f *field) inUTC() string {
	if f.Type == connector.Time {
		return fmt.Sprintf("toDateTime64(stored.%s, %d, 'UTC')", quote(f.Name), f.timeDigits)
	}
	return "stored." + quote(f.Name)
}

func (f *field) bound(v rowwire.Value) string {
	if f.Type == connector.Time {
		return "toDateTime64(" + literal(v.Time().Format("2006-01-02 15:04:05.999999999")) + fmt.Sprintf(", %d, 'UTC')", f.timeDigits)
	}
	return fmt.Sprint(v.Int())
}
