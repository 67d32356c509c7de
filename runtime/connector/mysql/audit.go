package mysql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// An auditor compares a table with what the job needs.
type auditor struct {
	database.Audit
	want    target
	found   *table
	retyped map[string]bool // the job's columns that the changes add or change
}

// audit says how a table would merge, duplicate or change rows, and how to mend it.
func audit(want target, found *table) error {
	if found.engine == "" {
		return errors.New("it is a view, whose indexes cannot be checked: name the table behind it")
	}
	a := auditor{want: want, found: found, retyped: map[string]bool{}}
	if !found.transactional {
		a.Fault(fmt.Sprintf("its engine %s has no transactions, so a crash can lose rows", found.engine), "ENGINE=InnoDB")
	}
	for i := range want.Columns {
		a.checkColumn(i)
	}
	for _, c := range found.columns {
		if !a.want.writes(c) && !c.nullable && !c.hasDefault && !c.autoIncrement && c.expression == "" {
			a.Unfilled(c.name, "MODIFY "+quote(c.name)+" "+c.sqlType()+" NULL")
		}
	}
	a.checkIndexes()
	return a.Err(a.Alter(want.quoted()))
}

func (a *auditor) checkColumn(i int) {
	want, isKey := a.want.Columns[i], a.want.IsKey(i)
	c, verb := a.found.column(want.Name), "MODIFY "
	switch a.Column(want, isKey, c.found(want)) {
	case database.Missing:
		verb = "ADD COLUMN "
	case database.Generated:
		verb = "DROP COLUMN " + quote(c.name) + ", ADD COLUMN "
	case database.Sound:
		if !isKey || !c.is(longTypes...) {
			return
		}
		a.Fault(fmt.Sprintf("column %s is %s, which is too long for a unique index", want.Name, c.fullType))
	}
	a.retyped[want.Name] = true
	a.Changes = append(a.Changes, verb+a.want.definition(i))
}

func (c *column) found(want connector.Column) *database.Found {
	if c == nil {
		return nil
	}
	found := &database.Found{Type: c.fullType, Exact: c.keeps(want), Nullable: c.nullable, Generated: c.expression != ""}
	if !c.comparesExactly() {
		found.Merging = c.collation
	}
	return found
}

func (a *auditor) checkIndexes() {
	key := rowwire.KeyColumns(a.want.Table)
	needed := a.want.indexColumns(func(c connector.Column) standIn {
		if a.retyped[c.Name] { // its stand-in must change with it
			return standIn{}
		}
		return a.found.standIn(c)
	})
	identified := false
	for _, i := range a.found.unique {
		lacksNeeded := slices.ContainsFunc(needed, func(name string) bool { return !i.holds(name) })
		lacksKey := slices.ContainsFunc(key, func(c connector.Column) bool { return !i.holds(c.Name) })
		switch {
		case !lacksNeeded && !i.partial && len(i.whole) == len(needed):
			identified = true
		case lacksNeeded && lacksKey && !slices.ContainsFunc(i.whole, a.neverCollides):
			a.Fault(fmt.Sprintf("the unique index %s would merge rows with different keys", i.name), a.drop(i)...)
		case i.name == "PRIMARY" && slices.ContainsFunc(key, func(c connector.Column) bool { return c.Nullable && i.holds(c.Name) }):
			a.Fault("a primary key cannot hold a nil key", a.drop(i)...)
		}
	}
	if !identified {
		a.addIndex()
	}
}

func (a *auditor) drop(i *index) []string {
	changes := []string{"DROP INDEX " + quote(i.name)}
	for _, c := range i.whole {
		if c.autoIncrement { // it must stay indexed
			changes = append(changes, "ADD INDEX ("+quote(c.name)+")")
		}
	}
	return changes
}

// neverCollides reports whether the server gives each new row a value of c that equals no other.
func (a *auditor) neverCollides(c *column) bool {
	alwaysNull := c.nullable && !c.hasDefault && c.expression == ""
	return !a.want.writes(c) && (c.autoIncrement || alwaysNull || c.fallback == "uuid()" || c.fallback == "uuid_to_bin(uuid())")
}

func (a *auditor) addIndex() {
	var changes []string
	for _, i := range a.want.Key {
		c := a.want.Columns[i]
		if !c.Nullable {
			continue
		}
		sqlType := a.want.sqlType(i)
		if !a.retyped[c.Name] {
			sqlType = a.found.column(c.Name).sqlType()
		}
		for j, name := range []string{standInNames(c).flag, standInNames(c).value} {
			verb := "MODIFY "
			if a.found.column(name) == nil {
				verb = "ADD COLUMN "
			}
			changes = append(changes, verb+a.want.standIns(c, sqlType)[j])
		}
	}
	a.Unidentified(a.want.Target, append(changes, "ADD UNIQUE KEY "+a.want.indexParts(standInNames))...)
}

var (
	integerTypes = []string{"tinyint", "smallint", "mediumint", "int", "bigint"}
	textTypes    = []string{"tinytext", "text", "mediumtext", "longtext"}
	blobTypes    = []string{"tinyblob", "blob", "mediumblob", "longblob"}
	longTypes    = slices.Concat(textTypes, blobTypes)
)

// keeps reports whether each value is either stored exactly or refused, by the server or by field.misfit.
func (c *column) keeps(want connector.Column) bool {
	switch want.Type {
	case connector.Text, connector.JSON:
		return c.is("char", "varchar", "binary", "varbinary") || c.is(longTypes...) || c.is("json") && want.Type == connector.JSON
	case connector.Bytes:
		return c.is("binary", "varbinary") || c.is(blobTypes...)
	case connector.Float:
		return c.is("double") && !c.scale.Valid
	case connector.Time:
		return c.is("datetime", "timestamp", "date")
	case connector.Bool:
		return c.is(integerTypes...) || c.is("bit")
	default:
		return (c.is(integerTypes...) || c.is("decimal")) && c.scale.Int64 >= int64(want.Scale)
	}
}

func (c *column) comparesExactly() bool {
	return c.collation == "" || c.collation == "utf8mb4_0900_bin" || strings.HasSuffix(c.collation, "_nopad_bin")
}

func (c *column) sqlType() string {
	if c.collation == "" {
		return c.fullType
	}
	return c.fullType + " COLLATE " + c.collation
}
