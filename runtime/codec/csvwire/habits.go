package csvwire

import "strings"

// habits are the spellings that a file's first rows show beyond doubt. They settle values such as 1,250 and 01/02/2024.
type habits uint8

const (
	decimalPoint habits = 1 << iota
	decimalComma
	groupsByPoint
	groupsByComma
	dayFirst
	monthFirst
)

// surveyRows is the most rows that are looked at.
const surveyRows = 1000

// survey finds the habits of the whole rows in text.
func (f *Framer) survey(text string, last bool, at []int) (found habits) {
	var r row
	for range surveyRows {
		size, _, whole := recordEnd(text, f.header.Delimiter, f.header.Newline)
		if size < 0 || !whole && !last {
			break
		}
		if r.split(strings.TrimRight(text[:size], "\r"), f.header.Delimiter, true) == nil && len(r.cells) <= f.width {
			for i, column := range f.wanted {
				if at[i] >= 0 && at[i] < len(r.cells) {
					found |= habitsOf(r.cells[at[i]], column.Kind)
				}
			}
		}
		if !whole {
			break
		}
		text = text[size+1:]
	}
	return found
}

func habitsOf(cell string, kind Kind) habits {
	switch kind {
	case Numeric:
		return numberHabits(cell)
	case Date:
		text := words(cell)
		a, digits := text.number()
		text.skip("/-")
		if b, _ := text.number(); digits <= 2 && min(a, b) >= 1 && min(a, b) <= 12 && max(a, b) > 12 {
			return pick(a > 12, dayFirst, monthFirst)
		}
	}
	return 0
}

func numberHabits(cell string) habits {
	s, _ := cutSign(cell)
	last := strings.LastIndexAny(s, ".,")
	if last < 0 || mayGroup(s, last) || strings.Trim(s, "0123456789.,") != "" {
		return 0
	}
	isPoint := s[last] == '.'
	switch earlier := strings.IndexAny(s[:last], ".,"); {
	case earlier < 0:
		return pick(isPoint, decimalPoint, decimalComma)
	default:
		return pick(s[earlier] == '.', groupsByPoint|decimalComma, groupsByComma|decimalPoint)
	}
}

// mayGroup reports whether the only mark in s, at i, may as well separate thousands as decimals.
func mayGroup(s string, i int) bool {
	return i >= 1 && i <= 3 && len(s) == i+4 && s[0] != '0' && isDigits(s[:i]) && isDigits(s[i+1:])
}

func isDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }

func pick(first bool, a, b habits) habits {
	if first {
		return a
	}
	return b
}

// means says whether a mark that may be either is a decimal mark, if the layout settles that.
func (l *layout) means(mark byte, isWhole bool) (isDecimal, sure bool) {
	own, other := pick(mark == '.', decimalPoint, decimalComma), pick(mark == '.', decimalComma, decimalPoint)
	switch l.habits & (own | other) {
	case other:
		return false, isWhole || l.habits&pick(mark == '.', groupsByPoint, groupsByComma) != 0
	case own:
		return true, true
	}
	// Semicolons are what a spreadsheet falls back on where the comma is taken.
	return true, mark == '.' && !isWhole && l.delimiter != ';' && l.habits&decimalComma == 0
}
