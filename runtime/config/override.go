package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/config/suggest"
)

// Overrides are what one run changes in a job's settings.
type Overrides struct {
	Set []string // PATH=VALUE
	In  []string // SOURCE=GLOB
	Out []string // SINK=PATH
	// Getenv looks up a ${VAR}. Nil means os.LookupEnv.
	Getenv func(string) (string, bool)
}

// compiled lists the keys of job.yaml that shape the generated code, by the group that holds them.
var compiled = map[*Key][]string{
	JobKeys:    {"job", "streams"},
	SourceKeys: {"type", "format", "time", "table"},
	SinkKeys:   {"from", "key", "format"},
}

const regenerate = "edit job.yaml and run go generate"

func (l *loader) override(o Overrides) {
	for _, arg := range o.Set {
		path, text, ok := strings.Cut(arg, "=")
		if !ok {
			l.report("--set "+path, "there is no value", "write --set PATH=VALUE")
		} else if mistake := l.set(path, text); mistake != nil {
			l.report("--set "+path, mistake.Cause, mistake.Fix)
		}
	}
	l.swapForFiles("--in", "SOURCE=GLOB", SourceKeys, o.In)
	l.swapForFiles("--out", "SINK=PATH", SinkKeys, o.Out)
}

// set changes the value at path, if a run may. Empty text removes an optional group.
func (l *loader) set(path, text string) *Mistake {
	group, walked := JobKeys, ""
	for parts := strings.Split(path, "."); len(parts) > 0; parts = parts[1:] {
		name := parts[0]
		k, known := group.Member(name), group.Names()
		if group == JobKeys {
			known = append(known, SharedKeys.Name)
			if name == SharedKeys.Name {
				k = SharedKeys
			}
		}
		walked = Join(walked, name)
		switch {
		case slices.Contains(compiled[group], name):
			return &Mistake{Cause: "this changes the generated code, so it cannot be set at run time", Fix: regenerate}
		case !group.IsGroup():
			return &Mistake{Cause: group.Name + " is a value, with no keys below it", Fix: "end the path at " + group.Name}
		case k == nil:
			return &Mistake{Cause: fmt.Sprintf("unknown key %q", name), Fix: suggest.Hint(name, known)}
		case k.Connector && !l.values.has(walked):
			return &Mistake{
				Cause: "another connector changes the generated code, so it cannot be set at run time",
				Fix:   regenerate + ", or swap the connector for files with --in or --out",
			}
		case k.IsNamed() && len(parts) > 1:
			parts = parts[1:]
			if mistake := l.checkName(k, parts[0]); mistake != nil {
				return mistake
			}
			walked = Join(walked, parts[0])
		}
		group = k
	}
	switch {
	case !group.IsGroup():
		l.values[path] = text
	case text == "" && group.IsOptional() && !group.Connector:
		l.values.Remove(path)
	case group.Short() != nil:
		l.values[Join(path, group.Short().Name)] = text
	default:
		return &Mistake{Cause: "this is a group of settings, not a value", Fix: "set each key below it by its full path"}
	}
	return nil
}

// checkName returns nil if the job has a source or sink of that name.
func (l *loader) checkName(steps *Key, name string) *Mistake {
	known := l.values.names(steps.Name)
	if slices.Contains(known, name) {
		return nil
	}
	return &Mistake{
		Cause: fmt.Sprintf("unknown %s %q", strings.TrimSuffix(steps.Name, "s"), name),
		Fix:   suggest.Hint(name, known),
	}
}

func (l *loader) swapForFiles(flag, usage string, steps *Key, args []string) {
	swapped := map[string]bool{}
	for _, arg := range args {
		name, path, _ := strings.Cut(arg, "=")
		where := flag + " " + name
		if path == "" {
			l.report(where, "a name and a path are required", "write "+flag+" "+usage)
			continue
		}
		if mistake := l.checkName(steps, name); mistake != nil {
			l.report(where, mistake.Cause, mistake.Fix)
			continue
		}
		if swapped[name] {
			l.report(where, "it is given twice", "give one "+flag+" "+usage+" for each name")
		}
		swapped[name] = true
		l.values.Swap(steps, name, "file.path", path)
	}
}
