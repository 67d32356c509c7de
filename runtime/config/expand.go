package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// A reference is one ${VAR}, ${VAR:-default} or ${file:PATH}.
type reference struct {
	variable   string // empty for a file
	hasDefault bool
	argument   string // the default or the path, which may hold references itself
}

var referenceBody = regexp.MustCompile(`(?s)^(?:([A-Za-z_]\w*)(?:(:-)(.*))?|file:(.+))$`)

// expand replaces each reference with what resolve gives, which is not searched again. $${ is a literal ${.
func expand(text string, resolve func(reference) (string, *Mistake)) (string, *Mistake) {
	var out strings.Builder
	var all *Mistake
	for {
		before, rest, found := strings.Cut(text, "${")
		out.WriteString(before)
		if !found {
			return out.String(), all
		}
		if strings.HasSuffix(before, "$") {
			out.WriteByte('{')
			text = rest
			continue
		}
		body, after := cutAtClosingBrace(rest)
		m := referenceBody.FindStringSubmatch(body)
		if m == nil {
			return "", &Mistake{
				Cause: "a ${ begins no valid reference",
				Fix:   "write ${VAR}, ${VAR:-default} or ${file:PATH}, or $${ for the characters themselves",
			}
		}
		value, mistake := resolve(reference{variable: m[1], hasDefault: m[2] != "", argument: m[3] + m[4]})
		if all == nil {
			all = mistake
		} else if mistake != nil {
			all.Cause += ", and " + mistake.Cause
		}
		out.WriteString(value)
		text = after
	}
}

// cutAtClosingBrace returns an empty body if the brace is never closed.
func cutAtClosingBrace(text string) (body, after string) {
	depth := 1
	for i, c := range text {
		switch c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return text[:i], text[i+1:]
			}
		}
	}
	return "", ""
}

// An environment looks up variables.
type environment func(name string) (string, bool)

func (env environment) resolve(ref reference) (string, *Mistake) {
	if ref.variable == "" {
		return env.readFile(ref.argument)
	}
	value, isSet := env(ref.variable)
	switch {
	case value == "" && ref.hasDefault:
		return expand(ref.argument, env.resolve)
	case !isSet:
		return "", &Mistake{
			Cause: fmt.Sprintf("the environment variable %s is not set", ref.variable),
			Fix:   fmt.Sprintf("set it, or give a default: ${%s:-VALUE}", ref.variable),
		}
	}
	return value, nil
}

func (env environment) readFile(written string) (string, *Mistake) {
	path, mistake := expand(written, env.resolve)
	if mistake != nil {
		return "", mistake
	}
	data, err := os.ReadFile(path)
	if err != nil {
		if withPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = withPath.Err // the path may have come from a variable
		}
		return "", &Mistake{
			Cause: fmt.Sprintf("cannot read ${file:%s}: %v", written, err),
			Fix:   "check the path, which is relative to the working folder",
		}
	}
	return strings.TrimRight(string(data), "\r\n"), nil
}

// References calls visit for each reference in text, and reads none. The variable is empty for a ${file:PATH}.
// One that has a default, or is part of one, is not required.
func References(text string, visit func(variable string, required bool)) {
	_, _ = expand(text, func(ref reference) (string, *Mistake) {
		visit(ref.variable, !ref.hasDefault)
		References(ref.argument, func(variable string, required bool) { visit(variable, required && !ref.hasDefault) })
		return "", nil
	})
}

// Expand replaces the references in text, reading this process's environment.
func Expand(text string) (string, *Mistake) {
	return expand(text, environment(os.LookupEnv).resolve)
}
