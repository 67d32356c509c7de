// Package diag collects the mistakes found in a job and renders them for people.
package diag

import (
	"os"

	"github.com/streamgen/streamgen/runtime/config/suggest"
)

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

// Err returns the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// Error renders the list, reading source lines from disk.
func (l List) Error() string { return l.Render(os.ReadFile) }

// Suggest gives the fix for an unknown name: the nearest known one, or else a short list of them.
func Suggest(name string, known []string) string { return suggest.Hint(name, known) }
