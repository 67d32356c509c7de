// Package suggest finds the name that a typo was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

const maxListed = 12

// Hint says what to write in place of name: the nearest known name, or else a short list of them.
// It is empty if nothing is known.
func Hint(name string, known []string) string {
	if nearest, ok := Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	switch {
	case len(known) == 0:
		return ""
	case len(known) == 1:
		return "the only choice is " + known[0]
	case len(known) > maxListed:
		known = append(known[:maxListed], "...")
	}
	return "choose from " + strings.Join(known, ", ")
}

// Nearest returns the known name that is fewest edits from name, if it is near enough to be a typo.
func Nearest(name string, known []string) (nearest string, ok bool) {
	typed := []rune(strings.ToLower(name))
	fewest := len(typed)/3 + 1
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		if edits := distance(typed, []rune(strings.ToLower(candidate))); edits < fewest {
			nearest, fewest, ok = candidate, edits, true
		}
	}
	return nearest, ok
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	edits := make([][]int, len(a)+1)
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		for j := range edits[i] {
			switch {
			case i == 0 || j == 0:
				edits[i][j] = i + j
			case a[i-1] == b[j-1]:
				edits[i][j] = edits[i-1][j-1]
			default:
				edits[i][j] = 1 + min(edits[i-1][j], edits[i][j-1], edits[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					edits[i][j] = min(edits[i][j], 1+edits[i-2][j-2])
				}
			}
		}
	}
	return edits[len(a)][len(b)]
}
