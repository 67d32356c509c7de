// Package rows compares files of JSON lines as sets of rows.
package rows

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// Diff compares rows in any order: integers exactly, and other numbers to nine digits.
// Given the fields of a key, it keeps only the last row of each key, unless that deletes it.
func Diff(want, got []byte, key ...string) string {
	return cmp.Diff(parse(want, key), parse(got, key), cmp.Comparer(func(a, b json.Number) bool {
		x, _ := a.Float64()
		y, _ := b.Float64()
		return a == b || strings.ContainsAny(string(a+b), ".eE") && math.Abs(x-y) <= 1e-9*math.Abs(x+y)
	}))
}

type row = map[string]any

func parse(lines []byte, key []string) (rows []row) {
	places := map[string]int{}
	for line := range bytes.Lines(lines) {
		r := row{}
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		if err := decoder.Decode(&r); err != nil {
			r = row{"unreadable": string(line)}
		}
		var id []any
		for _, field := range key {
			id = append(id, r[field])
		}
		if place, ok := places[order(id)]; ok && key != nil {
			rows[place] = r
			continue
		}
		places[order(id)], rows = len(rows), append(rows, r)
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return key != nil && r["_deleted"] == true })
	orders := make(map[string][]row, len(rows))
	var sorted []string
	for _, r := range rows {
		text := order(r)
		orders[text], sorted = append(orders[text], r), append(sorted, text)
	}
	slices.Sort(sorted)
	rows = rows[:0]
	for _, text := range slices.Compact(sorted) {
		rows = append(rows, orders[text]...)
	}
	return rows
}

// order spells a value so that equal ones sort together, however their numbers are written or rounded.
func order(value any) string {
	switch v := value.(type) {
	case json.Number:
		if x, _ := v.Float64(); strings.ContainsAny(string(v), ".eE") {
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 10, 64), 64)
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
	case []any:
		parts := make([]string, len(v))
		for i := range v {
			parts[i] = order(v[i])
		}
		return fmt.Sprintf("%q", parts)
	case row:
		parts := make(map[string]string, len(v))
		for name := range v {
			parts[name] = order(v[name])
		}
		return fmt.Sprintf("%q", parts)
	}
	return fmt.Sprint(value)
}
