package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// inputList matches where a Step's Basis names inputs.
var inputList = regexp.MustCompile(`(?m)^(side )?\[([\w -]+)\]( |$)`)

// Fingerprint returns the Layout that goes with a Basis.
func Fingerprint(basis string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(basis)))[:16] }

// formerly returns the step as it would be if its inputs had their former names.
func (s Step) formerly(former func(input string) string) Step {
	basis := inputList.ReplaceAllStringFunc(s.Basis, func(list string) string {
		match := inputList.FindStringSubmatch(list)
		names := strings.Fields(match[2])
		for i, name := range names {
			names[i] = former(name)
		}
		slices.Sort(names)
		return fmt.Sprintf("%s%v%s", match[1], names, match[3])
	})
	if basis != s.Basis {
		s.Basis, s.Layout = basis, Fingerprint(basis)
	}
	return s
}

// The aspects of a Basis, in the order in which their changes are told.
const (
	inputAspect = iota
	operationAspect
	delayAspect
	keyAspect
	restAspect
	heldAspect
	aspects
)

var unspace = strings.NewReplacer(" ( ", "(", " )", ")", " . ", ".", " ,", ",", " [ ", "[", " ]", "]", " (", "(")

func aspectsOf(basis string) (found [aspects][]string) {
	for i, line := range strings.Split(strings.TrimSpace(basis), "\n") {
		word, rest, _ := strings.Cut(line, " ")
		aspect := restAspect
		switch {
		case i == 0:
			inputs, operation, _ := strings.Cut(line, "] ")
			found[inputAspect], aspect, line = []string{inputs + "]"}, operationAspect, operation
		case word == "side":
			aspect, line = inputAspect, strings.Replace(line, "side", "with the side", 1)
		case word == "delay":
			aspect = delayAspect
		case word == "key":
			aspect, line = keyAspect, rest
		case word == "sent":
			aspect, line = heldAspect, rest
		}
		found[aspect] = append(found[aspect], unspace.Replace(line))
	}
	return found
}

// difference says how a step differs from the one whose state is stored.
func difference(old identity, now Step) string {
	var told []string
	before, after := aspectsOf(old.Basis), aspectsOf(now.Basis)
	for aspect := range aspects {
		a, b := before[aspect], after[aspect]
		switch {
		case old.Basis == "" || now.Basis == "" || slices.Equal(a, b):
		case aspect == operationAspect && old.Kind != now.Kind:
			told = append(told, fmt.Sprintf("its operation, from %s to %s", old.Kind, now.Kind))
		case aspect == operationAspect:
			told = append(told, "the settings of its operation (offset, zone, lateness, top, between, order, or ttl to or from forever)")
		case aspect == delayAspect:
			told = append(told, "how long outer joins upstream hold it back")
		case aspect == inputAspect:
			told = append(told, fmt.Sprintf("its input, from %s to %s", strings.Join(a, " "), strings.Join(b, " ")))
		case aspect == keyAspect:
			told = append(told, fmt.Sprintf("its key, from [%s] to [%s]", strings.Join(a, ", "), strings.Join(b, ", ")))
		case aspect == restAspect:
			told = append(told, "its aggregates or stored types"+gainsAndLosses(a, b))
		default:
			told = append(told, "the fields that it holds"+gainsAndLosses(a, b))
		}
	}
	return cmp.Or(strings.Join(told, "; "), "its input, key, window or aggregates")
}

// gainsAndLosses compares lists whose items may repeat.
func gainsAndLosses(before, after []string) string {
	var gained, told []string
	lost := slices.Clone(before)
	for _, item := range after {
		if i := slices.Index(lost, item); i >= 0 {
			lost = slices.Delete(lost, i, i+1)
		} else {
			gained = append(gained, item)
		}
	}
	if len(gained) > 0 {
		told = append(told, "new: "+strings.Join(gained, ", "))
	}
	if len(lost) > 0 {
		told = append(told, "gone: "+strings.Join(lost, ", "))
	}
	return " (" + cmp.Or(strings.Join(told, "; "), "their order") + ")"
}
