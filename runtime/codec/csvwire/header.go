package csvwire

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/streamgen/streamgen/runtime/config/suggest"
)

// A match says which of a row's cells name which of the wanted columns.
type match struct {
	names   []string // the cells
	at      []int    // by wanted column; -1 if no cell names it
	found   int
	missing []string // of the needed ones
	shared  string   // a cell that two columns match
	twice   string   // a column that two cells name
}

// matchNames gives each column the cell with exactly its name, or else the one that differs only in case and spacing.
func matchNames(names []string, wanted []Column) match {
	m := match{names: names}
	for _, column := range wanted {
		same := func(name string) bool { return name == column.Name }
		if folded := fold(column.Name); !slices.ContainsFunc(names, same) {
			same = func(name string) bool {
				return folded != "" && fold(name) == folded && !slices.ContainsFunc(wanted, func(c Column) bool { return c.Name == name })
			}
		}
		at := slices.IndexFunc(names, same)
		if m.at = append(m.at, at); at < 0 {
			if column.Needed {
				m.missing = append(m.missing, column.Name)
			}
			continue
		}
		if m.found++; slices.Index(m.at, at) < len(m.at)-1 {
			m.shared = names[at]
		} else if slices.ContainsFunc(names[at+1:], same) {
			m.twice = column.Name
		}
	}
	return m
}

// fold makes orderId, Order ID and order_id the same.
func fold(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || strings.ContainsRune("_-.'\uFEFF\u200B", c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
}

func (m match) isHeader() bool { return m.found > 0 && len(m.missing) == 0 }

// problem says why a row that is meant as the header will not do.
func (m match) problem() error {
	if m.twice != "" {
		return fmt.Errorf("the header has two columns named %q; rename or remove one", m.twice)
	}
	if m.shared != "" {
		return fmt.Errorf("the column %s matches two fields; spell it exactly as the json tag of one", show(m.shared))
	}
	if len(m.missing) == 0 {
		return nil
	}
	var others []string
	for i, name := range m.names {
		if name != "" && !slices.Contains(m.at, i) {
			others = append(others, name)
		}
	}
	hint := ""
	if near, ok := suggest.Nearest(m.missing[0], others); ok {
		hint = fmt.Sprintf(" (is it %s?)", show(near))
	}
	return fmt.Errorf("the header has no column %s%s, which the job needs; it has %s.\n"+
		"Rename the column or change the field's json tag; if it is optional, make the field a pointer or tag it omitempty",
		list(m.missing), hint, list(m.names))
}

func list(names []string) string {
	const most = 30
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, show(name))
	}
	if len(names) > most {
		shown = append(shown, "...")
	}
	return strings.Join(shown, ", ")
}

func namesOf(columns []Column) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

func show(s string) string {
	const most = 60
	if len(s) > most {
		return strconv.Quote(s[:most]) + "..."
	}
	return strconv.Quote(s)
}
