// Package diag collects the mistakes found in a job and renders them for people.
package diag

// Pos is a place in a file. Line and Column count from 1, Column in characters.
type Pos struct {
	File         string
	Line, Column int
}

// A Diagnostic is one mistake: where it is, its cause and the likely fix.
type Diagnostic struct {
	Pos   Pos
	Width int    // characters to underline; 0 marks one
	Path  string // the spec path or Go field, such as streams.stats.where
	Cause string
	Fix   string
}

// List holds every mistake of one run.
type List []Diagnostic

// Add records a mistake.
func (l *List) Add(d Diagnostic) { *l = append(*l, d) }
