package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Render prints each mistake once, in the order of the files, under its line of source.
// A line that read cannot supply is left out. There is no final newline.
func (l List) Render(read func(file string) ([]byte, error)) string {
	sorted := slices.Clone(l)
	slices.SortFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Fix, b.Fix), cmp.Compare(a.Width, b.Width))
	})
	var out []string
	files := map[string][]string{}
	for _, d := range slices.Compact(sorted) {
		lines, ok := files[d.Pos.File]
		if !ok {
			if data, err := read(d.Pos.File); err == nil {
				lines = strings.Split(Redact(Normalize(data)), "\n")
			}
			files[d.Pos.File] = lines
		}
		out = append(out, d.String())
		if d.Pos.Line > 0 && d.Pos.Line <= len(lines) {
			out = append(out, d.excerpt(lines[d.Pos.Line-1]))
		}
		if d.Fix != "" {
			out = append(out, "  "+strings.ReplaceAll(d.Fix, "\n", "\n  "))
		}
	}
	return strings.Join(out, "\n")
}

// Normalize returns a file's text as positions count it: with no byte order mark, and with Unix line ends.
func Normalize(data []byte) string {
	text, lineEnd := strings.TrimPrefix(string(data), "\ufeff"), "\r\n"
	if !strings.Contains(text, "\n") {
		lineEnd = "\r"
	}
	return strings.ReplaceAll(text, lineEnd, "\n")
}

// String gives file:line:column, or as much of it as is known.
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, max(p.Column, 1))
}

// String gives the position, path and cause on one line.
func (d Diagnostic) String() string {
	parts := []string{d.Pos.String(), d.Path, d.Cause}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func (d Diagnostic) excerpt(line string) string {
	chars := []rune(strings.Map(printable, line))
	start := min(max(d.Pos.Column-1, 0), len(chars))
	indent := strings.Map(func(c rune) rune {
		if c == '\t' { // kept, so that the carets line up at any tab width
			return c
		}
		return ' '
	}, string(chars[:start]))
	carets := strings.Repeat("^", max(min(d.Width, len(chars)-start), 1))
	return strings.TrimRight(fmt.Sprintf("%5d | %s", d.Pos.Line, string(chars)), " ") + "\n      | " + indent + carets
}

// printable keeps control characters from acting on the terminal.
func printable(c rune) rune {
	if c < ' ' && c != '\t' {
		return '\ufffd'
	}
	return c
}
