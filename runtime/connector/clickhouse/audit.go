package clickhouse

import (
	"errors"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// An auditor compares a table with what the job needs.
type auditor struct {
	database.Audit
	want    target
	found   *table
	rebuild bool // some fault is in the engine or its keys, which no ALTER changes
}

// audit says how a table would merge, duplicate or change rows, and how to mend it.
func audit(want target, found *table) error {
	if strings.HasSuffix(found.Engine, "View") || found.Engine == "Distributed" {
		return errors.New("it is a view or a Distributed table, whose keys cannot be checked: name the table behind it")
	}
	a := auditor{want: want, found: found}
	a.checkEngine()
	for i := range want.Columns {
		a.checkColumn(i)
	}
	if a.rebuild {
		return a.Err(a.replacement()...)
	}
	return a.Err(a.Alter(want.quoted()))
}

func (a *auditor) faultInEngine(fault string) {
	a.Fault(fault)
	a.rebuild = true
}

func (a *auditor) checkEngine() {
	found, key := a.found, a.want.KeyNames(database.Bare)
	if found.version == "" {
		a.faultInEngine("its engine is not a ReplacingMergeTree with a version and a deleted column, so rows would not replace one another")
		return
	}
	if c := found.column(found.version); c == nil || c.Type != "UInt64" {
		a.faultInEngine("its version " + found.version + " is not a UInt64")
	}
	for _, name := range []string{found.version, found.deleted} {
		if slices.Contains(a.want.Names(database.Bare), name) || found.column(name).generated() {
			a.faultInEngine("the sink must fill the engine's column " + name + " itself, but it is generated or one of the job's")
		}
	}
	for _, name := range key {
		if !slices.Contains(found.sortedBy(), name) {
			a.faultInEngine("its ORDER BY lacks " + name + ", so it would merge rows with different keys")
		}
	}
	for _, c := range found.columns {
		if c.Sorts+c.Parts > 0 && !slices.Contains(key, c.Name) {
			a.faultInEngine("its ORDER BY or PARTITION BY uses " + c.Name + ", which is not in the key, so rows written again would be duplicated")
		}
	}
}

func (a *auditor) checkColumn(i int) {
	want := a.want.Columns[i]
	c := a.found.column(want.Name)
	var found *database.Found
	if c != nil {
		found = &database.Found{Type: c.Type, Exact: c.keeps(want), Nullable: c.nullable, Generated: c.generated()}
	}
	switch a.Column(want, a.want.IsKey(i), found) {
	case database.Sound:
		return
	case database.Missing:
		a.Changes = append(a.Changes, "ADD COLUMN "+definition(want))
	case database.Generated:
		a.Changes = append(a.Changes, "MODIFY COLUMN "+definition(want)+" DEFAULT defaultValueOfTypeName("+literal(sqlType(want, microseconds))+")")
	default:
		a.Changes = append(a.Changes, "MODIFY COLUMN "+definition(want))
	}
	a.rebuild = a.rebuild || a.want.IsKey(i)
}

// replacement returns statements that copy the rows to a sound table, and keep the old one under another name.
func (a *auditor) replacement() []string {
	next, old := a.want, a.want
	next.Name, old.Name = a.want.Name+"_new", a.want.Name+"_old"
	statements := []string{next.createStatement()}
	var kept []string
	for _, c := range a.want.Columns {
		if a.found.column(c.Name) != nil {
			kept = append(kept, quote(c.Name))
		}
	}
	if list := strings.Join(kept, ", "); list != "" {
		// The setting does nothing on an engine that has no FINAL.
		statements = append(statements, "INSERT INTO "+next.quoted()+" ("+list+") SELECT "+list+" FROM "+a.want.quoted()+" SETTINGS final = 1")
	}
	return append(statements, "RENAME TABLE "+a.want.quoted()+" TO "+old.quoted()+", "+next.quoted()+" TO "+a.want.quoted())
}

func (c *column) generated() bool {
	return c == nil || c.DefaultKind != "" && c.DefaultKind != "DEFAULT"
}

// keeps reports whether each value is either stored exactly or refused by its field.
func (c *column) keeps(want connector.Column) bool {
	switch want.Type {
	case connector.Text, connector.Bytes, connector.JSON:
		return c.base == "String"
	case connector.Bool:
		return c.base == "Bool" || c.base == "UInt8"
	case connector.Float:
		return c.base == "Float64"
	case connector.Time:
		return c.times().Step > 0
	}
	_, isInteger := integers[c.base]
	return isInteger && want.Scale == 0 || c.base == "Decimal" && c.numbers[1] >= want.Scale
}
