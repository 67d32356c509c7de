package database

import (
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
)

// An Audit gathers the ways in which a table would merge, duplicate or change rows.
type Audit struct {
	faults  []string
	Changes []string // the clauses of the ALTER TABLE that mends them
}

// Fault notes one, and the clauses that mend it.
func (a *Audit) Fault(fault string, changes ...string) {
	a.faults, a.Changes = append(a.faults, fault), append(a.Changes, changes...)
}

// Alter returns the statement that makes the changes.
func (a *Audit) Alter(table string) string {
	return "ALTER TABLE " + table + " " + strings.Join(a.Changes, ", ")
}

// Err is nil if there is no fault. Otherwise it names them all, and then has a line for each statement.
func (a *Audit) Err(statements ...string) error {
	if len(a.faults) == 0 {
		return nil
	}
	return fmt.Errorf("%s. Mend it with:\n  %s;", strings.Join(a.faults, "; "), strings.Join(statements, ";\n  "))
}

// Found is what a table has for one of the job's columns.
type Found struct {
	Type      string
	Exact     bool   // each value is either stored as it is or refused
	Merging   string // its collation, if that takes different texts for equal
	Nullable  bool
	Generated bool
}

// A Flaw is what is wrong with a column.
type Flaw int

// The flaws, of which Column reports the first.
const (
	Sound Flaw = iota
	Missing
	Generated
	Inexact
	MergesKeys
	RefusesNilKey
)

// Column notes what is wrong with a column, which is nil if it is missing. The caller adds the Changes.
func (a *Audit) Column(want connector.Column, isKey bool, found *Found) Flaw {
	var flaw Flaw
	var fault string
	switch {
	case found == nil:
		flaw, fault = Missing, "is missing"
	case found.Generated:
		flaw, fault = Generated, "is generated, so the job cannot write it"
	case !found.Exact:
		flaw, fault = Inexact, "is "+found.Type+", which would not keep the job's values exactly"
	case isKey && found.Merging != "":
		flaw, fault = MergesKeys, "has the collation "+found.Merging+", which merges keys that differ by case, accent or trailing space"
	case isKey && want.Nullable && !found.Nullable:
		flaw, fault = RefusesNilKey, "is NOT NULL, but that part of the key can be nil"
	default:
		return Sound
	}
	a.Fault("column " + want.Name + " " + fault)
	return flaw
}

// Unfilled notes a column that every insert would fail on.
func (a *Audit) Unfilled(name string, changes ...string) {
	a.Fault("column "+name+" is NOT NULL with no default, and the job does not write it", changes...)
}

// Unidentified notes that no unique index identifies a row of t.
func (a *Audit) Unidentified(t Target, changes ...string) {
	consequence := ", so rows written again would be duplicated"
	for _, i := range t.Key {
		if t.Columns[i].Nullable {
			consequence = " and covers nil, which a plain one lets in many times"
		}
	}
	a.Fault("no unique index is on exactly the key ("+strings.Join(t.KeyNames(Bare), ", ")+")"+consequence, changes...)
}
