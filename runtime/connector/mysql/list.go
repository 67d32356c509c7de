package mysql

import (
	"context"
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// listedAs keeps the DSN's character set and time zone out of what is read.
var listedAs = map[connector.ColumnType]string{
	connector.Text: "CAST(CONVERT(%s USING utf8mb4) AS BINARY)", connector.Time: "CAST(%s AS CHAR)", connector.Bool: "%s + 0",
}

// List takes no locks, so the live job goes on writing.
func (s *store) List(ctx context.Context, within database.Between, yield func([]*string)) error {
	var names []string
	cells, targets := make([]*string, len(s.key)), make([]any, len(s.key))
	for i, k := range s.key {
		name := quote(k.Name)
		if form, ok := listedAs[k.Type]; ok {
			name = fmt.Sprintf(form, name)
		}
		names, targets[i] = append(names, name), &cells[i]
	}
	window := &s.fields[within.Column]
	rows, err := s.db.QueryContext(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s BETWEEN %s AND %s",
		strings.Join(names, ", "), s.table, quote(window.Name), window.appendLiteral(nil, within.First), window.appendLiteral(nil, within.Last)))
	if err != nil {
		return classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		yield(cells)
	}
	return classify(rows.Err())
}
