package file

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A pattern names the files of a sink that has several.
type pattern struct {
	Folder string // the part of the path that no field can change
	Names  string // within it, with slashes
	Rolls  bool

	fields []config.PathField
	folds  bool // the file system takes names that differ in case or accents' form for the same
}

// patternOf returns nil for a sink with one file.
func patternOf(settings *config.FileSink) *pattern {
	fields, fixed := config.PathFields(settings.Path), settings.Path
	if len(fields) > 0 {
		fixed = fixed[:fields[0].Start]
	} else if settings.Roll == nil {
		return nil
	}
	folder, _ := filepath.Split(fixed)
	p := &pattern{Folder: filepath.Clean(folder), Names: filepath.ToSlash(settings.Path[len(folder):]), Rolls: settings.Roll != nil}
	p.fields = config.PathFields(p.Names)
	return p
}

// check refuses a path that was set at run time and does not fit the generated code, which has the fields known.
func (p *pattern) check(known []string) error {
	if p.Names == "" || strings.HasSuffix(p.Names, "/") {
		return fmt.Errorf("%s is a folder; name the files in it", filepath.Join(p.Folder, p.Names))
	}
	for i, f := range p.fields {
		written := p.Names[f.Start:f.End]
		if !slices.ContainsFunc(known, func(k string) bool {
			name, layout, _ := strings.Cut(k, ":")
			return name == f.Name && (layout == "") == (f.Layout == "")
		}) {
			return fmt.Errorf("the sink's path in job.yaml has no %s, so the generated code lacks it; put it there and run go generate", written)
		}
		if mistake := f.Check(p.Names, p.fields[i+1:]); mistake != nil {
			return fmt.Errorf("%s: %s; %s", written, mistake.Cause, mistake.Fix)
		}
	}
	return nil
}

// fill replaces the fields, and puts a rolled file's number before its extensions.
func (p *pattern) fill(literal func(string) string, field func(i int) string, number string) string {
	var name strings.Builder
	at := 0
	for i, f := range p.fields {
		name.WriteString(literal(p.Names[at:f.Start]) + field(i))
		at = f.End
	}
	rest := p.Names[at:]
	base := strings.LastIndexByte(rest, '/') + 1
	dot := base + strings.IndexByte(rest[base:]+".", '.')
	if name.WriteString(literal(rest[:dot])); p.Rolls {
		name.WriteString("-" + number)
	}
	return name.String() + literal(rest[dot:])
}

// name returns a name within the folder that no other route has.
func (p *pattern) name(route []byte, number uint64) string {
	return p.fill(func(text string) string { return text }, func(i int) string {
		text, ok, rest := connector.CutRoute(route)
		if route = rest; !ok {
			return "%null"
		}
		if p.fields[i].Layout == "" {
			return p.escape(string(text), i)
		}
		levels := strings.Split(string(text), "/") // the layout's own
		for j, level := range levels {
			levels[j] = p.escape(level, i)
		}
		return strings.Join(levels, "/")
	}, fmt.Sprintf("%08d", number))
}

var reservedByWindows = regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)[0-9])(\.|$)`)

// escape turns the text of field i into part of a name, different for each text, by percent-encoding it.
func (p *pattern) escape(text string, i int) string {
	const roomInName, digestBytes = 180, 16
	if text == "" {
		return "%empty"
	}
	separator := rune(-1) // from the next field, which must not be mistaken for a part of this one
	if end := p.fields[i].End; i+1 < len(p.fields) && !strings.Contains(p.Names[end:p.fields[i+1].Start], "/") {
		separator = rune(p.Names[end])
	}
	room := max(roomInName/len(p.fields), 3*digestBytes)
	var name []byte
	kept := 0
	for at := 0; at < len(text) && len(name) <= room; {
		r, size := utf8.DecodeRuneInString(text[at:])
		if len(name) < room-2*digestBytes {
			kept = len(name)
		}
		safe := r == '-' || r == '_' || r == '=' && p.fields[i].Layout != "" || r == '.' && at > 0 && at < len(text)-1 ||
			(unicode.IsLetter(r) || unicode.IsDigit(r)) && (!p.folds || r < utf8.RuneSelf && !unicode.IsUpper(r))
		if safe && (r != separator || p.fields[i].Layout != "") && (at > 0 || !reservedByWindows.MatchString(text)) {
			name = utf8.AppendRune(name, r)
		} else {
			for _, b := range []byte(text[at : at+size]) {
				name = fmt.Appendf(name, "%%%02X", b)
			}
		}
		at += size
	}
	if len(name) > room {
		digest := sha256.Sum256([]byte(text))
		return fmt.Sprintf("%s~%x", name[:kept], digest[:digestBytes])
	}
	return string(name)
}

// Outputs returns the absolute path of a file that a sink could write, and what matches all of them.
func Outputs(settings *config.FileSink) (example string, all *regexp.Regexp, err error) {
	p := patternOf(settings)
	if p == nil {
		example, err = filepath.Abs(settings.Path)
		example = filepath.ToSlash(example)
		return example, regexp.MustCompile("^" + regexp.QuoteMeta(strings.ToValidUTF8(example, "?")) + "$"), err
	}
	folder, err := filepath.Abs(p.Folder)
	if err != nil {
		return "", nil, err
	}
	folder = strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/"
	levels := func(one string) func(int) string {
		return func(i int) string { return one + strings.Repeat("/"+one, strings.Count(p.fields[i].Layout, "/")) }
	}
	all, err = regexp.Compile("^" + regexp.QuoteMeta(folder) + p.fill(regexp.QuoteMeta, levels("[^/]+"), `\d{8,}`) + "$")
	return folder + p.fill(func(text string) string { return text }, levels("0"), "00000001"), all, err
}
