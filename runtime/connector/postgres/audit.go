package postgres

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
	want   target
	found  *table
	before []string // statements that must precede the ALTER TABLE
}

// audit says how a table would merge, duplicate or change rows, and how to mend it.
func audit(want target, found *table) error {
	if !found.ordinary {
		return errors.New("it is a view or a foreign table, whose indexes cannot be checked: name the table behind it")
	}
	a := auditor{want: want, found: found}
	if !found.logged {
		a.Fault("it is UNLOGGED, so a crash empties it", "SET LOGGED")
	}
	a.checkIndexes()
	for i := range want.Columns {
		a.checkColumn(i)
	}
	for _, c := range found.columns {
		if !a.writes(c.Name) && c.NotNull && c.Default == "" && !c.Identity {
			a.Unfilled(c.Name, "ALTER "+quote(c.Name)+" DROP NOT NULL")
		}
	}
	if len(a.Changes) == 0 {
		return a.Err(a.before...)
	}
	return a.Err(append(a.before, a.Alter(want.quoted()))...)
}

func (a *auditor) writes(name string) bool { return slices.Contains(a.want.Names(database.Bare), name) }

func (a *auditor) checkColumn(i int) {
	want := a.want.Columns[i]
	c, name := a.found.column(want.Name), quote(want.Name)
	var found *database.Found
	if c != nil {
		found = &database.Found{Type: c.FullType, Exact: c.keeps(want), Merging: c.Merging, Nullable: !c.NotNull, Generated: c.Generated}
	}
	switch a.Column(want, a.want.IsKey(i), found) {
	case database.Sound:
		return
	case database.Missing:
		a.Changes = append(a.Changes, "ADD COLUMN "+name+" "+sqlType(want)) // nullable, for the rows that are there
		return
	case database.Generated:
		if c.Identity {
			a.Changes = append(a.Changes, "ALTER "+name+" DROP IDENTITY")
		} else {
			a.Changes = append(a.Changes, "ALTER "+name+" DROP EXPRESSION")
		}
	}
	if !found.Exact || found.Merging != "" {
		a.Changes = append(a.Changes, "ALTER "+name+" TYPE "+sqlType(want)+" USING "+name+"::"+sqlType(want))
	}
	if want.Nullable && c.NotNull {
		a.Changes = append(a.Changes, "ALTER "+name+" DROP NOT NULL")
	}
}

func (a *auditor) checkIndexes() {
	key, identified := a.want.KeyNames(database.Bare), false
	for _, i := range a.found.unique {
		coversKey := !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(i.Columns, name) })
		onlyKey := coversKey && len(i.Columns) == len(key)
		switch {
		case (!coversKey || !i.Plain) && !slices.ContainsFunc(i.Columns, func(name string) bool { return a.neverCollides(i, name) }):
			a.drop(i, "the unique index "+i.Name+" would refuse rows with different keys")
		case onlyKey && !i.Immediate:
			a.drop(i, "the unique index "+i.Name+" is deferrable, which upserts do not allow")
		case i.Primary && slices.ContainsFunc(a.want.Key, func(k int) bool {
			return a.want.Columns[k].Nullable && slices.Contains(i.Columns, a.want.Columns[k].Name)
		}):
			a.drop(i, "a primary key cannot hold a nil key")
		case onlyKey && i.Complete && (i.NilIsOne || !a.want.keyCanBeNil()):
			identified = true
		}
	}
	if !identified {
		a.Unidentified(a.want.Target, "ADD "+a.want.constraint("UNIQUE"))
	}
}

func (a *auditor) drop(i *index, fault string) {
	a.Fault(fault)
	if i.Constraint == "" {
		a.before = append(a.before, "DROP INDEX "+i.Name)
	} else {
		a.before = append(a.before, "ALTER TABLE "+a.want.quoted()+" DROP CONSTRAINT "+quote(i.Constraint))
	}
}

// neverCollides reports whether the server gives each new row a value of that column that equals no other in the index.
func (a *auditor) neverCollides(i *index, name string) bool {
	c := a.found.column(name)
	function, _, _ := strings.Cut(c.Default, "(")
	alwaysNull := c.Default == "" && !c.NotNull && !i.NilIsOne
	return !a.writes(name) &&
		(c.Identity || alwaysNull || slices.Contains([]string{"nextval", "gen_random_uuid", "uuidv4", "uuidv7", "uuid_generate_v4"}, function))
}

// keeps reports whether each value is either stored exactly or refused, by the server or by field.misfit.
func (c *column) keeps(want connector.Column) bool {
	switch want.Type {
	case connector.Text:
		return c.is("text", "varchar", "uuid")
	case connector.JSON:
		return c.is("text", "varchar", "json", "jsonb")
	case connector.Bytes:
		return c.is("bytea")
	case connector.Bool:
		return c.is("bool")
	case connector.Float:
		return c.is("float8")
	case connector.Time:
		return c.is("timestamptz", "timestamp", "date")
	}
	if c.is("numeric") {
		_, scale := c.digits()
		return c.Modifier < 0 || scale >= want.Scale
	}
	return c.is("int2", "int4", "int8") && want.Scale == 0
}
